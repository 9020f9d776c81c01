package assistant

import (
	"context"
	"slices"

	"jobcoach/internal/advice/array"
	"jobcoach/internal/api"
	"jobcoach/internal/assistant/router"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// maxTaskList keeps a list of indexes to what can be read.
const maxTaskList = 300

func (q *questionState) array(ctx context.Context, args router.Arguments) (*result, error) {
	args.Kind = router.KindArray
	if args.Job != "" {
		args.Job = router.JobID((&job.Job{ID: string(args.Job)}).Submission())
	}
	return onOneJob(hasEnded, (*questionState).efficiency)(q, ctx, args)
}

// arrayCounts begins an answer on a whole array.
func (r *result) arrayCounts(s *array.Summary, task job.Job) {
	r.job, task.ID = s.ID, s.ID
	r.fact("tasks", count(s.Tasks, "task"))
	r.say("Array %s has %s.", r.title(task), s.Counts())
	for _, f := range s.Failures {
		r.diagnosed(s.ID, f.Cause)
		tasks := f.Tasks
		if len(tasks) > maxTaskList {
			tasks = f.FewTasks()
		}
		r.add("For %s (%s): %s.", r.fact("tasks_"+string(f.Cause), text.Count(f.Count, "task")), tasks, f.Label())
	}
}

// arrayUse speaks of all the tasks.
func (r *result) arrayUse(d api.JobDetails) {
	s := d.Array
	r.arrayCounts(s, d.Job.Job)
	if cores := d.Job.CoresChosen(); s.Cores.Tasks > 0 && cores > 0 {
		r.add("A task's CPU efficiency is %s at the median.", r.share("cores", d.Job.CoresTaken(s.Cores.Median)/float64(cores)))
	}
	r.useRows("task", s.Rows(d.Job.Job))
	if outliers := s.OutlierSentence(); outliers != "" {
		r.say("%s", outliers)
	}
	r.advice(d)
	if s.TwoSizes != nil {
		r.say("%s That is %s, and %s.", s.TwoSizes.Offer(), s.TwoSizes.Small, s.TwoSizes.Large)
	}
	r.rerun(s)
}

// whyArray counts the causes, and explains by one of its tasks the cause that was asked about, or else the most frequent.
func (q *questionState) whyArray(ctx context.Context, d api.JobDetails, cause job.Cause) (*result, error) {
	s := d.Array
	explained := s.Failures[max(slices.IndexFunc(s.Failures, func(f array.Failure) bool { return f.Cause == cause }), 0)]
	example, err := q.sessionFor(s.ID).JobDetails(ctx, explained.Example)
	if err != nil {
		return nil, err
	}
	r := &result{script: example.Script}
	r.arrayCounts(s, d.Job.Job)
	r.say("Task %s, for example, %s.", r.title(example.Job.Job), example.Job.State.Phrase())
	r.ending(example, false)
	const maxCauses = 3
	for _, f := range s.Failures[:min(len(s.Failures), maxCauses)] {
		if f.Cause == explained.Cause {
			continue
		}
		if other, err := q.sessionFor(s.ID).JobDetails(ctx, f.Example); err == nil && other.Diagnosis != nil {
			r.say("Task %s, on the other hand, %s.", r.title(other.Job.Job), other.Job.State.Phrase())
			r.quote(other.Diagnosis.Meaning + " " + other.Diagnosis.Fix)
			r.evidence(other.Diagnosis)
		}
	}
	r.rerun(s)
	return r, nil
}

func (r *result) rerun(s *array.Summary) {
	switch {
	case s.Rerun == "":
	case len(s.Rerun) > maxTaskList:
		r.say("For the option that runs only the failed tasks again, run: jobcoach job %s", s.ID)
	default:
		r.say("Once their cause is fixed, submit the script with this option to run only the failed tasks again:")
		r.code(s.Rerun, true)
		if s.RerunDoubt != "" {
			r.quote(s.RerunDoubt)
		}
	}
}

func hasFailedTasks(d api.JobDetails) bool {
	return d.Array != nil && len(d.Array.Failures) > 0 && d.Job.State != job.Pending
}
