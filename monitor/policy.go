package monitor

import (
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
	// A time limit that is too long is mailed after timeJobs in a row.
	timeJobs int
	heldFor  time.Duration
	gpu      gpuLimits
}

var usual = patterns{quietFor: 30 * time.Minute, nodeIdleAfter: time.Hour, timeJobs: 3, heldFor: day, gpu: usualGPULimits}

var policies = map[config.Policy]policy{
	config.Strict: {
		idleCores: 3, idleBelow: 1,
		strikeGap: 10 * time.Minute, restartUntil: 2 * time.Hour, patterns: usual,
	},
	config.Standard: {
		idleCores: 3, idleBelow: 0.5, lately: true,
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
	p.Thresholds = advice.Policy{Monitor: &c}.For(&j)
	for o := range c.OverridesFor(&j) {
		p.apply(o)
	}
	return p
}

func (p *policy) apply(o *config.Overrides) {
	config.Override(&p.idleCores, o.IdleCores)
	config.Override(&p.idleBelow, o.IdleBelow)
	config.Override(&p.lately, o.IdleLately)
	config.Override(&p.strikeGap, o.StrikeGap)
	config.Override(&p.warnFirst, o.WarnFirst)
	config.Override(&p.restartUntil, o.RestartUntil)
	config.Override(&p.digest, o.Digest)
	config.Override(&p.repeatAfter, o.RepeatAfter)
	config.Override(&p.quietFor, o.QuietFor)
	config.Override(&p.nodeIdleAfter, o.NodeIdleAfter)
	config.Override(&p.timeJobs, o.TimeJobs)
	config.Override(&p.heldFor, o.HeldFor)
	config.Override(&p.gpu.idleFromStart, o.GPUIdleAfter)
	config.Override(&p.gpu.idleLater, o.GPUQuietFor)
	config.Override(&p.gpu.cancel, o.GPUCancel)
	config.Override(&p.gpu.grace, o.GPUGrace)
	config.Override(&p.gpu.hours, o.GPUHours)
}

func (p policy) isIdle(j job.Job, load float64) bool {
	cores := j.CoresChosen()
	return cores-job.WholeCores(load) >= p.idleCores && load < p.idleBelow*float64(cores)
}

// shortestWindow is the least time over which recent use is counted.
func (p policy) shortestWindow() job.Seconds {
	return job.Seconds(max(min(2*time.Minute, p.strikeGap/2), time.Second).Seconds())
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
