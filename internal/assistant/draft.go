package assistant

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"jobcoach/internal/assistant/router"
	"jobcoach/internal/job"
	"jobcoach/internal/script/apps"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/site"
	"jobcoach/internal/text"
)

// What a draft asks for, where the question does not say.
const (
	defaultCores, defaultMinutes, memoryPerCore = 8, 60, 2 * job.GiB
	coresPerGPU, threadsPerRank, gpusPerNode    = 4, 4, 8
)

// draft is a script to be written. Its cores, ranks, memory and GPUs are for each node.
type draft struct {
	recipe
	copies                    copies
	needs                     string
	dialect                   directive.Dialect
	queue                     string
	nodes, cores, ranks, gpus int
	arrayTasks                int
	memory                    job.Bytes
	limit                     job.Seconds
	// askedCores and askedGPUs are for the whole job, and 0 if they were not named.
	askedCores, askedGPUs int
}

var (
	gpusInAll     = text.Pattern(`gpus? (?:\w+ )?(?:across|over|on|among|between) \w+ nodes|gpus? (?:in )?(?:total|all)|total of \w+ gpus`)
	gpusOnEach    = text.Pattern(`gpus? (?:each|(?:per|a|on each|for each) node)|gpus/node|each with`)
	coresOnEach   = text.Pattern(`(?:cores?|cpus?|ranks?|tasks?|processes) (?:each|(?:per|a|on each|for each) node)`)
	hybridWords   = text.Pattern(`\bhybrid\b|\bopenmp\b|threads? (?:each|per (?:mpi )?(?:rank|task|process))`)
	threadsOfRank = text.Pattern(`\b(\d{1,3}) (?:openmp |omp )?threads?\b`)
	countOfRanks  = text.Pattern(`\b(\d{1,5}) (?:mpi )?(?:ranks?|tasks?|processes)( (?:per|on each) node)?`)
)

func newDraft(r recipe, args router.Arguments, dialect directive.Dialect, queue string, limits site.Limits) draft {
	d := draft{recipe: r, dialect: dialect, queue: queue, limit: job.Seconds(60 * math.Ceil(cmp.Or(args.Minutes, defaultMinutes)))}
	if args.ArrayTasks > 1 {
		d.arrayTasks = args.ArrayTasks
	}
	node := largestNode(limits, queue)
	words := strings.ToLower(args.Program)
	threads := 1
	d.askedCores = args.Cores
	if args.Nodes > 1 && coresOnEach().MatchString(words) {
		d.askedCores *= args.Nodes
	}
	if r.kind == apps.MPI && hybridWords().MatchString(words) {
		threads, d.askedCores = hybridShape(words, args)
	}
	d.chooseNodes(args, words, node, threads)
	d.chooseLaunch(threads)
	d.chooseCores(node, threads)
	// A guess leaves the node's other cores their share of its memory.
	guess := min(job.Bytes(max(d.cores, 2))*memoryPerCore, cmp.Or(node.Mem, math.MaxInt64)/job.Bytes(node.Cores)*job.Bytes(min(d.cores, node.Cores)))
	if guess > job.GiB {
		guess -= guess % job.GiB
	}
	if args.MemoryIsPerCore {
		args.Memory *= float64(d.cores)
	}
	d.memory = cmp.Or(job.Bytes(args.Memory*float64(job.GiB)), guess).RoundUp(job.MiB)
	return d
}

// largestNode has no bounds where the queue is not known.
func largestNode(limits site.Limits, queue string) site.Node {
	node := site.Node{Cores: math.MaxInt32, Mem: math.MaxInt64}
	for name, q := range limits.Queues {
		if len(q.Nodes) > 0 && (name == queue || queue == "" && q.Default) {
			node = slices.MaxFunc(q.Nodes, func(a, b site.Node) int { return a.Cores - b.Cores })
			node.GPUs = slices.MaxFunc(q.Nodes, func(a, b site.Node) int { return a.GPUs - b.GPUs }).GPUs
		}
	}
	node.Cores = max(node.Cores, 1)
	return node
}

// hybridShape reads the ranks and threads of a question, which has room for only one number of cores.
func hybridShape(words string, args router.Arguments) (threads, cores int) {
	threads, cores = threadsPerRank, args.Cores
	if m := threadsOfRank().FindStringSubmatch(words); m != nil {
		threads, _ = strconv.Atoi(m[1])
		threads = max(threads, 1)
		if cores == threads {
			cores = 0
		}
	}
	if m := countOfRanks().FindStringSubmatch(words); m != nil && args.ArrayTasks == 0 {
		ranks, _ := strconv.Atoi(m[1])
		if m[2] != "" {
			ranks *= max(args.Nodes, 1)
		}
		cores = ranks * threads
	}
	return threads, cores
}

// chooseNodes takes as many as were named, or as the GPUs or cores need, if the program can use them.
func (d *draft) chooseNodes(args router.Arguments, words string, node site.Node, threads int) {
	d.askedGPUs = args.GPUs
	if !gpusInAll().MatchString(words) || gpusOnEach().MatchString(words) {
		d.askedGPUs *= max(args.Nodes, 1)
	}
	hasGPUs := args.GPUs > 0 || d.needsGPU
	switch {
	case hasGPUs && (d.spread.gpuNodes.command != "" || d.kind == apps.MPI):
		d.nodes = cmp.Or(args.Nodes, divideUp(max(d.askedGPUs, 1), cmp.Or(node.GPUs, gpusPerNode)))
	case !hasGPUs && (d.spread.nodes.command != "" || d.kind == apps.MPI):
		d.nodes = cmp.Or(args.Nodes, divideUp(max(d.askedCores, 1), max(node.Cores-node.Cores%threads, 1)))
	default:
		d.nodes, d.askedGPUs, d.askedCores = 1, args.GPUs, args.Cores
	}
	if hasGPUs {
		d.gpus = max(divideUp(d.askedGPUs, d.nodes), 1)
	}
}

func (d *draft) chooseLaunch(threads int) {
	how := d.spread.nodes
	switch {
	case d.nodes*d.gpus > 1 && d.dialect == directive.Slurm && d.spread.onSlurm.command != "":
		how = d.spread.onSlurm
	case d.gpus > 0 && d.nodes > 1:
		how = d.spread.gpuNodes
	case d.gpus > 1:
		how = d.spread.gpus
	case d.gpus == 1 && d.onGPU == d.spread.gpus.command:
		how = launch{command: d.onGPU, needs: d.spread.gpus.needs}
	case d.gpus == 1:
		how = launch{command: d.onGPU}
	case d.nodes == 1:
		how = launch{}
	}
	switch {
	case how.command != "":
		d.copies, d.command, d.needs = how.copies, how.command, how.needs
	case d.kind != apps.MPI && d.gpus > 1:
		d.needs = "It starts one process, which uses several GPUs only if it is written to. If it is for PyTorch, JAX or the like, name that, and I will add its launcher."
	case d.kind != apps.MPI:
	case d.gpus > 0:
		d.copies, d.needs = forEachGPU, needsGPUBuild
	case threads > 1:
		d.copies, d.command = forEachGroup, cmp.Or(d.hybrid, d.command)
	default:
		d.copies = forEachCore
	}
}

func (d *draft) chooseCores(node site.Node, threads int) {
	isSerial := d.kind == apps.Serial || d.kind == apps.MPI && d.copies == once
	d.cores = divideUp(d.askedCores, d.nodes)
	switch {
	case d.cores > 0:
	case d.kind == apps.MPI && d.copies == forEachGPU:
		d.cores = d.gpus
	case isSerial:
		d.cores = 1
	default:
		d.cores = min(max(defaultCores, coresPerGPU*d.gpus, 2*threads), node.Cores)
	}
	// Each GPU's process needs a core of its own.
	if d.gpus > 1 && d.needs != "" {
		d.cores = divideUp(d.cores, d.gpus) * d.gpus
	}
	d.ranks = 1
	switch d.copies {
	case forEachGPU:
		d.ranks = d.gpus
	case forEachCore:
		d.ranks = d.cores
	case forEachGroup:
		d.ranks = divideUp(d.cores, threads)
		d.cores = d.ranks * threads
	}
}

// takesIndex says that the program is the user's own, so that it can read an array task's number.
func (d draft) takesIndex() bool {
	return slices.Contains([]string{".py", ".R", ".jl"}, path.Ext(d.command)) || d.command == "./my_program"
}

func divideUp(total, parts int) int { return (total + parts - 1) / parts }
