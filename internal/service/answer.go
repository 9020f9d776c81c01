package service

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
	"jobcoach/store"
)

// Answer marks running jobs, and resizes or keeps waiting ones. It says what it did, also
// beside an error. It goes by the scheduler's own record of the owner.
func (s Session) Answer(ctx context.Context, id string, answer job.Answer) (api.Answered, error) {
	done := api.Answered{Answer: answer, Jobs: []string{}}
	if answer != job.Keep && answer != job.Consent {
		return done, invalid("the answer is %s or %s", job.Keep, job.Consent)
	}
	s, err := s.resolve(ctx)
	if err != nil {
		return done, err
	}
	// A guess could leave the job that was meant to be stopped.
	candidates := s.candidates()
	if len(candidates) > 1 {
		return done, invalid("name the cluster of job %s, with -M or ?cluster=: %s", id, strings.Join(namesOf(candidates), " or "))
	}
	here := s.only(ctx, candidates[0])
	id = arrayOfRange(id)
	if here.Live == nil && s.File == nil {
		return here.relayAnswer(ctx, id, done)
	}
	ctx, cancel := s.limit(ctx, 10*schedulerTimeout, false)
	defer cancel()
	listed, err := here.listed(ctx, id)
	if err != nil {
		return done, schedulerError(err)
	}
	running := slices.DeleteFunc(slices.Clone(listed), func(j job.Job) bool { return j.State != job.Running })
	answerable, err := runningToAnswer(id, running, answer)
	if err != nil {
		return done, err
	}
	for _, j := range answerable {
		if err := here.Live.Answer(ctx, j, answer, s.User()); err != nil {
			return done, schedulerError(errors.Join(fmt.Errorf("no answer was left on job %s, which is %s's", j.ID, j.User), err))
		}
		done.Jobs = append(done.Jobs, j.ID)
	}
	// The tasks of a Slurm array that wait as one are listed under another id than a task's own.
	mayWait := slices.ContainsFunc(listed, func(j job.Job) bool { return j.State == job.Pending }) || len(listed) == 0 && here.Live != nil && isTaskID(id)
	if mayWait {
		done.Waiting, err = here.answerWaiting(ctx, id, answer, listed)
	}
	if err != nil || !done.IsEmpty() {
		return done, err
	}
	if len(running) > 0 {
		return done, needsTaskID(id, running)
	}
	_, attempts, err := s.locate(ctx, id)
	if err != nil {
		return done, err
	}
	if j := attempts.current(); isOpen(j) && j.User != s.User() {
		return done, invalid("no answer was left on job %s, which is %s's", id, j.User)
	}
	return done, invalid("job %s%s neither runs nor waits, so it takes no answer", id, onCluster(s.shownName()))
}

func isTaskID(id string) bool { return job.Job{ID: id}.Array() != "" }

// runningToAnswer leaves out the tasks of an array whose id was given with resize: a restart
// repeats work, so consent to it names the task.
func runningToAnswer(id string, running []job.Job, answer job.Answer) ([]job.Job, error) {
	switch {
	case answer == job.Keep || len(running) == 0:
		return running, nil
	case running[0].Array() == bareID(id):
		return nil, nil
	}
	if err := running[0].RefusesConsent(); err != nil {
		return nil, invalid("%v", err)
	}
	return running, nil
}

func needsTaskID(id string, running []job.Job) error {
	return invalid("no task of array %s waits, and an array's id changes only those. To have a running task restarted from the top, name it: jobcoach resize %s",
		id, text.ShellWord(job.ShortID(running[0].ID)))
}

// relayAnswer leaves an answer for the monitor of a cluster whose scheduler is out of reach.
// That monitor stops and changes no job without reading it.
func (s Session) relayAnswer(ctx context.Context, id string, done api.Answered) (api.Answered, error) {
	nothing := done
	running, err := s.running(ctx, s.everyone())
	if err != nil {
		return nothing, err
	}
	running = s.under(id, running)
	answerable, err := runningToAnswer(id, running, done.Answer)
	if err != nil {
		return nothing, err
	}
	var b store.Batch
	for _, j := range answerable {
		store.Answers.Put(&b, j.Attempt(), store.RelayedAnswer{Job: j, Answer: done.Answer, By: s.User(), At: time.Now()})
		done.Jobs = append(done.Jobs, j.ID)
	}
	if jobID().MatchString(id) && (len(running) == 0 || !isTaskID(id)) {
		done.Waiting, err = s.relayWaiting(ctx, &b, id, done.Answer)
	}
	switch {
	case err != nil:
		return nothing, err
	case done.IsEmpty() && len(running) > 0:
		return nothing, needsTaskID(id, running)
	case done.IsEmpty():
		return nothing, notFound("the monitor of %s has not seen job %s running or waiting, and only such a job takes an answer", s.current.Name, text.Clip(id, 40))
	}
	if err := s.Store.Apply(ctx, b); err != nil {
		return nothing, err
	}
	return done, nil
}
