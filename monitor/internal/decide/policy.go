package decide

import (
	"time"

	"jobcoach/internal/advice"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
)

const day = 24 * time.Hour

// Policy is the thresholds in force for one job, and the site's settings.
type Policy struct {
	advice.Thresholds
	site *config.Monitor
	// A strike is idleCores or more unused, and a share used under idleBelow.
	idleCores int
	idleBelow float64
	// idleLately asks that a job also be idle since its last sample.
	idleLately bool
	strikeGap  time.Duration
	warnFirst  bool
	// needsProof lets silence allow a restart only of a script that is shown to be repeatable.
	needsProof bool
	// restartUntil is the age past which a restart loses too much work.
	restartUntil time.Duration
	digest       bool
	// RepeatAfter is the least time between two mails with the same kind of advice.
	RepeatAfter time.Duration
	sharedLimits
}

// sharedLimits have the same defaults under both policies.
type sharedLimits struct {
	// quietFor is how long a job that began well may be idle.
	quietFor      time.Duration
	nodeIdleAfter time.Duration
	// A time limit that is too long is mailed after timeJobs in a row.
	timeJobs int
	heldFor  time.Duration
	// gpuIdleAfter is for a job that has never used a GPU, and gpuQuietFor for others.
	gpuIdleAfter, gpuQuietFor time.Duration
	gpuCancel                 bool
	gpuGrace                  time.Duration
	// A user's finished jobs with low use are mailed once they add up to gpuHours.
	gpuHours float64
	// resizeWaiting lets enforce lower the cores of jobs that have not started.
	resizeWaiting bool
}

var (
	defaultLimits = sharedLimits{
		quietFor: 30 * time.Minute, nodeIdleAfter: time.Hour, timeJobs: 3, heldFor: day,
		gpuIdleAfter: time.Hour, gpuQuietFor: 4 * time.Hour, gpuGrace: time.Hour, gpuHours: 50,
		resizeWaiting: true,
	}
	strict = Policy{
		idleCores: 3, idleBelow: 1,
		strikeGap: 10 * time.Minute, restartUntil: 2 * time.Hour, sharedLimits: defaultLimits,
	}
	standard = Policy{
		idleCores: 3, idleBelow: 0.5, idleLately: true,
		strikeGap: 30 * time.Minute, warnFirst: true, needsProof: true, restartUntil: 2 * time.Hour,
		digest: true, RepeatAfter: 7 * day, sharedLimits: defaultLimits,
	}
)

// PolicyFor applies the site's overrides for a job.
func PolicyFor(site *config.Monitor, j *job.Job) Policy {
	p := standard
	if site.Policy == config.Strict {
		p = strict
	}
	p.site = site
	p.Thresholds = advice.Policy{Monitor: site}.For(j)
	for o := range site.OverridesFor(j) {
		p.apply(o)
	}
	return p
}

func (p *Policy) apply(o *config.Overrides) {
	config.Override(&p.idleCores, o.IdleCores)
	config.Override(&p.idleBelow, o.IdleBelow)
	config.Override(&p.idleLately, o.IdleLately)
	config.Override(&p.strikeGap, o.StrikeGap)
	config.Override(&p.warnFirst, o.WarnFirst)
	config.Override(&p.restartUntil, o.RestartUntil)
	config.Override(&p.digest, o.Digest)
	config.Override(&p.RepeatAfter, o.RepeatAfter)
	config.Override(&p.quietFor, o.QuietFor)
	config.Override(&p.nodeIdleAfter, o.NodeIdleAfter)
	config.Override(&p.timeJobs, o.TimeJobs)
	config.Override(&p.heldFor, o.HeldFor)
	config.Override(&p.gpuIdleAfter, o.GPUIdleAfter)
	config.Override(&p.gpuQuietFor, o.GPUQuietFor)
	config.Override(&p.gpuCancel, o.GPUCancel)
	config.Override(&p.gpuGrace, o.GPUGrace)
	config.Override(&p.gpuHours, o.GPUHours)
	config.Override(&p.resizeWaiting, o.ResizeWaiting)
}

// IsIdle reports whether a load would earn the job a strike.
func (p Policy) IsIdle(j *job.Job, load float64) bool {
	return j.SpareCores(load) >= p.idleCores && load < p.idleBelow*float64(j.PhysicalCores())
}

// minWindow is the least time over which recent use is counted.
func (p Policy) minWindow() job.Seconds {
	return seconds(max(min(2*time.Minute, p.strikeGap/2), time.Second))
}

// hasElapsed reports whether a gap has passed. Even a gap of zero takes a later pass.
func hasElapsed(gap time.Duration, since, now time.Time) bool {
	return now.After(since) && now.Sub(since) >= gap
}

func seconds(d time.Duration) job.Seconds { return job.Seconds(d.Seconds()) }
