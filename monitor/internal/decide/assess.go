package decide

import (
	"cmp"
	"slices"
	"time"

	"jobcoach/internal/advice"
	"jobcoach/internal/job"
)

// Watch is what earlier samples of a running attempt have shown.
type Watch struct {
	// Measured is when the scheduler was last asked for the use, with or without success.
	Measured time.Time
	// Elapsed and CPU are the last sample, from which recent use is counted.
	Elapsed, CPU job.Seconds
	PeakLoad     float64
	// FirstStrike starts the present row of strikes; Busy ended the last one.
	FirstStrike, Busy time.Time
	// QuietFrom and QuietCPU are the sample since which the job has been idle.
	QuietFrom, QuietCPU job.Seconds
	// Overloads counts the samples in a row that found it over its cores.
	Overloads int
}

type verdict int

const (
	// unjudged is a job that is too young, or whose use is unknown.
	unjudged verdict = iota
	busy
	idle
)

// Assessment is a running job with its latest sample counted in.
type Assessment struct {
	Job    job.Job
	Policy Policy
	Watch  Watch
	// Load is the cores that the job needs, as far as the samples can tell.
	Load float64
	// recent is what it has used since the last sample.
	recent  float64
	verdict verdict
}

// ShouldMeasure reports whether measuring a job could lead to anything. It starts early
// where a first sample is needed to tell recent use. A job too small to be idle
// can only overload its node, so it needs few samples.
func ShouldMeasure(j *job.Job, p Policy, w Watch, now time.Time) bool {
	const smallJobInterval = 30 * time.Minute
	minAge := p.MinRuntime
	if p.idleLately {
		minAge -= minAge / 3
	}
	hasConsent := j.Answer == job.Consent
	if !j.Elapsed.Known || j.Elapsed.Value < minAge && !hasConsent || p.site.Exempt.Cover(*j) {
		return false
	}
	mayRaiseAlert := j.PhysicalCores() > p.idleCores || j.GPUs > 0 || w.Overloads > 0
	isFree := j.CPU.Known
	return mayRaiseAlert || isFree || hasConsent || now.Sub(w.Measured) >= smallJobInterval
}

// Assess adds a sample to what is known of a job, and counts its strikes.
func Assess(j job.Job, p Policy, w Watch, now time.Time) Assessment {
	a := Assessment{Job: j, Policy: p, Watch: w}
	a.Watch.Measured = now
	mean, isMeasured := j.Load()
	if !isMeasured || isUnusable(&j) {
		a.Watch.FirstStrike = time.Time{}
		a.Watch.QuietFrom = 0
		a.Watch.Overloads = 0 // they must come in a row
		return a
	}
	window := j.Elapsed.Value - w.Elapsed
	// A counter that falls has lost a process, and says nothing of recent use.
	recentKnown := w.Elapsed > 0 && window >= p.minWindow() && j.CPU.Value >= w.CPU
	a.recent = mean
	if recentKnown {
		a.recent = float64((j.CPU.Value - w.CPU) / window)
		a.Watch.PeakLoad = max(w.PeakLoad, a.recent)
	}
	if j.Profile != nil && p.IsOverloaded(&j, j.Profile.Recent) {
		a.recent = max(a.recent, j.Profile.Recent) // a confined job cannot use all that it wants
	}
	if w.Elapsed == 0 || window >= p.minWindow() || window < 0 {
		a.Watch.Elapsed, a.Watch.CPU = j.Elapsed.Value, j.CPU.Value
		a.trackPhase(w, recentKnown)
	}
	a.Load = mean
	if p.idleLately || j.Answer == job.Consent {
		a.Load = max(mean, a.recent)
	}
	if j.Profile != nil {
		a.Load = max(a.Load, j.Profile.Peak, j.Profile.Recent)
	}
	if j.Elapsed.Value < p.MinRuntime || p.idleLately && !recentKnown {
		return a
	}
	if !p.IsIdle(&j, a.Load) {
		a.verdict = busy
		a.Watch.FirstStrike = time.Time{}
		a.Watch.Busy = now
		return a
	}
	a.verdict = idle
	if w.FirstStrike.IsZero() {
		a.Watch.FirstStrike = now
	}
	return a
}

// isUnusable is true of a doubt that the nodes' load and the script cannot settle.
func isUnusable(j *job.Job) bool {
	doubt := j.CPUDoubt()
	return doubt != "" && doubt != job.DoubtFirstNodeOnly
}

// trackPhase keeps count of how long the job has been quiet, or over its cores.
func (a *Assessment) trackPhase(before Watch, recentKnown bool) {
	const quietBelow = 0.5
	isQuiet := recentKnown && a.Policy.IsIdle(&a.Job, a.recent) && a.recent < quietBelow*float64(a.Job.PhysicalCores())
	switch {
	case !isQuiet:
		a.Watch.QuietFrom = 0
	case before.QuietFrom == 0:
		a.Watch.QuietFrom, a.Watch.QuietCPU = before.Elapsed, before.CPU
	}
	a.Watch.Overloads++
	if !a.Policy.IsOverloaded(&a.Job, a.recent) {
		a.Watch.Overloads = 0
	}
}

// IdleAlert proposes the cores that the job was seen to need.
func (a *Assessment) IdleAlert(now time.Time) job.Alert {
	fewer := job.Advice{Kind: advice.KindForLoad(a.Load), SuggestedCores: a.Job.CoresFor(a.Load), PeakLoad: a.Watch.PeakLoad}
	return job.Alert{Advice: fewer, At: now, Job: a.Job}
}

// JudgedLoad returns the load for which an alert's cores were chosen. It may be above the job's mean.
func JudgedLoad(a job.Alert) float64 {
	if mean := meanLoad(&a.Job); a.Job.CoresFor(mean) == a.SuggestedCores {
		return mean
	}
	return float64(job.CeilDiv(a.SuggestedCores, a.Job.UnitsPerCore()))
}

// nodesContradict reports whether the load on the job's nodes would make it busy.
func (a *Assessment) nodesContradict(load float64) bool {
	nodes := a.Job.Hosts.Load
	if a.Policy.site.IgnoreNodeLoad || !nodes.Known {
		return false
	}
	return nodes.Value-load >= float64(a.Policy.idleCores) && !a.Policy.IsIdle(&a.Job, nodes.Value)
}

// SortByGain puts first the jobs that would free most cores, since stops are rationed.
func SortByGain(all []*Assessment) {
	gain := func(a *Assessment) float64 { return float64(a.Job.Cores) - a.Job.CoresTaken(a.Load) }
	slices.SortStableFunc(all, func(a, b *Assessment) int { return cmp.Compare(gain(b), gain(a)) })
}

// IdleRatio counts the jobs that look idle among those that could be judged.
type IdleRatio struct{ Idle, Judged int }

// CountIdle returns the ratio of a pass.
func CountIdle(all []*Assessment) (r IdleRatio) {
	for _, a := range all {
		if a.verdict != unjudged {
			r.Judged++
		}
		if a.verdict == idle {
			r.Idle++
		}
	}
	return r
}

// IsImplausible reports whether the measuring is more likely at fault than the jobs are.
func (r IdleRatio) IsImplausible() bool {
	const minJudged = 20
	return r.Judged >= minJudged && r.Idle*2 > r.Judged
}
