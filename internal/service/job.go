package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/profile"
	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/store"
)

// Job returns a job with the agents' evidence.
func (s Session) Job(ctx context.Context, id string) (profile.Entry, error) {
	s, attempts, err := s.locate(ctx, id)
	if err != nil {
		return profile.Entry{}, err
	}
	j, _, err := s.withTimelines(ctx, attempts.current())
	if err != nil {
		return profile.Entry{}, err
	}
	entry, _ := s.advised(ctx, s.withFailure(ctx, j), attempts, s.scripts(ctx))
	return entry, nil
}

// advised gives no advice where the history cannot be read: one run alone could say too little.
func (s Session) advised(ctx context.Context, j job.Job, attempts found, scripts advice.Scripts) (profile.Entry, advice.Recommendation) {
	entry := s.entryOf(j)
	p, policyErr := s.policy(ctx, "")
	r, err := s.recommend(ctx, p, j, attempts, scripts)
	if err := cmp.Or(policyErr, err); err != nil {
		s.warn(fmt.Errorf("there is no advice on job %s: %w", j.ID, err))
		return entry, advice.Recommendation{}
	}
	if r.Job.StaysOnFirstNode {
		j.StaysOnFirstNode = true
		entry = s.entryOf(j)
	}
	entry.Recommended = r.Recommended
	return entry, r
}

func (s Session) withTimelines(ctx context.Context, j job.Job) (job.Job, []job.Timeline, error) {
	if !s.isHere(j) {
		return j, nil, nil
	}
	timelines, err := s.Store.Timelines(ctx, []string{j.NodeID()})
	return j.WithTimelines(timelines[j.NodeID()], time.Now()), timelines[j.NodeID()], err
}

// JobDetails returns a job with its script, its course and what to change.
func (s Session) JobDetails(ctx context.Context, id string) (api.JobDetails, error) {
	s, attempts, err := s.locate(ctx, id)
	if err != nil {
		return api.JobDetails{}, err
	}
	d, err := s.details(ctx, id, attempts)
	// A heterogeneous job has no summary, and few parts.
	if d.Array == nil && attempts.hasParts() {
		d.Tasks = s.entriesOf(attempts)
	}
	return d, err
}

// JobWithTasks is JobDetails that also lists an array's tasks.
func (s Session) JobWithTasks(ctx context.Context, id string) (api.JobDetails, error) {
	d, tasks, err := s.JobAndTasks(ctx, id)
	if tasks.Count > 0 {
		d.Tasks = tasks.session.entriesOf(tasks.jobs)
	}
	return d, err
}

// Tasks are an array's, whose entries are made one at a time. All at once take as much memory again.
type Tasks struct {
	Count   int
	session Session
	jobs    []job.Job
}

// At returns one task's.
func (t Tasks) At(i int) profile.Entry { return t.session.entryOf(t.jobs[i]) }

// JobAndTasks is JobWithTasks with the tasks apart.
func (s Session) JobAndTasks(ctx context.Context, id string) (api.JobDetails, Tasks, error) {
	s, attempts, err := s.locate(ctx, id)
	if err != nil {
		return api.JobDetails{}, Tasks{}, err
	}
	d, err := s.details(ctx, id, attempts)
	if !attempts.hasParts() {
		return d, Tasks{}, err
	}
	return d, Tasks{len(attempts), s, attempts}, err
}

func (s Session) entriesOf(jobs []job.Job) []profile.Entry {
	entries := make([]profile.Entry, len(jobs))
	for i, j := range jobs {
		entries[i] = s.entryOf(j)
	}
	return entries
}

func (s Session) details(ctx context.Context, id string, attempts found) (api.JobDetails, error) {
	return s.detailsOf(ctx, id, attempts.current(), attempts)
}

func (s Session) detailsOf(ctx context.Context, id string, j job.Job, attempts found) (api.JobDetails, error) {
	j, timelines, err := s.withTimelines(ctx, j)
	if err != nil {
		return api.JobDetails{}, err
	}
	j = s.withFailure(ctx, j)
	log, err := s.decisions(ctx, j.ID, j)
	scripts := s.scripts(ctx)
	entry, r := s.advised(ctx, j, attempts, scripts)
	d := api.JobDetails{
		Job: entry, Attempts: attempts.attemptsOf(j), Advice: []job.Advice{}, Script: scripts(j).Script,
		Course: j.Course(timelines, time.Now()), Warning: warningIn(log, j), Decisions: s.decisionsOf(log),
		Diagnosis: s.diagnosisOf(j, scripts, r),
	}
	if arrayID := attempts.arrayID(id); arrayID != "" {
		d.Array = s.summary(ctx, arrayID, attempts, &r, scripts)
	}
	if r.IsWorthShowing() {
		d.Advice, d.Notes = r.Advice(), r.Notes
	}
	if d.Script == "" || len(d.Script) > MaxScriptSize {
		d.Script = ""
	} else if report, lintErr := s.Lint(d.Script, nil); lintErr == nil {
		d.Findings = report.Findings
	}
	return d, err
}

// decisions leaves out those on another job of the same id.
func (s Session) decisions(ctx context.Context, id string, j job.Job) ([]job.Alert, error) {
	log, err := store.ReadLog(ctx, s.Store, store.LogQuery{JobID: id})
	if err == nil && isTaskID(id) && (j.State == job.Pending || j.WasChanged()) {
		log, err = s.withArraysDecisions(ctx, log, j)
	}
	return slices.DeleteFunc(log, func(a job.Alert) bool { return isOfOtherJob(a, j) }), err
}

// withArraysDecisions adds those on all the waiting tasks of a task's array, which come first.
func (s Session) withArraysDecisions(ctx context.Context, own []job.Alert, task job.Job) ([]job.Alert, error) {
	log, err := store.ReadLog(ctx, s.Store, store.LogQuery{JobID: task.Submission()})
	return append(slices.DeleteFunc(log, func(a job.Alert) bool { return a.Job.Array() != "" }), own...), err
}

func isOfOtherJob(a job.Alert, j job.Job) bool {
	// Nothing is known of the end of a job that ran then, but that it came later.
	if a.Job.End.IsZero() {
		a.Job.End = j.Submit
	}
	return job.IsRecycled(&a.Job, &j) || job.IsRecycled(&j, &a.Job)
}

func warningIn(log []job.Alert, j job.Job) *api.Decision {
	for _, a := range slices.Backward(log) {
		if j.State == job.Pending && a.Kind.IsAboutWaiting() {
			return waitingWarning(a)
		}
		if j.State == job.Running && a.Action == job.Warn && a.Job.Attempt() == j.Attempt() && a.Delivery.State != job.Withdrawn {
			return new(DecisionOf(a, false))
		}
	}
	return nil
}

// waitingWarning takes the last alert on a waiting job.
func waitingWarning(last job.Alert) *api.Decision {
	if last.Action != job.Warn || last.Delivery.State == job.Withdrawn {
		return nil
	}
	return new(DecisionOf(last, false))
}
