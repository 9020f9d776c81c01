package assistant

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"jobcoach/internal/assistant/router"
	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/script/apps"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/service"
	"jobcoach/internal/site"
	"jobcoach/internal/text"
	"jobcoach/lint"
)

// What a draft asks for, where the question does not say.
const defaultCores, defaultMinutes, memoryPerCore = 8, 60, 2 * job.GiB

// draft is a script to be written. Its cores, memory and GPUs are for each node.
type draft struct {
	recipe
	dialect            directive.Dialect
	queue              string
	nodes, cores, gpus int
	arrayTasks         int
	memory             job.Bytes
	limit              job.Seconds
}

func checkAmounts(args router.Arguments) error {
	const maxAmount = 1e6
	for _, n := range []float64{args.Minutes, args.Memory, float64(args.Cores), float64(args.GPUs), float64(args.Nodes), float64(args.ArrayTasks)} {
		if n < 0 || n > maxAmount {
			return fmt.Errorf("%w: an amount must be from 0 to a million", service.ErrInvalid)
		}
	}
	// The memory may be for each core or each node, and the total must not overflow.
	if args.Memory*float64(max(args.Cores, defaultCores*args.Nodes)) > 1000*maxAmount {
		return fmt.Errorf("%w: no cluster has that much memory", service.ErrInvalid)
	}
	return nil
}

func (q *questionState) draft(_ context.Context, args router.Arguments) (*result, error) {
	if err := checkAmounts(args); err != nil {
		return nil, err
	}
	siteInfo := q.session.Site()
	recipe, known := recipeFor(args.Program, siteInfo.Additions.Applications)
	var d draft
	var checked lint.Report
	// The first queue in which the linter finds no error is taken, or else the last.
	for _, queue := range queuesFor(args.Program, siteInfo.Limits) {
		var err error
		d = newDraft(recipe, args, q.session.Scheduler, queue, siteInfo.Limits)
		if checked, err = q.session.Lint(d.script(), nil); err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(checked.Findings, func(f lint.Finding) bool { return f.Severity == lint.Error }) {
			break
		}
	}
	r := &result{}
	r.say("Here is a script that asks for %s, %s of memory and %s.", r.fact("draft_cores_suggested", text.Count(d.nodes*d.cores, "core")),
		r.fact("draft_memory_suggested", d.memory*job.Bytes(d.nodes)), r.fact("draft_time_suggested", d.limit))
	if d.gpus > 0 {
		r.add("It also asks for %s.", r.fact("draft_gpus_suggested", text.Count(d.nodes*d.gpus, "GPU")))
	}
	if d.arrayTasks > 0 {
		r.add("It is an array, and each of its %s gets that much.", r.fact("draft_array_suggested", text.Count(d.arrayTasks, "task")))
		if d.takesIndex() {
			r.add("Your program gets the task's number as its argument.")
		} else {
			r.add("Each works in a folder of its own, so put their inputs in task_1, task_2 and so on.")
		}
	}
	if args.Nodes > d.nodes {
		r.add("It asks for one node only: started in this way, the program cannot use more.")
	}
	r.code(d.script(), false)
	if len(checked.Findings) == 0 {
		r.say("The linter finds nothing wrong with it.")
	} else {
		r.say("The linter reports the following.")
		r.findings(checked.Findings)
	}
	if known {
		r.say("Put in your own file names, and the module's name as module avail shows it.")
	} else {
		r.say("I do not know how your program is started, so put its command in place of ./my_program.")
	}
	r.add("What you did not name is a modest first guess: after a run, ask me how efficient it was.")
	return r, nil
}

// queuesFor returns the queue that some words name, or else all, with the default ("") first and last.
func queuesFor(words string, limits site.Limits) []string {
	queues := slices.Sorted(maps.Keys(limits.Queues))
	words = " " + strings.NewReplacer("queue", "partition", ",", " ", "?", " ", ".", " ", "=", " ").Replace(words) + " "
	for _, queue := range queues {
		if name := strings.ToLower(queue); text.InList(name+" partition", words) || text.InList("partition "+name, words) {
			return []string{queue}
		}
	}
	return slices.Concat([]string{""}, queues, []string{""})
}

func newDraft(r recipe, args router.Arguments, dialect directive.Dialect, queue string, limits site.Limits) draft {
	d := draft{recipe: r, dialect: dialect, queue: queue, nodes: 1, gpus: args.GPUs, limit: job.Seconds(60 * math.Ceil(cmp.Or(args.Minutes, defaultMinutes)))}
	if args.ArrayTasks > 1 {
		d.arrayTasks = args.ArrayTasks
	}
	if r.needsGPU {
		d.gpus = max(d.gpus, 1)
	}
	if d.gpus > 0 && r.onGPU != "" {
		d.command = r.onGPU
		if r.kind == apps.MPI {
			d.kind = apps.Serial
		}
	}
	node := site.Node{Cores: math.MaxInt32, Mem: math.MaxInt64}
	for name, q := range limits.Queues {
		if len(q.Nodes) > 0 && (name == queue || queue == "" && q.Default) {
			node = slices.MaxFunc(q.Nodes, func(a, b site.Node) int { return a.Cores - b.Cores })
		}
	}
	node.Cores = max(node.Cores, 1)
	if d.kind == apps.MPI {
		d.nodes = cmp.Or(args.Nodes, (max(args.Cores, 1)+node.Cores-1)/node.Cores)
	}
	d.cores = (args.Cores + d.nodes - 1) / d.nodes
	if d.cores == 0 && d.kind != apps.Serial {
		d.cores = min(defaultCores, node.Cores)
	}
	d.cores = max(d.cores, 1)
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

func (d draft) script() string {
	lines := d.slurmHeader()
	threads := "$SLURM_CPUS_PER_TASK"
	launcher := "srun "
	if d.dialect != directive.Slurm {
		lines = d.pbsHeader()
		threads = "$NCPUS"
		launcher = "mpirun "
	}
	if d.dialect == directive.Torque {
		threads = "$PBS_NUM_PPN"
	}
	if d.module != "" {
		lines = append(lines, "module load "+d.module)
	}
	if d.kind != apps.MPI {
		launcher = ""
	}
	if d.kind != apps.MPI && d.cores > 1 && !strings.Contains(d.command, "CORES") {
		lines = append(lines, "export OMP_NUM_THREADS="+threads)
	}
	switch index := "$" + script.IndexVariables[d.dialect]; {
	case d.arrayTasks == 0:
	case d.takesIndex():
		d.command += ` "` + index + `"`
	default:
		lines = append(lines, `cd "task_`+index+`" || exit`)
	}
	return "#!/bin/bash\n" + strings.Join(lines, "\n") + "\n" + launcher + strings.ReplaceAll(d.command, "CORES", threads) + "\n"
}

func (d draft) clock() string {
	return fmt.Sprintf("%02d:%02d:00", int(d.limit)/3600, int(d.limit)%3600/60)
}

func (d draft) slurmHeader() []string {
	options := []string{"--job-name=" + d.name(), fmt.Sprint("--cpus-per-task=", d.cores)}
	if d.kind == apps.MPI {
		options = append(options[:1], fmt.Sprint("--nodes=", d.nodes), fmt.Sprint("--ntasks-per-node=", d.cores))
	}
	options = append(options, "--mem="+d.dialect.Size(d.memory), "--time="+d.clock())
	if d.gpus > 0 {
		options = append(options, fmt.Sprint("--gres=gpu:", d.gpus))
	}
	if d.arrayTasks > 0 {
		options = append(options, fmt.Sprint("--array=1-", d.arrayTasks))
	}
	if d.queue != "" {
		options = append(options, "--partition="+d.queue)
	}
	return append(prefixed("#SBATCH ", options), "")
}

func (d draft) pbsHeader() []string {
	layout := fmt.Sprintf("-l select=%d:ncpus=%d", d.nodes, d.cores)
	gpus := ":ngpus="
	memory := ":mem=" + d.dialect.Size(d.memory)
	if d.dialect == directive.Torque {
		layout = fmt.Sprintf("-l nodes=%d:ppn=%d", d.nodes, d.cores)
		gpus = ":gpus="
		memory = ",mem=" + d.dialect.Size(d.memory*job.Bytes(d.nodes))
	} else if d.kind == apps.MPI {
		layout += fmt.Sprint(":mpiprocs=", d.cores)
	}
	if d.gpus > 0 {
		layout += fmt.Sprint(gpus, d.gpus)
	}
	options := []string{"-N " + d.name(), layout + memory, "-l walltime=" + d.clock()}
	if d.arrayTasks > 0 {
		options = append(options, fmt.Sprint(map[directive.Dialect]string{directive.PBS: "-J", directive.Torque: "-t"}[d.dialect], " 1-", d.arrayTasks))
	}
	if d.queue != "" {
		options = append(options, "-q "+d.queue)
	}
	return append(prefixed("#PBS ", options), "", `cd "$PBS_O_WORKDIR"`)
}

func prefixed(prefix string, lines []string) []string {
	for i := range lines {
		lines[i] = prefix + lines[i]
	}
	return lines
}
