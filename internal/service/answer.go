package service

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
	"jobcoach/store"
)

// Answer marks a running job, or all running tasks of an array, and returns their ids, also
// beside an error. It goes by the scheduler's own record of the owner.
func (s Session) Answer(ctx context.Context, id string, answer job.Answer) (answered []string, _ error) {
	if answer != job.Keep && answer != job.Consent {
		return nil, invalid("the answer is %s or %s", job.Keep, job.Consent)
	}
	s, err := s.resolve(ctx)
	if err != nil {
		return nil, err
	}
	// A guess could leave the job that was meant to be stopped.
	candidates := s.candidates()
	if len(candidates) > 1 {
		return nil, invalid("name the cluster of job %s, with -M or ?cluster=: %s", id, strings.Join(namesOf(candidates), " or "))
	}
	here := s.only(ctx, candidates[0])
	if here.Live == nil && s.File == nil {
		return here.relayAnswer(ctx, id, answer)
	}
	ctx, cancel := s.limit(ctx, 5*schedulerTimeout, false)
	defer cancel()
	listed, err := here.listed(ctx, arrayOfRange(id))
	if err != nil {
		return nil, schedulerError(err)
	}
	running := slices.DeleteFunc(listed, func(j job.Job) bool { return j.State != job.Running })
	if len(running) == 0 {
		if _, _, err := s.locate(ctx, id); err != nil {
			return nil, err
		}
		return nil, invalid("job %s%s is not running, and only a running job takes an answer", id, onCluster(s.shownName()))
	}
	if err := running[0].RefusesConsent(); answer == job.Consent && err != nil {
		return nil, invalid("%v", err)
	}
	for _, j := range running {
		if err := here.Live.Answer(ctx, j, answer, s.User()); err != nil {
			return answered, schedulerError(errors.Join(fmt.Errorf("no answer was left on job %s, which is %s's", j.ID, j.User), err))
		}
		answered = append(answered, j.ID)
	}
	return answered, nil
}

// relayAnswer leaves an answer for the monitor of a cluster whose scheduler is out of reach.
// That monitor stops no job without reading it.
func (s Session) relayAnswer(ctx context.Context, id string, answer job.Answer) (answered []string, _ error) {
	running, err := s.running(ctx, s.everyone())
	if err != nil {
		return nil, err
	}
	running = s.under(arrayOfRange(id), running)
	if len(running) == 0 {
		return nil, notFound("the monitor of %s has not seen job %s running, and only a running job takes an answer", s.current.Name, text.Clip(id, 40))
	}
	if err := running[0].RefusesConsent(); answer == job.Consent && err != nil {
		return nil, invalid("%v", err)
	}
	var b store.Batch
	for _, j := range running {
		store.Answers.Put(&b, j.Attempt(), store.RelayedAnswer{Job: j, Answer: answer, By: s.User(), At: time.Now()})
		answered = append(answered, j.ID)
	}
	if err := s.Store.Apply(ctx, b); err != nil {
		return nil, err
	}
	return answered, nil
}
