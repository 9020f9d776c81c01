package service

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"jobcoach/internal/job"
)

// Answer marks a running job, or all running tasks of an array, and returns their ids, also
// beside an error. It goes by the scheduler's own record of the owner.
func (s Session) Answer(ctx context.Context, id string, answer job.Answer) (answered []string, _ error) {
	if answer != job.Keep && answer != job.Consent {
		return nil, invalid("the answer is %s or %s", job.Keep, job.Consent)
	}
	ctx, cancel := s.limit(ctx, 5*schedulerTimeout, false)
	defer cancel()
	listed, err := s.listed(ctx, arrayOfRange(id))
	if err != nil {
		return nil, schedulerError(err)
	}
	running := slices.DeleteFunc(listed, func(j job.Job) bool { return j.State != job.Running })
	if len(running) == 0 {
		if _, err := s.find(ctx, id); err != nil {
			return nil, err
		}
		return nil, invalid("job %s is not running, and only a running job takes an answer", id)
	}
	if err := running[0].RefusesConsent(); answer == job.Consent && err != nil {
		return nil, invalid("%v", err)
	}
	for _, j := range running {
		if err := s.Live.Answer(ctx, j, answer, s.User()); err != nil {
			return answered, schedulerError(errors.Join(fmt.Errorf("no answer was left on job %s, which is %s's", j.ID, j.User), err))
		}
		answered = append(answered, j.ID)
	}
	return answered, nil
}
