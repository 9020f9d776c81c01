package convert

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

var (
	plainGPUs = text.Pattern(`^(gpu|(gpu:)?\d+)$`)
	plainTRES = text.Pattern(`^((cpu|gres[/:]gpu)[=:]\d+(,|$))+$`)
)

func (c *converter) readSlurmLayout() {
	s, l := c.Submission, &c.layout
	r := s.Request
	if nodes := s.Options["nodes"]; strings.ContainsAny(nodes.Value, "-,") {
		c.lose(nodes, fmt.Sprintf("%s takes no range, so the job asks for %s", c.to.Title(), text.Count(r.Nodes, "node")))
	}
	if tres, ok := c.options["tres-per-task"]; ok && !plainTRES().MatchString(tres.Value) {
		c.lose(tres, "only its cores and its number of GPUs are carried over")
	}
	l.line = c.takeLine("nodes", "ntasks", "ntasks-per-node", "cpus-per-task", "mincpus", "cpus-per-gpu", "ntasks-per-gpu", "tres-per-task")
	l.isSized = l.line > 0
	c.readSlurmGPUs()
	if all := s.Options["mem"]; all.Name != "" && r.MemPerNode == 0 {
		c.lose(all, c.to.Title()+" has no way to ask for all of a node's memory, so give an amount")
	}
	l.memLine, l.memPerCore = c.takeLine("mem", "mem-per-cpu", "mem-per-gpu"), r.MemPerCore
	if o, ok := c.options["exclusive"]; ok && o.Value == "" {
		l.placeLine, l.isExclusive = c.takeLine("exclusive"), true
	}
	nodes := r.NodeCount()
	tasks := cmp.Or(r.Tasks, max(nodes, 1)*max(r.TasksPerNode, 1))
	isPerNode := s.Has("mem", "mincpus", "gpus-per-node") || strings.Contains(s.Options["gres"].Value, "gpu") || r.GPUs%tasks != 0
	switch {
	case nodes == 0 && isPerNode:
		nodes = 1
		c.differs(l.line, "the memory or GPUs are for each node, and the number of nodes was open, so all %d tasks are now on one; "+
			"if they do not fit, add --nodes and convert again", tasks)
	case nodes == 0:
		nodes, l.isFree = tasks, true
	}
	c.spread(nodes, tasks)
	c.readFeatures("constraint", "&")
	c.readHosts()
}

func (c *converter) readSlurmGPUs() {
	names := []string{"gres", "gpus", "gpus-per-node", "gpus-per-task", "gpus-per-socket"}
	for _, name := range names {
		if o, ok := c.options[name]; ok && !plainGPUs().MatchString(o.Value) {
			c.lose(o, "only a number of GPUs is carried over, since each cluster has its own way to ask for a type or another resource")
		}
	}
	c.layout.gpuLine = c.takeLine(names...)
}

// spread shares the tasks and GPUs among the nodes, with what is left over on the first ones.
func (c *converter) spread(nodes, tasks int) {
	r, l := c.Submission.Request, &c.layout
	perGPU, _ := directive.SlurmSize(c.Submission.Options["mem-per-gpu"].Value)
	cores := max(r.Cores, tasks)
	bounds := []int{0, tasks % nodes, r.GPUs % nodes, cores % nodes, nodes}
	slices.Sort(bounds)
	bounds = slices.Compact(bounds)
	for i, first := range bounds[:len(bounds)-1] {
		share := func(total int) int { return (total + nodes - 1 - first) / nodes }
		one := chunk{count: bounds[i+1] - first, cores: share(cores), ranks: max(share(tasks), 1), gpus: share(r.GPUs)}
		if cores%tasks == 0 {
			one.cores = one.ranks * cores / tasks
		}
		one.mem = cmp.Or(r.MemPerNode, r.MemPerCore*job.Bytes(one.cores), perGPU*job.Bytes(one.gpus))
		l.add(one)
	}
}

func (c *converter) writeSlurmLayout() {
	l := &c.layout
	option := func(line int, name string, value any) { c.write(line, fmt.Sprint("--", name, "=", value)) }
	if !l.fitsSlurm() {
		c.keep(c.Submission.First("-l select", "-l nodes"))
		c.differs(l.line, "Slurm gives every node of a job the same, so each now asks for as much as the largest chunk")
		l.chunks = []chunk{l.largest()}
	}
	first := l.chunks[0]
	switch {
	case !l.isSized:
	case l.isFree:
		option(l.line, "ntasks", l.ranks())
	case l.ranks() == 1:
		option(l.line, "nodes", 1)
		option(l.line, "ntasks", 1)
	case len(l.chunks) > 1:
		option(l.line, "nodes", l.count())
		option(l.line, "ntasks", l.ranks())
		c.note(l.line, "Slurm chooses how many of the %d tasks each node gets", l.ranks())
	default:
		option(l.line, "nodes", first.count)
		option(l.line, "ntasks-per-node", first.ranks)
	}
	if l.coresPerRank() > 1 {
		option(l.line, "cpus-per-task", l.coresPerRank())
	}
	if first.cores > first.ranks && first.cores%first.ranks != 0 {
		option(l.line, "mincpus", first.cores)
	}
	c.writeSlurmMemory()
	if first.gpus > 0 && l.isFree {
		option(l.gpuLine, "gpus-per-task", first.gpus)
	} else if first.gpus > 0 {
		option(l.gpuLine, "gres", fmt.Sprint("gpu:", first.gpus))
	}
	if len(l.features) > 0 {
		option(l.line, "constraint", strings.Join(l.features, "&"))
	}
	if len(l.hosts) > 0 {
		option(l.line, "nodelist", strings.Join(l.hosts, ","))
	}
	if l.isExclusive {
		c.write(l.placeLine, "--exclusive")
	}
}

func (c *converter) writeSlurmMemory() {
	l := c.layout
	first := l.chunks[0]
	isSameOnEach := l.all(func(one chunk) bool { return one.mem == first.mem })
	switch {
	case l.mem() == 0:
	case l.isFree || l.memPerCore > 0 || !isSameOnEach:
		perCore := job.Bytes(divideUp(int(first.mem), first.cores))
		c.write(l.memLine, "--mem-per-cpu="+c.to.Size(perCore.RoundUp(job.MiB)))
	default:
		c.write(l.memLine, "--mem="+c.to.Size(first.mem))
	}
}

// fitsSlurm reports whether the chunks differ in no more than their number of equal tasks.
func (l layout) fitsSlurm() bool {
	first := l.chunks[0]
	haveSameTasks := l.all(func(one chunk) bool { return one.cores == one.ranks*l.coresPerRank() && one.gpus == first.gpus })
	haveSameMemory := l.all(func(one chunk) bool { return one.mem == first.mem }) ||
		l.all(func(one chunk) bool { return one.mem*job.Bytes(first.cores) == first.mem*job.Bytes(one.cores) })
	return len(l.chunks) == 1 || haveSameTasks && haveSameMemory
}

func (l layout) largest() chunk {
	all := chunk{count: l.count()}
	for _, one := range l.chunks {
		all.cores, all.ranks = max(all.cores, one.cores), max(all.ranks, one.ranks)
		all.gpus, all.mem = max(all.gpus, one.gpus), max(all.mem, one.mem)
	}
	return all
}
