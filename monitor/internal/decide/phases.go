package decide

import "jobcoach/internal/job"

// phaseFindings are what a running job's average hides. None of them ever stops it.
func phaseFindings(a *Assessment) (findings []Finding) {
	const minOverloads = 2
	j, w := &a.Job, &a.Watch
	if w.Overloads >= minOverloads {
		more := job.Advice{Kind: job.CPUOver, SuggestedCores: job.WholeCores(a.recent), RecentLoad: a.recent, PeakLoad: w.PeakLoad}
		findings = append(findings, Finding{Advice: more, NeedsRecommendation: true})
	}
	if stalled, ok := stallAdvice(a); ok {
		findings = append(findings, Finding{Advice: stalled})
	}
	if used, ok := nodesInUse(j); ok && j.Elapsed.Value.Duration() >= a.Policy.nodeIdleAfter {
		findings = append(findings, Finding{Advice: job.Advice{Kind: job.NodeIdle, SuggestedNodes: used}})
	}
	return findings
}

// stallAdvice is for a job that began well. One that was idle all along gets strikes.
func stallAdvice(a *Assessment) (job.Advice, bool) {
	j, w := &a.Job, &a.Watch
	quiet := j.Elapsed.Value - w.QuietFrom
	if w.QuietFrom <= 0 || quiet <= 0 || quiet.Duration() < a.Policy.quietFor {
		return job.Advice{}, false
	}
	before := float64(w.QuietCPU / w.QuietFrom)
	load := float64((j.CPU.Value - w.QuietCPU) / quiet)
	stalled := job.Advice{Kind: job.CPUUnder, SuggestedCores: j.CoresFor(load), Lately: quiet, RecentLoad: load, PeakLoad: w.PeakLoad}
	return stalled, !a.Policy.IsIdle(j, before) && !a.nodesContradict(load)
}

// nodesInUse is ok if some of a job's nodes do nothing. The nodes' own load
// decides; without it, ranks that went uncounted look the same, and the mail says so.
func nodesInUse(j *job.Job) (int, bool) {
	if len(j.Nodes) < 2 || meanLoad(j) < 1 {
		return 0, false
	}
	if j.Hosts.Load.Known {
		return max(len(j.Nodes)-len(j.Hosts.Idle), 1), len(j.Hosts.Idle) > 0
	}
	return 1, j.FirstNodeOnly
}

// chainAdvice is for a finished job that needed its cores, but only for a part of its run.
func chainAdvice(j *job.Job, p Policy) job.Advice {
	const minNarrow, minCoreHours = 3600, 20
	if j.Profile == nil || j.State != job.Completed {
		return job.Advice{}
	}
	narrow := j.Profile.Narrow
	idleCores := 0.75 * float64(min(job.WholeCores(j.Profile.Peak), j.Cores))
	lostCoreHours := idleCores * float64(narrow) / 3600
	if narrow < max(minNarrow, j.Elapsed.Value/4) || idleCores < float64(p.idleCores) || lostCoreHours < minCoreHours {
		return job.Advice{}
	}
	return job.Advice{Kind: job.Phases, Lately: narrow}
}
