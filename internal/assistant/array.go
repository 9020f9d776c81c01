package assistant

import (
	"context"

	"jobcoach/internal/advice/array"
	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// arrayUse speaks of all the tasks.
func (r *result) arrayUse(d api.JobDetails) {
	s := d.Array
	r.say("Array %s has %s.", s.ID, s.Counts())
	for _, row := range s.Rows(d.Job.Job) {
		if row.Median != "" && row.Requested != "" {
			r.add("%s of a task: %s requested, %s at the median, %s at most.", row.Resource, row.Requested, row.Median, row.Most)
		}
	}
	if outliers := s.OutlierSentence(); outliers != "" {
		r.say("%s", outliers)
	}
	r.advice(d)
}

// whyArray counts the causes, and explains the most frequent by one of its tasks.
func (q *questionState) whyArray(ctx context.Context, id string, s *array.Summary) (*result, error) {
	example, err := q.sessionFor(id).JobDetails(ctx, s.Failures[0].Example)
	if err != nil {
		return nil, err
	}
	r := &result{job: s.ID, script: example.Script}
	r.say("Array %s has %s.", s.ID, s.Counts())
	for _, f := range s.Failures {
		r.add("For %s (%s): %s.", text.Count(f.Count, "task"), f.FewTasks(), f.Label())
	}
	r.say("Task %s, for example, %s.", r.title(example.Job.Job), example.Job.State.Phrase())
	r.ending(example, false)
	const maxLength = 300
	if s.Rerun != "" && s.RerunDoubt == "" && len(s.Rerun) <= maxLength {
		r.say("Once that is fixed, this runs only the failed tasks again:")
		r.quote(s.Rerun)
	}
	return r, nil
}

func hasFailedTasks(d api.JobDetails) bool {
	return d.Array != nil && len(d.Array.Failures) > 0 && d.Job.State != job.Pending
}
