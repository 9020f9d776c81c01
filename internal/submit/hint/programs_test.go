package hint

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"jobcoach/internal/job"
	"jobcoach/internal/testutil/jobtest"
)

func TestAProgramIsLearntFromWholeRunsOfItAlone(t *testing.T) {
	for name, c := range map[string]struct {
		runs    int
		change  func(i int, j *job.Job)
		isKnown bool
	}{
		"serial":              {3, func(int, *job.Job) {}, true},
		"beside a quick step": {3, func(_ int, j *job.Job) { j.Work = "crunch, samtools index" }, true},
		"too few runs":        {2, func(int, *job.Job) {}, false},
		"beside other work":   {3, func(_ int, j *job.Job) { j.Work = "crunch, gzip" }, false},
		"not all named":       {3, func(_ int, j *job.Job) { j.Work = "crunch #1a2b3c4d" }, false},
		"failed":              {3, func(_ int, j *job.Job) { j.State = job.Failed }, false},
		"brief":               {3, func(_ int, j *job.Job) { jobtest.Took(j, time.Minute, 1) }, false},
		"had one core":        {3, func(_ int, j *job.Job) { j.Cores = 1 }, false},
		"once used its cores": {4, func(i int, j *job.Job) { jobtest.Took(j, time.Hour, []float64{1, 15, 1, 1}[i]) }, false},
	} {
		jobs := jobtest.Daily(c.runs, func(i int, j *job.Job) {
			j.Work = "crunch"
			jobtest.Took(j, time.Hour, 1)
			c.change(i, j)
		})
		want := map[string]Program{}
		if c.isKnown {
			want["crunch"] = Program{Runs: 3, Cores: 1}
		}
		assert.Equal(t, want, Programs(jobs), name)
	}
}
