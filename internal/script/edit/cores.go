package edit

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/script/apps"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

// setChunks changes a request to PBS or Torque, onto as few chunks as will do.
func (e *editor) setChunks(j job.Job, cores, nodes int) {
	r := e.Submission.Request
	old := max(r.Nodes, 1)
	chunks := min(old, max(nodes, e.queue.MinNodes, job.CeilDiv(cores, job.CeilDiv(max(r.Cores, 1), old))))
	if r.GPUs > 0 {
		chunks = old // GPUs come with each chunk
	}
	each := job.CeilDiv(cores, chunks)
	e.nodes = chunks
	e.cores = chunks * each
	if _, err := strconv.Atoi(e.Submission.First("select", "nodes").Value); err == nil {
		e.update(e.Submission.First("select", "nodes").Name, chunks)
	}
	switch o := e.Submission.First("ppn", "ncpus", "procs"); {
	case o.Name == "procs" || o.Name == "ncpus" && !e.Submission.Has("select"):
		e.cores = cores
		e.update(o.Name, cores)
	case o.Name != "":
		e.update(o.Name, each)
	case e.Submission.Dialect == directive.Torque && r.Nodes == 0:
		e.set("nodes", fmt.Sprint("1:ppn=", cores))
	case r.Nodes == 0:
		e.set("ncpus", cores)
	}
	ranks := min(max(r.TasksPerNode, 1), each)
	e.update("mpiprocs", ranks)
	e.update("ompthreads", each/ranks)
	if cores < r.Cores {
		e.followRequest(each/ranks, chunks*each)
	}
	if cores < r.Cores && !e.queue.WholeNodes && strings.Contains(e.Submission.Options["-l place"].Value, "excl") {
		e.note("It would still take whole nodes, so also take excl out of its place.")
	}
	if r.MemPerCore > 0 && cores < r.Cores || r.MemPerNode > 0 && chunks < old {
		e.setMemory(r.Mem)
	}
	// A queue's default may come with each chunk or core.
	mayLoseDefault := chunks < old || cores < r.Cores && e.queue.MemPerCore
	if r.Mem == 0 && j.Mem > 0 && mayLoseDefault {
		e.setMemory(j.Mem)
		e.holdsMemory = true
	}
}

// setCores takes 0 for nodes that are to stay, as far as there is a task for each.
func (e *editor) setCores(j job.Job, cores, toNodes int) {
	if !e.isSlurm() {
		e.setChunks(j, cores, cmp.Or(toNodes, len(j.Nodes)))
		return
	}
	r := e.Submission.Request
	nodes := max(len(j.Nodes), r.Nodes, 1)
	tasks := max(r.Tasks, r.Nodes, 1)
	perTask := max(r.CoresPerTask, 1)
	launches := e.LaunchesTasks()
	switch {
	case tasks == 1:
		perTask = cores
	case perTask == 1 && (cores <= tasks || !e.startsFixedTasks()):
		tasks = cores
	case launches && cores >= tasks:
		perTask = job.CeilDiv(cores, tasks)
	case launches:
		tasks, perTask = cores, 1
	default:
		tasks, perTask = 1, cores
	}
	if kept := max(e.tasksForGPUs(j, nodes, launches), min(e.queue.MinNodes, nodes)); tasks < kept {
		tasks = kept
		perTask = job.CeilDiv(cores, kept)
	}
	// GPUs come with each node.
	if cores < j.Cores && j.GPUs == 0 {
		nodes = min(cmp.Or(toNodes, nodes), tasks)
	}
	if e.Submission.Has("ntasks-per-node") && !e.Submission.Has("ntasks") {
		tasks = nodes * job.CeilDiv(tasks, nodes)
	}
	if cores < j.Cores {
		e.setNodes(nodes)
		e.update("mincpus", job.CeilDiv(tasks*perTask, nodes))
		if o, ok := e.directive("exclusive"); ok {
			e.replace(o.Span, "")
			// Its GPUs came with the whole nodes.
			if j.GPUs > 0 && r.GPUs == 0 && !e.Submission.Has("gres") {
				e.set("gres", fmt.Sprint("gpu:", job.CeilDiv(j.GPUs, nodes)))
			}
		}
		e.dropsTasks = tasks < r.Ranks() && slices.ContainsFunc(e.Runs, func(run script.Run) bool {
			return run.Launch != nil && run.Launch.Name == "srun" && !run.Is(apps.MPI)
		})
		e.followRequest(perTask, tasks*perTask)
	}
	e.nodes = nodes
	e.cores = tasks * perTask
	hasTotal := e.update("ntasks", tasks)
	hasShare := e.update("ntasks-per-node", job.CeilDiv(tasks, nodes))
	if !hasShare && !hasTotal && tasks > nodes {
		e.set("ntasks", tasks)
	}
	hasPerTask := e.update("cpus-per-task", perTask)
	// The cores of a single task came from outside the script, or from --exclusive.
	if !hasPerTask && (perTask > 1 || r.Ranks() == 1) {
		e.set("cpus-per-task", perTask)
	}
	if cores < j.Cores {
		e.holdMemory(j)
	}
}

// startsFixedTasks is true where a launcher starts as many tasks as were asked for. Any load
// beyond them is their threads, which more tasks would only multiply.
func (e *editor) startsFixedTasks() bool {
	usesSrun := slices.ContainsFunc(e.Runs, func(run script.Run) bool { return run.Launch != nil && run.Launch.Name == "srun" })
	return e.LaunchesTasks() && (usesSrun || e.Submission.Has("ntasks", "ntasks-per-node"))
}

// packOnto puts the same tasks and memory on fewer nodes.
func (e *editor) packOnto(j job.Job, nodes int) {
	e.nodes = nodes
	e.set("nodes", nodes)
	e.setNodes(nodes)
	e.update("ntasks-per-node", job.CeilDiv(e.Submission.Request.Ranks(), nodes))
	if !e.Submission.Has("ntasks", "ntasks-per-node") {
		e.set("ntasks", e.Submission.Request.Ranks())
	}
	e.holdMemory(j)
}

// tasksForGPUs returns the tasks that a job must keep to have all its GPUs, and to use them.
func (e *editor) tasksForGPUs(j job.Job, nodes int, launches bool) int {
	switch tasks := e.Submission.Request.Ranks(); {
	case j.GPUs == 0:
		return 0
	case launches || e.Submission.Has("gpus-per-task", "ntasks-per-gpu"):
		return min(tasks, max(j.GPUs, nodes))
	default:
		return min(tasks, nodes)
	}
}

// followRequest lowers the counts that the script spells out.
func (e *editor) followRequest(perTask, cores int) {
	for _, run := range e.Runs {
		if run.Launch == nil {
			e.lower(run.Threads, cores)
			continue
		}
		e.lower(run.Threads, perTask)
		e.lower(run.Launch.CoresPerRank, perTask)
		e.lower(run.Launch.Ranks, cores/perTask)
	}
}

// setNodes also lowers the nodes that steps ask for.
func (e *editor) setNodes(nodes int) {
	e.update("nodes", nodes)
	if nodes < e.Submission.Request.Nodes && e.Submission.Has("nodelist") {
		e.note("Name no more than %s in its --nodelist.", text.Count(nodes, "node"))
	}
	for _, run := range e.Runs {
		if run.Launch != nil && run.Launch.Name == "srun" {
			count, _ := script.Flag(run.Launch.Args, "-N", "--nodes")
			e.lower(count, nodes)
		}
	}
}

// lower changes a count where the script spells it out.
func (e *editor) lower(c script.Count, to int) {
	start, end := c.Word.Source.In(e.Line(c.Word.Source.Line))
	if c.Known && c.N > to && strings.Trim(e.Line(c.Word.Source.Line)[start:end], `"'`) == strconv.Itoa(c.N) {
		e.replace(c.Word.Source, strconv.Itoa(to))
	}
}
