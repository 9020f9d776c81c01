package monitor

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/metrics"
	"jobcoach/internal/testutil/jobtest"
	"jobcoach/store"
)

func TestWhatARunHasSaved(t *testing.T) {
	one := func(coreHours float64) metrics.Saving { return metrics.Saving{Runs: 1, CoreHours: coreHours} }
	// Job 1 had 16 cores, was told to ask for 2, and was stopped after two hours. Each later run takes two hours.
	for why, c := range map[string]struct {
		change func(*job.Job)
		want   metrics.Savings
	}{
		"the same request":        {func(*job.Job) {}, metrics.Savings{}},
		"advice followed in part": {func(j *job.Job) { j.Cores = 8 }, metrics.Savings{Advised: one(16)}},
		"and beyond":              {func(j *job.Job) { j.Cores = 1 }, metrics.Savings{Advised: one(28)}},
		"other work":              {func(j *job.Job) { j.Cores, j.Name = 2, "plot" }, metrics.Savings{}},
		"another's":               {func(j *job.Job) { j.Cores, j.User = 2, "bob" }, metrics.Savings{}},
		"submitted before":        {func(j *job.Job) { j.Cores, j.Submit = 2, jobtest.March }, metrics.Savings{}},
		"changed while it waited": {func(j *job.Job) { j.Cores, j.Original.Cores = 2, 16 }, metrics.Savings{Changed: one(28)}},
		"both":                    {func(j *job.Job) { j.Cores, j.Original.Cores = 2, 8 }, metrics.Savings{Advised: one(16), Changed: one(12)}},
		"restarted":               {func(j *job.Job) { j.ID, j.Cores = "1", 2 }, metrics.Savings{Restarted: one(28), Stopped: one(32)}},
		"restarted in vain":       {func(j *job.Job) { j.ID = "1" }, metrics.Savings{Stopped: one(32)}},
		"the stopped run":         {func(j *job.Job) { *j = jobtest.Run(1, jobtest.March) }, metrics.Savings{}},
	} {
		first, later := jobtest.Run(1, jobtest.March), jobtest.Run(2, jobtest.March.Add(day))
		s := state{now: jobtest.March.Add(2 * time.Hour), site: &config.Monitor{Mode: config.Enforce}, stored: store.State{Marks: map[string]store.Mark{}}}
		s.markFewerCores(&job.Alert{Advice: job.Advice{SuggestedCores: 2}, Job: first, Action: job.Warn})
		s.markRestarted(&first, true)
		c.change(&later)
		assert.Equal(t, c.want, s.savingsOf([]job.Job{later}), why)
	}
}
