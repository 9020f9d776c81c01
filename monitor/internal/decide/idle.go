package decide

import (
	"jobcoach/internal/config"
	"jobcoach/internal/job"
)

// Lately returns what the samples so far say of a job's present use.
func (w Watch) Lately() job.Lately {
	if quiet := w.Elapsed - w.QuietFrom; w.QuietFrom > 0 && quiet > 0 {
		return job.Lately{Quiet: quiet, Load: float64((w.CPU - w.QuietCPU) / quiet)}
	}
	return job.Lately{Busy: w.FirstStrike.IsZero() && !w.Busy.IsZero()}
}

// IdleNow returns what a running job leaves idle, or else the reason why it cannot be judged.
func IdleNow(j *job.Job, site *config.Monitor) (job.Idleness, job.ReasonCode) {
	p := PolicyFor(site, j)
	switch {
	case site.Exempt.Cover(*j):
		return job.Idleness{}, job.ReasonExempt
	case j.Elapsed.Known && j.Elapsed.Value < p.MinRuntime:
		return job.Idleness{}, job.ReasonTooYoung
	}
	found := idleGPUs(j, p)
	load, isMeasured := j.Load()
	if !isMeasured || j.CPUDoubt() != "" {
		if found.GPUs == 0 {
			return found, job.ReasonUnmeasured
		}
		return found, ""
	}
	load = max(load, j.Lately.Load)
	if j.Profile != nil {
		load = max(load, j.Profile.Peak, j.Profile.Recent)
	}
	var since job.Seconds
	if !p.IsIdle(j, load) && j.Lately.Quiet >= max(seconds(p.quietFor), 1) {
		load, since = j.Lately.Load, j.Lately.Quiet
	}
	// Each GPU keeps a core to drive it.
	needed := max(load, float64(min(j.GPUs, j.Cores)))
	a := Assessment{Job: *j, Policy: p}
	switch {
	case !p.IsIdle(j, needed) || j.Lately.Busy:
	case !a.nodesContradict(load):
		found.Cores, found.CoresUsed, found.CoresFor = j.CoresChosen()-j.CoresFor(needed), load, since
	case found.GPUs == 0:
		return found, job.ReasonNodesBusy
	}
	return found, ""
}

// idleGPUs counts all of them where the monitor would warn, and else those that the job has never touched.
func idleGPUs(j *job.Job, p Policy) job.Idleness {
	if idleFor := gpusIdleTooLong(j, &p); idleFor > 0 {
		return job.Idleness{GPUs: j.GPUs, GPUsFor: seconds(idleFor)}
	}
	untouched := j.UntouchedGPUs()
	if untouched == 0 || untouched == len(j.GPUDevices) || j.Elapsed.Value < seconds(p.gpuIdleAfter) {
		return job.Idleness{}
	}
	return job.Idleness{GPUs: untouched, GPUsFor: j.Elapsed.Value}
}
