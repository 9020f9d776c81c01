package decide

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"

	"jobcoach/internal/advice"
	"jobcoach/internal/job"
)

func TestFinished(t *testing.T) {
	tooManyCores := advice.Labels{Cores: advice.TooMuch}
	timedOut := advice.Labels{Time: advice.TooLittle}
	short := advice.Labels{Time: advice.TooMuch}
	inArray := job.Some(LimitHit{Array: "7"})
	// The job ran for an hour of its day, with 14 of 16 cores busy.
	for name, c := range map[string]struct {
		id              string
		labels          advice.Labels
		runningUnknown  bool
		before, changed Totals
		kind            job.Kind
		dismissed       job.ReasonCode
	}{
		"fitted":               {},
		"little waste":         {labels: tooManyCores, changed: Totals{Waste: job.Some(Waste{2, 1})}, kind: job.CPUUnder, dismissed: job.ReasonLittleWaste},
		"waste adds up":        {labels: tooManyCores, before: Totals{Waste: job.Some(Waste{2, 1})}, changed: Totals{Waste: job.Some(Waste{4, 2})}, kind: job.CPUUnder},
		"first timeout":        {labels: timedOut, changed: Totals{TimedOut: job.Some(LimitHit{})}, kind: job.TimeOut},
		"second timeout":       {labels: timedOut, before: Totals{TimedOut: job.Some(LimitHit{})}, kind: job.RepeatFailure},
		"a task of that array": {id: "7_2", labels: timedOut, before: Totals{TimedOut: inArray}, changed: Totals{TimedOut: inArray}, kind: job.TimeOut},
		"second short run":     {labels: short, before: Totals{ShortRuns: job.Some(1)}, changed: Totals{ShortRuns: job.Some(2)}},
		"third short run":      {labels: short, before: Totals{ShortRuns: job.Some(2)}, changed: Totals{ShortRuns: job.Some(3)}, kind: job.TimeUnder},
		"a long run ends them": {before: Totals{ShortRuns: job.Some(2)}, changed: Totals{ShortRuns: job.Some(0)}},
		"other tasks unknown": {
			id: "7_2", labels: short, runningUnknown: true, before: Totals{ShortRuns: job.Some(2)}, changed: Totals{ShortRuns: job.Some(3)},
			kind: job.TimeUnder, dismissed: job.ReasonArrayMayNeedMore,
		},
	} {
		t.Run(name, func(t *testing.T) {
			j := FinishedJob{Job: runningJob(60, 14), Labels: c.labels, RunningUnknown: c.runningUnknown}
			j.ID = cmp.Or(c.id, "1")
			j.State = job.Completed
			j.TimeLimit = 24 * 3600
			outcome := Finished(&j, PolicyFor(siteOf(t, enforce), &j.Job), c.before, now)
			assert.Equal(t, c.changed, outcome.Changed)
			if c.kind == "" {
				assert.Empty(t, outcome.Findings)
			} else if assert.Len(t, outcome.Findings, 1) {
				assert.Equal(t, c.kind, outcome.Findings[0].Kind)
				assert.Equal(t, c.dismissed, outcome.Findings[0].Dismissed.Code)
			}
		})
	}
}

func TestOnlyARequestThatFittedIsLoggedAsSuch(t *testing.T) {
	for labels, want := range map[advice.Labels]job.ReasonCode{
		{Cores: advice.Fits, Time: advice.Fits}:      job.ReasonRequestFitted,
		{Cores: advice.Fits, Memory: advice.TooMuch}: job.ReasonBelowFloor,
		{Cores: advice.Fits, Time: advice.TooMuch}:   job.ReasonBelowFloor,
		{Cores: advice.Fits, GPUs: advice.TooMuch}:   job.ReasonBelowFloor,
		{Cores: advice.Fits, Time: advice.TooLittle}: job.ReasonNoBetterRequest,
	} {
		j := FinishedJob{Job: runningJob(60, 14), Labels: labels}
		j.State = job.Completed
		j.GPUs = 1
		outcome := Finished(&j, PolicyFor(siteOf(t, enforce), &j.Job), Totals{}, now)
		assert.Empty(t, outcome.Findings, labels)
		assert.Equal(t, want, outcome.Reason.Code, labels)
	}
}

func TestStuckJobsAreReportedAfterADay(t *testing.T) {
	policy := PolicyFor(siteOf(t, enforce), &job.Job{})
	for minutes, want := range map[int]bool{24*60 - 1: false, 24 * 60: true} {
		_, isDue := Stuck(policy, ago(minutes), now)
		assert.Equal(t, want, isDue, minutes)
	}
}
