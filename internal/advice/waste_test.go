package advice

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"jobcoach/internal/job"
	"jobcoach/internal/testutil/jobtest"
)

func TestLabels(t *testing.T) {
	fitting := func(j *job.Job) { j.Cores, j.Mem, j.TimeLimit = 2, 4*job.GiB, 3*3600 }
	for name, c := range map[string]struct {
		change func(*job.Job)
		want   Labels
	}{
		"over-sized":       {func(*job.Job) {}, Labels{TooMuch, TooMuch, TooMuch, ""}},
		"fitting":          {fitting, Labels{Fits, Fits, Fits, ""}},
		"overloaded":       {func(j *job.Job) { fitting(j); j.Cores = 1 }, Labels{TooLittle, Fits, Fits, ""}},
		"hardware threads": {func(j *job.Job) { fitting(j); j.Cores, j.CoresAsked = 4, 2 }, Labels{Fits, Fits, Fits, ""}},
		"not measured":     {func(j *job.Job) { j.CPU.Known, j.MemPeak = false, 0 }, Labels{Time: TooMuch}},
		"out of memory":    {func(j *job.Job) { j.State = job.OutOfMemory }, Labels{Memory: TooLittle}},
		"killed steps":     {func(j *job.Job) { j.State, j.CPU.Value = job.Timeout, 1 }, Labels{Time: TooLittle}},
		"idle GPU":         {func(j *job.Job) { j.GPUs, j.GPUsUsed = 2, job.Some(0.1) }, Labels{TooMuch, TooMuch, TooMuch, TooMuch}},
		"unknown state":    {func(j *job.Job) { j.State = "revoked" }, Labels{}},
	} {
		j := jobtest.Run(1, jobtest.March)
		c.change(&j)
		assert.Equal(t, c.want, Policy{}.Label(&j), name)
	}
}

func TestLabelsFollowTheSitesPolicy(t *testing.T) {
	j := ran(31, 29.03, 100*gib, 60*gib)
	assert.Equal(t, Labels{Cores: Fits, Memory: Fits}, Policy{}.Label(&j))
	assert.Equal(t, Labels{Cores: TooMuch, Memory: TooMuch}, strict.Label(&j))
}
