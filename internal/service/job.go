package service

import (
	"context"
	"fmt"
	"slices"
	"time"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/profile"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/service/history"
	"jobcoach/lint"
	"jobcoach/store"
)

// Job returns a job with the agents' evidence.
func (v Session) Job(ctx context.Context, id string) (profile.Entry, error) {
	j, _, err := v.watched(ctx, id)
	return profile.Labelled(j), err
}

func (v Session) watched(ctx context.Context, id string) (job.Job, []job.Timeline, error) {
	j, err := v.find(ctx, id)
	if err != nil {
		return j, nil, err
	}
	timelines, err := v.Store.Timelines(ctx, []string{j.NodeID()})
	return j.WithTimelines(timelines[j.NodeID()], time.Now()), timelines[j.NodeID()], err
}

// JobDetails is all that is known of a job.
type JobDetails struct {
	Job      profile.Entry  `json:"job"`
	Advice   []job.Advice   `json:"advice"`
	Script   string         `json:"script,omitempty"`
	Findings []lint.Finding `json:"findings,omitempty"`
	Course   *job.Course    `json:"course,omitempty"`
	// Warning is the monitor's last, while the job runs.
	Warning   *Decision  `json:"warning,omitempty"`
	Decisions []Decision `json:"decisions"`
}

// JobDetails returns a job with its script, its course and what to change.
func (v Session) JobDetails(ctx context.Context, id string) (JobDetails, error) {
	j, timelines, err := v.watched(ctx, id)
	if err != nil {
		return JobDetails{}, err
	}
	log, err := v.decisions(ctx, j)
	detail := v.script(ctx, j)
	d := JobDetails{
		Job: profile.Labelled(j), Advice: []job.Advice{}, Script: detail.Script, Course: j.Course(timelines, time.Now()),
		Warning: warningIn(log, j), Decisions: decisionsOf(log),
	}
	d.Advice = append(d.Advice, advice.Asked(j, v.Scheduler, func() job.Detail { return detail })...)
	if len(d.Script) > LargestScript {
		d.Script = ""
	} else if report, notOne := v.Lint(d.Script, nil); notOne == nil {
		d.Findings = report.Findings
	}
	return d, err
}

// script asks the scheduler only by an id that it has not given to another job since.
func (v Session) script(ctx context.Context, j job.Job) job.Detail {
	if kept := history.ScriptOf(ctx, v.Store, nil, j); kept.Script != "" {
		return kept
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if !v.isCurrent(ctx, j) {
		return job.Detail{}
	}
	detail, _ := v.Live.Detail(ctx, j)
	return detail
}

func (v Session) isCurrent(ctx context.Context, j job.Job) bool {
	listing, _ := v.Live.Jobs(ctx, scheduler.Query{IDs: []string{j.ID}})
	return len(listing.Jobs) > 0 && !slices.ContainsFunc(listing.Jobs, func(other job.Job) bool { return other.User != j.User })
}

// decisions leaves out those on another user's job of the same id.
func (v Session) decisions(ctx context.Context, j job.Job) ([]job.Alert, error) {
	log, err := store.ReadLog(ctx, v.Store, store.LogQuery{JobID: j.ID})
	return slices.DeleteFunc(log, func(a job.Alert) bool { return a.Job.User != j.User }), err
}

func warningIn(log []job.Alert, j job.Job) *Decision {
	for _, a := range slices.Backward(log) {
		if j.State == job.Running && a.Action == job.Warn && a.Job.Attempt() == j.Attempt() && a.Delivery.State != job.Withdrawn {
			return new(DecisionOf(a, false))
		}
	}
	return nil
}

// Answer leaves the caller's word on a running job, or on all running tasks of an array,
// and returns their ids. It goes by the scheduler's own record of the owner.
func (v Session) Answer(ctx context.Context, id string, answer job.Answer) ([]string, error) {
	known, err := v.find(ctx, id)
	if err != nil {
		return nil, err
	}
	if answer != job.Keep && answer != job.Consent {
		return nil, invalid("the answer is %s or %s", job.Keep, job.Consent)
	}
	if err := known.RefusesConsent(); answer == job.Consent && err != nil {
		return nil, invalid("%v", err)
	}
	ctx, cancel := context.WithTimeout(ctx, 5*patience)
	defer cancel()
	listing, err := v.listed(ctx, id)
	var answered []string
	for _, j := range listing.Jobs {
		if err == nil && j.State == job.Running && v.maySee(j) {
			err = v.Live.Answer(ctx, j, answer, v.User())
			answered = append(answered, j.ID)
		}
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w: %w", ErrScheduler, err)
	case answered == nil:
		return nil, invalid("job %s is not running, and only a running job takes an answer", known.ID)
	}
	return answered, nil
}
