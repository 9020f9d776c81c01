package advice

import (
	"jobcoach/internal/job"
	"jobcoach/internal/script"
)

// FewerNodes returns the nodes that a job would fit on, if it took under half of
// each node that it was spread over and its memory did not force that.
func FewerNodes(j job.Job) (int, bool) {
	nodes := len(j.Nodes)
	size := j.Hosts
	if nodes < 2 || size.Cores == 0 || j.GPUs > 0 || 2*j.Cores >= nodes*size.Cores {
		return 0, false
	}
	fewest := ceilDiv(max(j.Cores, 1), size.Cores)
	if size.Mem > 0 {
		fewest = max(fewest, int(j.Mem.In(size.Mem)))
	}
	return fewest, 2*fewest <= nodes
}

// IsChain reports whether a script is meant to run into its time limit and go on
// from a checkpoint. One that is nil is not known to be.
func IsChain(s *script.Script) bool {
	if s == nil {
		return false
	}
	sub := s.Submission
	return sub.Has("signal", "dependency") || sub.Array().AtOnce == 1 ||
		s.Mentions("checkpoint", "resume", "restart", "requeue", "dmtcp", " -cpi", "sbatch ", "qsub ")
}
