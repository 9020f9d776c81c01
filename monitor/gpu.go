package monitor

import (
	"context"
	"fmt"
	"math"
	"time"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/store"
)

// gpuLimits say when idle GPUs are warned of, and how long after that they may
// be cancelled.
type gpuLimits struct {
	// idleFromStart is for a job that has never used a GPU, and idleLater for others.
	idleFromStart, idleLater, grace time.Duration
	cancel                          bool
	// A user's finished jobs with low use are mailed once they add up to hours.
	hours float64
}

var usualGPULimits = gpuLimits{idleFromStart: time.Hour, idleLater: 4 * time.Hour, grace: time.Hour, hours: 50}

// judgeGPUs warns of GPUs that every sample has found idle, and cancels the job
// only where a site has chosen that.
func (p *pass) judgeGPUs(ctx context.Context, s sighting, halted bool) {
	j, limits := s.job, s.policy.gpu
	if j.GPUs == 0 || j.Profile == nil {
		return
	}
	after := limits.idleFromStart
	idle := j.Profile.GPUIdle.Duration()
	if j.Profile.GPUWorked {
		after = limits.idleLater
	}
	const shortSession = 8 * 3600
	if idle == 0 || idle < after || p.Config.IsInteractive(&j) && j.GPUs == 1 && j.TimeLimit > 0 && j.TimeLimit <= shortSession {
		return
	}
	a := job.Alert{Advice: job.Advice{Kind: job.GPUIdle, Lately: j.Profile.GPUIdle}, At: p.now, Job: j}
	keptKey, _ := p.subjectKey("kept", j)
	if !limits.cancel || halted || p.Config.Mode == config.Notify || p.Config.RequireConsent || p.has(keptKey) || mayBeKept(j) {
		p.tell(ctx, a)
		return
	}
	p.escalateGPUs(a, after, limits.grace, idle)
}

// mayBeKept allows for PBS, whose ids name a server. There a kept job shows only
// as not rerunnable, and an array's task cannot be marked at all.
func mayBeKept(j job.Job) bool {
	return j.ID != job.ShortID(j.ID) && (j.NoRerun || j.Array() != "")
}

// escalateGPUs warns, reminds near the deadline, and then cancels. Any work on a
// GPU since the first warning starts it all afresh.
func (p *pass) escalateGPUs(a job.Alert, after, grace, idle time.Duration) {
	key, _ := p.subjectKey("gpu-warned", a.Job)
	warned, wasWarned := p.mark(key)
	reminder := fmt.Sprint(key, "/reminder/", warned.At.Unix())
	warn := func(key string, grace time.Duration) {
		a.Action = job.Warn
		a.Grace = job.Seconds(grace.Seconds())
		p.postWarning(key, a)
	}
	switch left := p.timeLeft(key); {
	case !wasWarned || p.now.Sub(warned.At) > idle && a.Job.Array() == "":
		warn(key, grace)
	case left > 0 && left <= grace/4 && !p.has(reminder):
		warn(reminder, left)
	case left > 0 || p.has(reminder) && p.timeLeft(reminder) > 0 || len(p.stops) >= mostStopsPerPass:
	case idle < after+grace: // a task that came after its array's warning
	case p.firstTime(fmt.Sprint(reminder, "/cancelled/", a.Job.Attempt()), rememberTold):
		p.stops = append(p.stops, store.Restart{Alert: a, Step: cancelling})
	}
}

// gpusAreStillIdle is the last look before a cancel, and before each new try.
func (p *pass) gpusAreStillIdle(ctx context.Context, a job.Alert, now job.Job) bool {
	fresh := []job.Job{now}
	p.addProfiles(ctx, fresh)
	return p.Config.Mode == config.Enforce && now.Answer != job.Keep && !mayBeKept(now) && fresh[0].Profile != nil && fresh[0].Profile.GPUIdle >= a.Lately-1
}

// timeLeft counts to the deadline in a warning, which only its delivery sets.
func (p *pass) timeLeft(key string) time.Duration {
	warned, _ := p.mark(key)
	delivered, wasDelivered := p.mark(receiptKey(key, warned.At))
	if !wasDelivered {
		return math.MaxInt64
	}
	return delivered.At.Add(job.Seconds(warned.Value).Duration()).Sub(p.now)
}

// reachesGPUFloor adds up a user's week, since one small job is not worth a mail.
func (p *pass) reachesGPUFloor(j job.Job, by policy) bool {
	key := p.key("gpu-hours", j.User)
	week, begun := p.mark(key)
	if !begun {
		week = store.Mark{At: p.now, Expires: p.now.Add(7 * day)}
	}
	week.Value += float64(j.GPUs) * float64(j.Elapsed.Value) / 3600
	p.putMark(key, week)
	return week.Value >= by.gpu.hours
}
