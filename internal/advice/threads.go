package advice

import "jobcoach/internal/job"

// WithThreads adds the threads of a core to a job whose record lacks them, as a saved
// history's does, if all the nodes of its queue have the same number.
func (p Policy) WithThreads(j *job.Job) *job.Job {
	if p.Site == nil || j.ThreadsPerCore > 0 || p.isElsewhere(j.Cluster) {
		return j
	}
	kinds := p.Site.Limits.Queues[j.Queue].Nodes
	if len(kinds) == 0 || kinds[0].ThreadsPerCore <= 1 {
		return j
	}
	for _, kind := range kinds {
		if kind.ThreadsPerCore != kinds[0].ThreadsPerCore {
			return j
		}
	}
	withThreads := *j
	withThreads.ThreadsPerCore = kinds[0].ThreadsPerCore
	return &withThreads
}
