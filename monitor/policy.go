package monitor

import (
	"slices"
	"time"

	"jobcoach/internal/advice"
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

var policies = map[policyName]policy{
	strict: {
		Thresholds: advice.Strict, idleCores: 3, idleBelow: 1,
		strikeGap: 10 * time.Minute, restartUntil: 2 * time.Hour, patterns: usual,
	},
	standard: {
		Thresholds: advice.Standard, idleCores: 3, idleBelow: 0.5, lately: true,
		strikeGap: 30 * time.Minute, warnFirst: true, needsProof: true, restartUntil: 2 * time.Hour, patterns: usual,
		digest: true, repeatAfter: 7 * day,
	},
}

const day = 24 * time.Hour

// overrides replace a policy's own values where they are set.
type overrides struct {
	MinRuntime    *time.Duration `yaml:"min_runtime"`
	IdleCores     *int           `yaml:"idle_cores" min:"1"`
	IdleBelow     *float64       `yaml:"idle_below" max:"1"`
	IdleLately    *bool          `yaml:"idle_lately"`
	StrikeGap     *time.Duration `yaml:"strike_gap"`
	WarnFirst     *bool          `yaml:"warn_first"`
	RestartUntil  *time.Duration `yaml:"restart_until"`
	UnusedCores   *int           `yaml:"unused_cores" min:"1"`
	CoresBelow    *float64       `yaml:"cores_below" max:"1"`
	LostCoreHours *float64       `yaml:"lost_core_hours"`
	OverCores     *int           `yaml:"over_cores" min:"1"`
	CoresAbove    *float64       `yaml:"cores_above" min:"1"`
	UnusedMem     *job.Bytes     `yaml:"unused_mem"`
	MemBelow      *float64       `yaml:"mem_below" max:"1"`
	Digest        *bool          `yaml:"digest"`
	RepeatAfter   *time.Duration `yaml:"repeat_after"`
	QuietFor      *time.Duration `yaml:"quiet_for"`
	NodeIdleAfter *time.Duration `yaml:"node_idle_after"`
	TimeBelow     *float64       `yaml:"time_below" max:"1"`
	TimeJobs      *int           `yaml:"time_jobs" min:"1"`
	HeldFor       *time.Duration `yaml:"held_for"`
	GPUIdleAfter  *time.Duration `yaml:"gpu_idle_after"`
	GPUQuietFor   *time.Duration `yaml:"gpu_quiet_for"`
	GPUCancel     *bool          `yaml:"gpu_cancel"`
	GPUGrace      *time.Duration `yaml:"gpu_grace"`
	GPUBelow      *float64       `yaml:"gpu_below" max:"1"`
	GPUHours      *float64       `yaml:"gpu_hours"`
}

func (c Config) policyFor(j job.Job) policy {
	p, chosen := policies[c.Policy]
	if !chosen {
		p = policies[standard]
	}
	c.Overrides.applyTo(&p)
	if c.isInteractive(j) {
		c.Interactive.Overrides.applyTo(&p)
	}
	c.Queues[j.Queue].applyTo(&p)
	return p
}

// Thresholds returns those that hold for a job.
func (c Config) Thresholds(j *job.Job) advice.Thresholds { return c.policyFor(*j).Thresholds }

func (c Config) isInteractive(j job.Job) bool {
	return j.Interactive || slices.Contains(c.Interactive.Queues, j.Queue)
}

func (o overrides) applyTo(p *policy) {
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
	override(&p.TimeBelow, o.TimeBelow)
	override(&p.timeJobs, o.TimeJobs)
	override(&p.heldFor, o.HeldFor)
	override(&p.gpu.idleFromStart, o.GPUIdleAfter)
	override(&p.gpu.idleLater, o.GPUQuietFor)
	override(&p.gpu.cancel, o.GPUCancel)
	override(&p.gpu.grace, o.GPUGrace)
	override(&p.GPUBelow, o.GPUBelow)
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
