package directive

import (
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/text"
)

var sbatchExclusions = [][2]string{
	{"mem", "mem-per-cpu"}, {"mem", "mem-per-gpu"}, {"mem-per-cpu", "mem-per-gpu"}, {"cpus-per-task", "cpus-per-gpu"},
	{"core-spec", "thread-spec"}, {"bb", "bbf"}, {"ntasks-per-gpu", "ntasks-per-node"},
	{"ntasks-per-gpu", "gpus-per-task"}, {"ntasks-per-gpu", "gpus-per-socket"},
}

// checkSbatchConflicts finds options that cannot be combined. The command
// line overrides a directive only of its own name, but a variable yields to any.
func (s *Submission) checkSbatchConflicts(release string) {
	pairs := sbatchExclusions
	if release >= "23.02" {
		pairs = append(slices.Clip(pairs), [2]string{"exclusive", "oversubscribe"})
	}
	if release >= "26.05" && strings.HasPrefix(s.value("gres"), "gpu") {
		pairs = append(slices.Clip(pairs), [2]string{"gres", "gpus-per-node"})
	}
	for _, pair := range pairs {
		a, b := s.Options[pair[0]], s.Options[pair[1]]
		overridden := pair[1] == "cpus-per-gpu" && a.Origin != b.Origin
		bothGiven := a.Name != "" && b.Name != "" && a.Origin != Environment && b.Origin != Environment
		if bothGiven && !overridden {
			s.conflict(later(a, b), fmt.Sprintf("sbatch refuses %s together with %s", a, b), "keep one of them")
		}
	}
	r := s.Request
	_, maxNodes, _ := nodeRange(s.value("nodes"))
	if tasks := s.Options["ntasks"]; maxNodes > 0 && r.TasksPerNode > 0 && count(tasks.Value) > maxNodes*r.TasksPerNode {
		s.conflict(tasks, fmt.Sprintf("%s does not fit on %s with %s", tasks, s.Options["nodes"], s.Options["ntasks-per-node"]),
			"drop "+tasks.Written+", which follows from the other two")
	}
	s.checkGPUCounts(maxNodes)
	least, _ := SlurmTime(s.value("time-min"))
	if r.Time > 0 && least > r.Time {
		s.conflict(s.Options["time-min"], fmt.Sprintf("Slurm refuses %s, which is longer than %s", s.Options["time-min"], s.Options["time"]), "lower it, or drop it")
	}
	if o := s.Options["mem-per-gpu"]; o.Name != "" && !s.Has("gres", "gpus", "gpus-per-node", "gpus-per-task", "gpus-per-socket", "tres-per-task") {
		s.conflict(o, fmt.Sprintf("Slurm refuses %s in a job that asks for no GPU", o), "add --gpus=1, or use --mem")
	}
	if o := s.Options["gpus-per-task"]; gpuCount(o.Value) > 0 && !s.Has("ntasks", "ntasks-per-node", "ntasks-per-gpu", "nodes", "gpus") {
		s.conflict(o, fmt.Sprintf("sbatch refuses %s without a number of tasks", o), "add --ntasks=1")
	}
	if o := s.Options["gpus-per-socket"]; o.Name != "" && !s.Has("sockets-per-node", "extra-node-info") {
		s.conflict(o, fmt.Sprintf("Slurm refuses %s without --sockets-per-node", o), "add that, or use --gpus-per-node")
	}
}

// checkGPUCounts holds the GPUs of the job, of a node and of a task against each other.
func (s *Submission) checkGPUCounts(maxNodes int) {
	r := s.Request
	whole, ofNode, ofTask := s.Options["gpus"], s.Options["gpus-per-node"], s.Options["gpus-per-task"]
	total, perNode, perTask := gpuCount(whole.Value), gpuCount(ofNode.Value), gpuCount(ofTask.Value)
	if ofNode.Name == "" {
		ofNode = s.Options["gres"]
		perNode = resourceCount(ofNode.Value, "gpu")
	}
	refuse := func(a, b Option, cause string) {
		s.conflict(later(a, b), fmt.Sprintf("sbatch refuses %s together with %s: %s", a, b, cause), "make the counts agree, or give the GPUs only once")
	}
	tasks := count(s.value("ntasks"))
	fitsNodes := total >= perNode*r.Nodes && (maxNodes == 0 || total <= perNode*maxNodes)
	switch {
	case s.Heterogeneous:
	case total > 0 && total < perNode:
		refuse(whole, ofNode, "one node would have more GPUs than the whole job")
	case total > 0 && total < r.Nodes && perNode == 0:
		s.conflict(whole, fmt.Sprintf("sbatch refuses %s on %d nodes: it counts the GPUs of the whole job", whole, r.Nodes),
			"for that many on each node, write --gpus-per-node="+whole.Value)
	case total > 0 && perNode > 0 && !fitsNodes:
		refuse(whole, ofNode, "they do not agree on "+text.Count(r.Nodes, "node"))
	case total > 0 && perTask*tasks > total:
		refuse(whole, ofTask, fmt.Sprintf("%d tasks need %d GPUs", tasks, perTask*tasks))
	case perNode > 0 && perTask*r.TasksPerNode > perNode:
		refuse(ofNode, ofTask, fmt.Sprintf("the %d tasks of a node need %d GPUs", r.TasksPerNode, perTask*r.TasksPerNode))
	}
}

// checkMemoryAcrossParts finds two kinds of memory option, which sbatch refuses
// even in separate parts of a job.
func (s *Submission) checkMemoryAcrossParts(part []Option) {
	a := s.First("mem", "mem-per-cpu", "mem-per-gpu")
	for _, b := range part {
		isMemory := b.Name == "mem" || b.Name == "mem-per-cpu" || b.Name == "mem-per-gpu"
		if isMemory && a.Name != "" && a.Name != b.Name {
			s.conflict(b, fmt.Sprintf("sbatch refuses %s together with %s, even in separate parts of a job", a, b),
				"use the same kind of memory option in every part")
			return
		}
	}
}
