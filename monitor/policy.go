package monitor

import (
	"slices"
	"time"

	"jobcoach/internal/advice"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/store"
)

// policy is the thresholds in force for a job.
type policy struct {
	advice.Thresholds
	// A strike is idleCores or more unused, and a share used under idleBelow.
	idleCores int
	idleBelow float64
	// lately asks that a job also be idle since the last look at it.
	lately    bool
	strikeGap time.Duration
	warnFirst bool
	// needsProof lets silence allow a restart only of a script that is shown to be repeatable.
	needsProof bool
	// restartUntil is the age past which a restart loses too much work.
	restartUntil time.Duration
	digest       bool
	repeatAfter  time.Duration
	patterns
}

// patterns are thresholds that both policies share.
type patterns struct {
	// quietFor is how long a job that began well may be idle.
	quietFor      time.Duration
	nodeIdleAfter time.Duration
	// A time limit is too long when timeJobs in a row use under timeBelow of it.
	timeBelow float64
	timeJobs  int
	heldFor   time.Duration
	gpu       gpuLimits
}

var usual = patterns{quietFor: 30 * time.Minute, nodeIdleAfter: time.Hour, timeBelow: 0.2, timeJobs: 3, heldFor: day, gpu: usualGPULimits}

var policies = map[config.Policy]policy{
	config.Strict: {
		Thresholds: advice.Strict, idleCores: 3, idleBelow: 1,
		strikeGap: 10 * time.Minute, restartUntil: 2 * time.Hour, patterns: usual,
	},
	config.Standard: {
		Thresholds: advice.Standard, idleCores: 3, idleBelow: 0.5, lately: true,
		strikeGap: 30 * time.Minute, warnFirst: true, needsProof: true, restartUntil: 2 * time.Hour, patterns: usual,
		digest: true, repeatAfter: 7 * day,
	},
}

const day = 24 * time.Hour

func policyFor(c config.Monitor, j job.Job) policy {
	p, chosen := policies[c.Policy]
	if !chosen {
		p = policies[config.Standard]
	}
	p.apply(c.Overrides)
	if isInteractive(c, j) {
		p.apply(c.Interactive.Overrides)
	}
	p.apply(c.Queues[j.Queue])
	return p
}

func isInteractive(c config.Monitor, j job.Job) bool {
	return j.Interactive || slices.Contains(c.Interactive.Queues, j.Queue)
}

func (p *policy) apply(o config.Overrides) {
	if o.MinRuntime != nil {
		p.MinRuntime = job.Seconds(o.MinRuntime.Seconds())
	}
	override(&p.idleCores, o.IdleCores)
	override(&p.idleBelow, o.IdleBelow)
	override(&p.lately, o.IdleLately)
	override(&p.strikeGap, o.StrikeGap)
	override(&p.warnFirst, o.WarnFirst)
	override(&p.restartUntil, o.RestartUntil)
	override(&p.UnusedCores, o.UnusedCores)
	override(&p.CoresBelow, o.CoresBelow)
	override(&p.LostCoreHours, o.LostCoreHours)
	override(&p.OverCores, o.OverCores)
	override(&p.CoresAbove, o.CoresAbove)
	override(&p.UnusedMem, o.UnusedMem)
	override(&p.MemBelow, o.MemBelow)
	override(&p.digest, o.Digest)
	override(&p.repeatAfter, o.RepeatAfter)
	override(&p.quietFor, o.QuietFor)
	override(&p.nodeIdleAfter, o.NodeIdleAfter)
	override(&p.timeBelow, o.TimeBelow)
	override(&p.timeJobs, o.TimeJobs)
	override(&p.heldFor, o.HeldFor)
	override(&p.gpu.idleFromStart, o.GPUIdleAfter)
	override(&p.gpu.idleLater, o.GPUQuietFor)
	override(&p.gpu.cancel, o.GPUCancel)
	override(&p.gpu.grace, o.GPUGrace)
	override(&p.gpu.below, o.GPUBelow)
	override(&p.gpu.hours, o.GPUHours)
}

func override[T any](value, with *T) {
	if with != nil {
		*value = *with
	}
}

func (p policy) isIdle(j job.Job, load float64) bool {
	cores := j.CoresChosen()
	return cores-job.WholeCores(load) >= p.idleCores && load < p.idleBelow*float64(cores)
}

// shortestWindow is the least time over which recent use is counted.
func (p policy) shortestWindow() job.Seconds {
	return job.Seconds(max(min(2*time.Minute, p.strikeGap/2), time.Second).Seconds())
}

func (p policy) isOver(j job.Job, load float64) bool {
	return j.Cores > 0 && job.WholeCores(load)-j.Cores >= p.OverCores && load > p.CoresAbove*float64(j.Cores)
}

// isDue reports whether measuring a job could lead to anything. It starts early
// where a first sample is needed to tell recent use. A job too small to be idle
// can only overload its node, so it needs few looks.
func (p policy) isDue(j job.Job, w store.Watch, now time.Time) bool {
	const smallJobPause = 30 * time.Minute
	from := p.MinRuntime
	if p.lately {
		from -= from / 3
	}
	free := j.CPU.Known || j.Answer == job.Consent
	return j.Elapsed.Known && (j.Elapsed.Value >= from || j.Answer == job.Consent) &&
		(j.CoresChosen() > p.idleCores || j.GPUs > 0 || w.Overloads > 0 || free || now.Sub(w.Measured) >= smallJobPause)
}
