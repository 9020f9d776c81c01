package directive

import (
	"strings"

	"jobcoach/internal/job"
)

// sbatchRequest derives the request from the options in force.
func (s *Submission) sbatchRequest() Request {
	r := Request{
		Tasks:        count(s.value("ntasks")),
		TasksPerNode: count(s.value("ntasks-per-node")),
		CoresPerTask: max(count(s.value("cpus-per-task")), resourceCount(s.value("tres-per-task"), "cpu")),
		Queue:        s.value("partition"),
		Name:         s.value("job-name"),
	}
	r.Time, _ = SlurmTime(s.value("time"))
	minNodes, maxNodes, _ := nodeRange(s.value("nodes"))
	r.Nodes = minNodes
	if r.Tasks == 0 && minNodes == maxNodes {
		r.Tasks = min(max(minNodes, 1)*r.TasksPerNode, maxCount)
	}
	if r.Tasks > 0 {
		r.Nodes = min(r.Nodes, r.Tasks)
	}

	nodes := r.NodeCount()
	tasks := r.Tasks
	if tasks == 0 {
		tasks = max(r.Nodes, 1) * max(r.TasksPerNode, 1)
	}
	r.GPUs = s.sbatchGPUs(max(nodes, 1), tasks)
	if perGPU := count(s.value("ntasks-per-gpu")); r.Tasks == 0 && perGPU*r.GPUs > 0 {
		r.Tasks = min(perGPU*r.GPUs, maxCount)
		tasks = r.Tasks
	}

	sized := r.Nodes+r.Tasks+r.CoresPerTask > 0
	if sized {
		r.Cores = tasks * max(r.CoresPerTask, 1)
	}
	r.Cores = max(r.Cores, count(s.value("cpus-per-gpu"))*r.GPUs, count(s.value("mincpus"))*max(r.Nodes, 1))
	r.Cores = min(r.Cores, maxCores)
	onlyNodes := r.Nodes > 0 && r.Tasks+r.TasksPerNode+r.CoresPerTask == 0
	nodesOpen := onlyNodes || minNodes != maxNodes || s.Heterogeneous || s.wholeNodes()
	coresFollowGPUs := r.GPUs > 0 && r.CoresPerTask == 0 && !s.Has("cpus-per-gpu")
	r.CoresOpen = nodesOpen || coresFollowGPUs ||
		s.Has("extra-node-info", "sockets-per-node", "cores-per-socket", "ntasks-per-socket", "overcommit")

	s.sbatchMemory(&r, nodes)
	return r
}

func (s *Submission) wholeNodes() bool {
	return s.Has("exclusive") && !strings.HasPrefix(s.value("exclusive"), "user") && s.value("exclusive") != "mcs"
}

func (s *Submission) sbatchGPUs(nodes, tasks int) int {
	perNode := max(gpuCount(s.value("gpus-per-node")), resourceCount(s.value("gres"), "gpu"))
	perTask := max(gpuCount(s.value("gpus-per-task")), resourceCount(s.value("tres-per-task"), "gpu"))
	perSocket := gpuCount(s.value("gpus-per-socket")) * max(count(s.value("sockets-per-node")), 1)
	return min(max(gpuCount(s.value("gpus")), perNode*nodes, perTask*tasks, perSocket*nodes), maxCount)
}

func (s *Submission) sbatchMemory(r *Request, nodes int) {
	// An SBATCH_MEM_* variable yields to any other kind of memory option.
	if s.Has("mem") && s.Has("mem-per-cpu") {
		for _, name := range []string{"mem", "mem-per-cpu"} {
			if s.Options[name].Origin == Environment {
				delete(s.Options, name)
			}
		}
	}
	r.MemPerNode, _ = SlurmSize(s.value("mem"))
	r.MemPerCore, _ = SlurmSize(s.value("mem-per-cpu"))
	perGPU, _ := SlurmSize(s.value("mem-per-gpu"))
	switch {
	case r.MemPerNode > 0:
		r.Mem = times(r.MemPerNode, nodes)
	case r.MemPerCore > 0 && !s.wholeNodes():
		r.Mem = times(r.MemPerCore, max(r.Cores, 1))
	default:
		r.Mem = times(perGPU, r.GPUs)
	}
}

// times multiplies a size, giving unknown where the product is absurd.
func times(size job.Bytes, n int) job.Bytes {
	if n == 0 || size > (1<<62)/job.Bytes(n) {
		return 0
	}
	return size * job.Bytes(n)
}
