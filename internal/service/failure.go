package service

import (
	"context"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/diagnose"
	"jobcoach/internal/advice/workload"
	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/lint"
)

// maxDiagnosed bounds the logs that are read for one question.
const maxDiagnosed = 200

// addFailures adds what the logs of the failed jobs show, so that Cause gives it.
// It reads those of at most maxDiagnosed, and for a few seconds.
func (s Session) addFailures(ctx context.Context, jobs []job.Job) {
	s.addFailuresTo(ctx, workload.Pointers(jobs))
}

func (s Session) addFailuresTo(ctx context.Context, jobs []*job.Job) {
	var unread []*job.Job
	for _, j := range jobs {
		if j.State == job.Failed && s.mayReadLog(j) && len(unread) < maxDiagnosed {
			unread = append(unread, j)
		}
	}
	if len(unread) > 0 {
		s.readLogs(ctx, unread)
	}
}

// withFailure is for one job, and also reads the log of one that completed or was stopped.
func (s Session) withFailure(ctx context.Context, j job.Job) job.Job {
	if s.mayReadLog(&j) {
		s.readLogs(ctx, []*job.Job{&j})
	}
	return j
}

// mayReadLog is false where the store has the answer. The paths come from the scheduler alone, never from a request.
func (s Session) mayReadLog(j *job.Job) bool {
	isReachable := s.ReadLogs != nil && s.current.isOwn && s.isHere(*j)
	hasEnded := !j.End.IsZero() || j.State.Ended()
	hasLog := !j.Start.IsZero() && hasEnded && !j.Interactive
	isKnown := j.Failure != nil && j.Failure.Unread == ""
	return isReachable && hasLog && !isKnown && s.maySee(*j)
}

func (s Session) readLogs(ctx context.Context, jobs []*job.Job) {
	ctx, cancel := context.WithTimeout(ctx, 2*schedulerTimeout)
	defer cancel()
	s.ReadLogs(ctx, jobs)
}

// diagnosisOf returns nil for a job that has not failed.
func (s Session) diagnosisOf(j job.Job, scripts advice.Scripts, r advice.Recommendation) *diagnose.Diagnosis {
	if j.Cause() == "" && j.FailedStep == "" {
		return nil
	}
	source := scripts(j).Script
	if len(source) > MaxScriptSize {
		source = ""
	}
	d := diagnose.Explain(&j, source, lint.Options{Installed: string(s.Scheduler), Site: s.Site(), Disable: s.Disable})
	if d != nil {
		d.AddRequest(&j, r.Recommended, r.Edits)
		d.Storm = r.Storm
	}
	return d
}

// addFailure says why a job that has ended failed, if it did.
func (s Session) addFailure(ctx context.Context, why *api.Why, j job.Job, attempts found) {
	j = s.withFailure(ctx, j)
	if j.Cause() == "" && j.FailedStep == "" {
		if j.State == job.Completed {
			why.Cause = string(job.CauseUnknown)
			why.Diagnosis = &diagnose.Diagnosis{Cause: job.CauseUnknown, ExitCode: job.Some(0)}
		}
		return
	}
	scripts := s.scripts(ctx)
	var r advice.Recommendation
	// Reading the history takes seconds, and only these can have a larger request or a storm to tell of.
	if j.State == job.Failed || j.State == job.Timeout || j.State == job.OutOfMemory {
		_, r = s.advised(ctx, j, attempts, scripts)
	}
	why.Diagnosis = s.diagnosisOf(j, scripts, r)
	if why.Diagnosis != nil {
		why.Cause = string(why.Diagnosis.Cause)
		why.Summary = diagnose.Summary(&j, "Job "+j.ID+onCluster(why.Cluster))
	}
}
