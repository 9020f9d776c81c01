package convert

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
)

// meaning is what one of a scheduler's variables holds. It is also the name of the variable
// that the new script sets itself, where its scheduler has none.
type meaning string

const (
	jobNumber    meaning = "JOB_NUMBER"
	tasks        meaning = "JOB_TASKS"
	tasksPerNode meaning = "JOB_TASKS_PER_NODE"
	coresPerTask meaning = "JOB_CORES_PER_TASK"
	coresOnNode  meaning = "JOB_CORES_ON_NODE"
	cores        meaning = "JOB_CORES"
	threads      meaning = "JOB_THREADS"
	nodes        meaning = "JOB_NODES"
	nodeFile     meaning = "JOB_NODEFILE"
	nodeList     meaning = "JOB_NODELIST"
	nodeName     meaning = "JOB_NODE"
	gpus         meaning = "JOB_GPUS"
	gpusOnNode   meaning = "JOB_GPUS_ON_NODE"
	memOnNode    meaning = "JOB_MIB_ON_NODE"
	memPerCore   meaning = "JOB_MIB_PER_CORE"
	seconds      meaning = "JOB_SECONDS"
	arrayTasks   meaning = "JOB_ARRAY_TASKS"
	arrayFirst   meaning = "JOB_ARRAY_FIRST"
	arrayLast    meaning = "JOB_ARRAY_LAST"
)

var meanings = map[string]meaning{
	"SLURM_ARRAY_JOB_ID": jobNumber, "PBS_ARRAY_ID": jobNumber,
	"SLURM_NTASKS": tasks, "SLURM_NPROCS": tasks, "SLURM_NTASKS_PER_NODE": tasksPerNode, "SLURM_TASKS_PER_NODE": tasksPerNode,
	"SLURM_CPUS_PER_TASK": coresPerTask, "NCPUS": threads,
	"SLURM_CPUS_ON_NODE": coresOnNode, "SLURM_JOB_CPUS_PER_NODE": coresOnNode, "PBS_NUM_PPN": coresOnNode,
	"PBS_NP": cores, "PBS_NCPUS": cores,
	"SLURM_JOB_NUM_NODES": nodes, "SLURM_NNODES": nodes, "PBS_NUM_NODES": nodes,
	"PBS_NODEFILE": nodeFile, "SLURM_JOB_NODELIST": nodeList, "SLURM_NODELIST": nodeList, "SLURMD_NODENAME": nodeName,
	"SLURM_GPUS": gpus, "PBS_NGPUS": gpus, "SLURM_GPUS_ON_NODE": gpusOnNode, "SLURM_GPUS_PER_NODE": gpusOnNode,
	"SLURM_MEM_PER_NODE": memOnNode, "SLURM_MEM_PER_CPU": memPerCore, "PBS_WALLTIME": seconds,
	"SLURM_ARRAY_TASK_COUNT": arrayTasks, "SLURM_ARRAY_TASK_MIN": arrayFirst, "SLURM_ARRAY_TASK_MAX": arrayLast,
}

// sameVariables lists the names under Slurm, PBS and Torque, and then other spellings.
var sameVariables = [][]string{
	{"SLURM_SUBMIT_DIR", "PBS_O_WORKDIR", "PBS_O_WORKDIR"},
	{"SLURM_JOB_ID", "PBS_JOBID", "PBS_JOBID", "SLURM_JOBID"},
	{"SLURM_JOB_NAME", "PBS_JOBNAME", "PBS_JOBNAME"},
	{"SLURM_ARRAY_TASK_ID", "PBS_ARRAY_INDEX", "PBS_ARRAYID"},
	{"SLURM_JOB_PARTITION", "PBS_QUEUE", "PBS_QUEUE"},
	{"SLURM_JOB_PARTITION", "PBS_O_QUEUE", "PBS_O_QUEUE"},
	{"SLURM_SUBMIT_HOST", "PBS_O_HOST", "PBS_O_HOST"},
	{"SLURM_JOB_USER", "PBS_O_LOGNAME", "PBS_O_LOGNAME"},
	{"SLURM_CLUSTER_NAME", "PBS_SERVER", "PBS_SERVER"},
	{"HOME", "PBS_O_HOME", "PBS_O_HOME"},
	{"PATH", "PBS_O_PATH", "PBS_O_PATH"},
	{"SHELL", "PBS_O_SHELL", "PBS_O_SHELL"},
	{"", "PBS_ENVIRONMENT", "PBS_ENVIRONMENT"},
	{"", "TMPDIR", "", "SLURM_TMPDIR"},
}

// startedByPbsdsh are set for each copy that pbsdsh starts, as their counterparts are by srun.
var startedByPbsdsh = map[string]string{"PBS_VNODENUM": "SLURM_PROCID", "PBS_NODENUM": "SLURM_NODEID"}

// counterpart returns the name that holds the same under the new scheduler, or "".
func (c *converter) counterpart(name string) string {
	column := slices.Index([]directive.Dialect{directive.Slurm, directive.PBS, directive.Torque}, c.to)
	for _, names := range sameVariables {
		if slices.Contains(names, name) {
			return names[column]
		}
	}
	if m, ok := meanings[name]; ok {
		return c.variableFor(m)
	}
	if c.to != directive.Slurm && name == "PBS_NODENUM" {
		return name
	}
	return c.spelling(startedByPbsdsh[name], "")
}

// variableFor returns the scheduler's own variable, or else one that the preamble sets, or "".
func (c *converter) variableFor(m meaning) string {
	if name := cmp.Or(c.ownVariable(m), c.standIns[m]); name != "" {
		return name
	}
	value := c.valueOf(m)
	if value == "" || !c.canSet(value) {
		return ""
	}
	name := string(m)
	for c.Mentions(name) {
		name += "_"
	}
	c.standIns[m] = name
	c.export(name, value)
	if m == nodeFile {
		c.preamble = append(c.preamble, `srun --label printenv SLURMD_NODENAME | sort -n | awk '{print $2}' > "$`+name+`"`)
	}
	return name
}

func (c *converter) canSet(value string) bool {
	return c.language() == bourneShell || c.language() == cShell && !strings.Contains(value, "${")
}

func (c *converter) export(name, value string) {
	if c.language() != cShell {
		c.preamble = append(c.preamble, "export "+name+"="+value)
		return
	}
	if command, isCommand := strings.CutPrefix(value, "$("); isCommand {
		value = "`" + strings.TrimSuffix(command, ")") + "`"
	}
	c.preamble = append(c.preamble, "setenv "+name+" "+value)
}

// ownVariable returns a variable that the new scheduler is sure to set to this under the new request.
func (c *converter) ownVariable(m meaning) string {
	l := c.layout
	if m == threads && (l.threads == 0 || l.threads == l.coresPerRank()) {
		m = coresPerTask
	}
	isOneTask := l.ranks() == 1
	if isOneTask && (m == cores || m == coresOnNode && !l.isExclusive) {
		m = coresPerTask
	}
	own := map[meaning]string{}
	offer := func(holds bool, m meaning, name string) {
		if holds {
			own[m] = name
		}
	}
	isRankPerCore := l.ranks() == l.cores()
	hasPPN := l.isSized && !l.isFree
	switch c.to {
	case directive.Slurm:
		own = map[meaning]string{nodes: "SLURM_JOB_NUM_NODES", jobNumber: "SLURM_ARRAY_JOB_ID"}
		offer(l.isSized, tasks, "SLURM_NTASKS")
		offer(l.isSized && isRankPerCore, cores, "SLURM_NTASKS")
		offer(!l.isExclusive, coresOnNode, "SLURM_CPUS_ON_NODE")
		offer(l.coresPerRank() > 1, coresPerTask, "SLURM_CPUS_PER_TASK")
	case directive.PBS:
		own[nodeFile] = "PBS_NODEFILE"
		offer(isOneTask || l.coresPerRank() > 1, coresPerTask, "NCPUS")
	case directive.Torque:
		own = map[meaning]string{nodeFile: "PBS_NODEFILE", cores: "PBS_NP", seconds: "PBS_WALLTIME"}
		offer(isRankPerCore, tasks, "PBS_NP")
		offer(hasPPN, nodes, "PBS_NUM_NODES")
		offer(hasPPN && !l.isExclusive, coresOnNode, "PBS_NUM_PPN")
		offer(hasPPN && isRankPerCore, tasksPerNode, "PBS_NUM_PPN")
		offer(hasPPN && isOneTask, coresPerTask, "PBS_NUM_PPN")
	}
	return own[m]
}

// valueOf returns shell code for a value, or "" if it cannot be had.
func (c *converter) valueOf(m meaning) string {
	l := c.layout
	first := l.chunks[0]
	switch {
	case m == coresOnNode && l.isExclusive && c.from == directive.Slurm:
		return "$(nproc --all)"
	case m == tasks && c.to == directive.PBS:
		return `$(wc -l < "$PBS_NODEFILE")`
	case l.isFree && slices.Contains([]meaning{coresOnNode, tasksPerNode, gpusOnNode, memOnNode}, m):
		return ""
	}
	array := c.Submission.Array()
	if indexes := array.Indexes(); m == arrayFirst && len(indexes) > 0 {
		return fmt.Sprint(array.Lowest)
	} else if m == arrayLast && len(indexes) > 0 {
		return fmt.Sprint(slices.Max(indexes))
	}
	counts := map[meaning]int{
		tasks: l.ranks(), tasksPerNode: first.ranks, coresPerTask: l.coresPerRank(), coresOnNode: first.cores, cores: l.cores(),
		threads: cmp.Or(l.threads, l.coresPerRank()), gpus: l.gpus(), gpusOnNode: first.gpus, arrayTasks: array.Tasks,
		memOnNode: int(first.mem / job.MiB), memPerCore: int(l.memPerCore / job.MiB), seconds: int(c.Submission.Request.Time),
	}
	if counts[m] > 0 {
		return fmt.Sprint(counts[m])
	}
	return map[meaning]string{
		jobNumber: "${PBS_JOBID%%[!0-9]*}", nodes: `$(sort -u "$PBS_NODEFILE" | wc -l)`, nodeFile: "$(mktemp)",
		nodeList: `$(uniq "$PBS_NODEFILE" | paste -sd, -)`, nodeName: "$(hostname -s)",
	}[m]
}

// keepThreads sets OMP_NUM_THREADS, as PBS did by itself.
func (c *converter) keepThreads() {
	if c.layout.threads == 0 || c.Mentions(script.OpenMPVariable+"=", "setenv "+script.OpenMPVariable) && !c.Mentions("$"+script.OpenMPVariable) {
		return
	}
	value := fmt.Sprint(c.layout.threads)
	if name := c.ownVariable(threads); name != "" {
		value = "$" + name
	}
	if c.canSet(value) {
		c.export(script.OpenMPVariable, value)
	} else {
		c.differs(c.layout.line, "PBS set OMP_NUM_THREADS to %d, which the script now has to do itself", c.layout.threads)
	}
}
