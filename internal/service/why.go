package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/advice/pending"
	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/store"
)

// whyOf takes a zero job for one that the scheduler has forgotten.
func (s Session) whyOf(id string, j job.Job, advice *pending.Advice, log []job.Alert) api.Why {
	why := api.Why{Job: id, Cluster: s.shownName(), State: j.State, Waiting: j.Waiting, Advice: advice, Decisions: s.decisionsOf(log)}
	if j.ID == "" {
		return why
	}
	if s.several {
		why.Cluster = cmp.Or(j.Cluster, why.Cluster)
	}
	state := j.State.Phrase()
	if j.State == job.Pending {
		state = "is pending" // The scheduler's reason follows, so use its term.
	}
	why.Summary = fmt.Sprintf("Job %s%s %s", j.ID, onCluster(why.Cluster), state)
	load, measured := j.WithoutDoubtfulUse().Load()
	if j.Waiting != "" {
		why.Summary += "; the scheduler says: " + strings.TrimSuffix(j.Waiting, ".")
	} else if measured {
		why.Summary += fmt.Sprintf(", with %.1f of %d %s busy on average", load, j.PhysicalCores(), j.CoresWord())
	}
	why.Summary += "."
	return why
}

// Why says why a job waits or failed, and what the monitor decided.
func (s Session) Why(ctx context.Context, id string) (api.Why, error) {
	id = arrayOfRange(id)
	s, attempts, err := s.locate(ctx, id)
	if err != nil {
		return s.whyFromLog(ctx, id, err)
	}
	j := attempts.current()
	logID := j.ID
	if attempts.hasParts() && j.Array() != "" || strings.Contains(j.ID, "_[") {
		logID = id
	}
	log, err := s.decisions(ctx, logID, j)
	var advice *pending.Advice
	if j.State == job.Pending {
		j, advice = s.waiting(ctx, id, j)
		if !s.maySee(j) && s.File == nil {
			return api.Why{}, ErrNotFound
		}
	}
	why := s.whyOf(id, j, advice, log)
	why.LogErr = s.StoreErr
	if advice != nil {
		why.Cause = string(advice.Cause)
	}
	if arrayID := attempts.arrayID(id); arrayID != "" {
		s.addArray(ctx, &why, arrayID, attempts)
	} else if !j.End.IsZero() || j.State.Ended() {
		s.addFailure(ctx, &why, j, attempts)
	}
	return why, err
}

// whyFromLog answers for a job that only the monitor's log still knows.
func (s Session) whyFromLog(ctx context.Context, id string, findErr error) (api.Why, error) {
	if !jobID().MatchString(id) || len(s.members) == 0 || len(s.candidates()) > 1 {
		return api.Why{}, findErr
	}
	log, err := store.ReadLog(ctx, s.Store, store.LogQuery{JobID: id})
	log = slices.DeleteFunc(log, func(a job.Alert) bool { return !s.maySee(a.Job) })
	if err != nil || len(log) == 0 {
		return api.Why{}, findErr
	}
	return s.whyOf(id, job.Job{}, nil, log), nil
}

// waiting returns a pending job as it is now, with advice. Where the scheduler tells no
// more, the job's own reason has to do.
func (s Session) waiting(ctx context.Context, id string, j job.Job) (job.Job, *pending.Advice) {
	if !s.isCommand {
		id = job.ShortID(id)
	}
	var w scheduler.Wait
	err := scheduler.ErrUnknownJob
	if s.Live != nil {
		w, err = s.Live.Wait(ctx, id)
	}
	if err != nil && j.Waiting == "" {
		return j, nil
	}
	if err != nil {
		w = scheduler.Wait{Dialect: s.Scheduler, Job: j, Target: j.ID}
	}
	advice := pending.Advise(w, s.Site().Additions.Policy, time.Now())
	for i, remedy := range advice.Remedies {
		if s.several && remedy.Command != "" {
			advice.Remedies[i].Command = job.CommandOn(s.current.Name, remedy.Command)
		}
	}
	return w.Job, &advice
}
