package monitor

import (
	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/monitor/internal/decide"
)

// IdleNow applies a pass's thresholds to one running job. It returns what the job leaves idle, or the reason why it cannot be judged.
func IdleNow(j *job.Job, site *config.Monitor) (job.Idleness, job.ReasonCode) {
	return decide.IdleNow(j, site)
}

// addLately gives the snapshot's jobs their present use. The first so many have a new sample.
func (p *pass) addLately(running []job.Job, measured int) {
	for i := range running {
		j := &running[i]
		watch := p.watch(j).Watch
		if i < measured {
			watch = decide.Assess(*j, p.policyFor(j), watch, p.now).Watch
		}
		j.Lately = watch.Lately()
	}
}
