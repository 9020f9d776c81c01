package service

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/profile"
	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/monitor"
)

const (
	// passLasts is how long the figures of the monitor's last pass count as those of now.
	passLasts = 2 * time.Hour
	// secondSampleAfter is the wait by which a command tells a job that was idle from one that still is.
	secondSampleAfter = 3 * time.Second
	maxSecondSamples  = 200
)

// Idle returns the running jobs that the policy's thresholds find idle.
func (s Session) Idle(ctx context.Context, q api.IdleQuery) (api.IdleJobs, error) {
	user, err := s.subject(q.User)
	if q.All {
		err = s.requireAdmin()
	}
	if err != nil {
		return api.IdleJobs{}, err
	}
	if q.All || q.User == "" && (s.File != nil || s.isAdmin()) {
		user = ""
	}
	if s, err = s.resolve(ctx); err != nil {
		return api.IdleJobs{}, err
	}
	running, err := s.runningNow(ctx, user)
	if err != nil {
		return api.IdleJobs{}, err
	}
	list := api.IdleJobs{Jobs: []api.IdleJob{}, User: user, Running: len(running)}
	for _, j := range running {
		idle, reason := s.idleNow(&j)
		switch {
		case reason == job.ReasonExempt:
			list.Exempt++
		case reason == job.ReasonTooYoung:
			list.TooYoung++
		case reason == job.ReasonNodesBusy:
			list.NodesBusy = append(list.NodesBusy, j.ID)
		case reason != "":
			list.Unmeasured++
		case j.GPUs > 0 && !j.GPUsUsed.Known && idle.GPUs == 0:
			list.GPUsUnmeasured++
		}
		if idle != (job.Idleness{}) {
			list.Jobs = append(list.Jobs, api.IdleJob{Entry: s.entryOf(j), Idle: idle})
		}
	}
	list.Jobs = sortedByIdle(list.Jobs)
	return list, nil
}

func (s Session) idleNow(j *job.Job) (job.Idleness, job.ReasonCode) {
	return monitor.IdleNow(s.Thresholds().WithThreads(j), &s.Monitor)
}

func sortedByIdle(jobs []api.IdleJob) []api.IdleJob {
	jobs = api.Merge(nil, jobs, func(j *api.IdleJob) *job.Job { return &j.Job })
	slices.SortStableFunc(jobs, func(a, b api.IdleJob) int {
		return cmp.Compare(advice.InCores(b.Idle.Cores, b.Idle.GPUs), advice.InCores(a.Idle.Cores, a.Idle.GPUs))
	})
	return append([]api.IdleJob{}, jobs...)
}

func (s Session) runningNow(ctx context.Context, user string) (jobs []job.Job, err error) {
	if s.File == nil {
		return gather(ctx, s, func(s Session) ([]job.Job, error) { return s.runningNowHere(ctx, user) })
	}
	err = s.listFile(user, func(e profile.Entry) error {
		if e.State == job.Running {
			jobs = append(jobs, e.Job)
		}
		return nil
	})
	return jobs, err
}

// runningNowHere takes the monitor's last pass. A command also asks the scheduler, since there may be no monitor.
func (s Session) runningNowHere(ctx context.Context, user string) ([]job.Job, error) {
	stored, err := s.running(ctx, user)
	if err != nil {
		return nil, err
	}
	for i, j := range stored {
		if time.Since(j.Start)-j.Elapsed.Value.Duration() > passLasts {
			stored[i] = withoutPresentUse(j)
		}
	}
	if s.Local == nil || s.Live == nil {
		return stored, nil
	}
	listing, err := s.ask(ctx, scheduler.Query{User: s.schedulerUser(user), Since: time.Now()})
	isHidden := user != s.caller.User && s.hidesOthers(ctx)
	if s.StoreErr == nil && (err != nil || isHidden) {
		s.warn(s.unlessAbsent(err))
		return stored, nil
	}
	if err != nil {
		return nil, schedulerError(err)
	}
	if isHidden {
		s.note("Other users' jobs are missing: " + othersAreHidden + ".")
	}
	s.warn(errors.Join(listing.Problems...))
	running := slices.DeleteFunc(listing.Jobs, func(j job.Job) bool { return j.State != job.Running })
	sampled := map[string]job.Job{}
	for _, j := range stored {
		sampled[j.Attempt()] = j
	}
	for i, j := range running {
		if before := sampled[j.Attempt()]; before.CPU.Known {
			running[i] = before
		}
	}
	s.addSecondSample(ctx, running)
	return running, nil
}

func withoutPresentUse(j job.Job) job.Job {
	j.CPU, j.GPUsUsed = job.Maybe[job.Seconds]{}, job.Maybe[float64]{}
	j.Profile, j.GPUDevices = nil, nil
	j.GPUActivity, j.Lately = job.GPUActivity{}, job.Lately{}
	return j
}

// addSecondSample measures again the jobs that only their mean shows to be idle: one may just have left its serial phase.
func (s Session) addSecondSample(ctx context.Context, running []job.Job) {
	first := map[string]*job.Job{}
	var ids []string
	for i := range running {
		j := &running[i]
		idle, _ := s.idleNow(j)
		hasOnlyMean := j.Lately == job.Lately{} && j.Profile == nil
		if idle.Cores > 0 && hasOnlyMean && len(ids) < maxSecondSamples {
			first[j.Attempt()] = j
			ids = append(ids, j.ID)
		}
	}
	if len(ids) == 0 {
		return
	}
	select {
	case <-ctx.Done():
		return
	case <-time.After(secondSampleAfter):
	}
	listing, err := s.ask(ctx, scheduler.Query{IDs: ids})
	s.warn(err)
	for _, again := range listing.Jobs {
		j := first[again.Attempt()]
		if j != nil && again.CPU.Known && again.Elapsed.Value > j.Elapsed.Value {
			j.Lately.Load = max(float64((again.CPU.Value-j.CPU.Value)/(again.Elapsed.Value-j.Elapsed.Value)), 0)
		}
	}
}
