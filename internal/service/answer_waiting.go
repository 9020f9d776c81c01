package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/advice"
	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/service/waiting"
	"jobcoach/store"
)

// answerWaiting resizes or keeps what waits under an id, here and now.
func (s Session) answerWaiting(ctx context.Context, id string, answer job.Answer, listed found) (all []api.WaitingAnswer, _ error) {
	live, canChange := s.Live.(scheduler.WaitingChanger)
	if !canChange {
		return nil, invalid("job %s has not started, and this scheduler cannot change it", id)
	}
	if !s.isCommand {
		id = job.ShortID(id)
	}
	parts, err := live.WaitingUnder(ctx, id)
	if errors.Is(err, scheduler.ErrUnknownJob) {
		return nil, nil
	} else if err != nil {
		return nil, schedulerError(err)
	}
	var refusals []string
	for _, part := range slices.DeleteFunc(parts, func(part scheduler.Waiting) bool { return !s.maySee(part.Job) }) {
		jobs := []job.Job{part.Job}
		s.current.naming.Apply(jobs)
		part.Job = jobs[0]
		o, err := s.answerPart(ctx, live, part, answer, listed)
		subject := o.Subject(o.Job.ID) + onCluster(s.shownName())
		switch {
		case errors.Is(err, scheduler.ErrStarted):
			return all, invalid("%s started before the change could be made, and nothing was changed", subject)
		case err != nil:
			return all, schedulerError(fmt.Errorf("changing %s, which is %s's: %w", subject, part.Job.User, err))
		case o.IsRefused:
			refusals = append(refusals, fmt.Sprintf("nothing was changed for %s. %s", subject, strings.Join(o.Notes, " ")))
			continue
		case o.HasChange():
			s.journal(ctx, o)
		}
		all = append(all, api.WaitingAnswer{Job: o.Job.ID, Resizing: o.Resizing, IsUndoable: s.Scheduler == directive.Slurm || s.Local == nil})
	}
	if len(refusals) > 0 && len(all) == 0 {
		return nil, invalid("%s", strings.TrimSuffix(strings.Join(refusals, "\n"), "."))
	}
	for _, refusal := range refusals {
		all[0].Notes = append(all[0].Notes, "However, "+refusal)
	}
	return all, nil
}

func (s Session) answerPart(ctx context.Context, live scheduler.WaitingChanger, part scheduler.Waiting, answer job.Answer, listed found) (waiting.Outcome, error) {
	if answer == job.Keep {
		c, err := store.WaitingChanges.Get(ctx, s.Store, store.WaitingKey(&part.Job))
		s.warn(err)
		return waiting.Keep(ctx, live, waiting.WithOriginal(part, c), s.User())
	}
	return waiting.Resize(ctx, live, part, func(j job.Job, own job.Detail) (advice.Recommendation, error) {
		p, policyErr := s.policy(ctx, "")
		ofRuns := s.scripts(ctx)
		r, err := s.recommend(ctx, p, j, listed, func(other job.Job) job.Detail {
			if other.State == job.Pending {
				return own
			}
			return ofRuns(other)
		})
		return r, cmp.Or(policyErr, err)
	})
}

// journal has the monitor follow a change, and puts that in its log. A user's own command may not
// write the store, so it leaves only the note on the job, from which the monitor does the same.
func (s Session) journal(ctx context.Context, o waiting.Outcome) {
	if s.Local != nil {
		return
	}
	by := s.User()
	if by == o.Job.User {
		by = job.ByOwner
	}
	c := o.Journal(by, time.Now())
	earlier, _ := store.WaitingChanges.Get(ctx, s.Store, store.WaitingKey(&o.Job)) // If this fails, so does the write.
	c.Group = earlier.Group
	b := store.Batch{Log: []job.Alert{c.Alert}}
	store.WaitingChanges.Put(&b, store.WaitingKey(&o.Job), c)
	if err := s.Store.Apply(ctx, b); err != nil {
		s.warn(fmt.Errorf("job %s was changed, but the log does not have that: %w", o.Job.ID, err))
	}
}

// relayWaiting leaves an answer for the monitor of a cluster whose scheduler is out of reach.
func (s Session) relayWaiting(ctx context.Context, b *store.Batch, id string, answer job.Answer) ([]api.WaitingAnswer, error) {
	all, err := store.WaitingJobs.All(ctx, s.Store)
	if err != nil {
		return nil, err
	}
	asked := job.Job{ID: id}
	for _, jobs := range all {
		for _, j := range jobs {
			if j.Submission() != asked.Submission() || !s.maySee(j) {
				continue
			}
			isArray := j.IsInArray() && asked.Array() == ""
			j.ID = job.ShortID(id)
			store.WaitingAnswers.Put(b, j.ID, store.RelayedAnswer{Job: j, Answer: answer, By: s.User(), At: time.Now()})
			return []api.WaitingAnswer{{Job: j.ID, IsRelayed: true, Resizing: job.Resizing{IsArray: isArray, From: j.Size(), To: j.Size()}}}, nil
		}
	}
	return nil, nil
}
