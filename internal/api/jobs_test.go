package api

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/job"
	"jobcoach/internal/testutil/property"
)

func TestJobsAreSortedByIDAndKeepTheOrderOfTheirAttempts(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		var jobs []job.Job
		for i, task := range rapid.SliceOf(rapid.IntRange(0, 12)).Draw(t, "tasks") {
			jobs = append(jobs, job.Job{ID: fmt.Sprint("7_", task), Serial: int64(task), Restarts: i})
		}
		want := slices.Clone(jobs)
		slices.SortStableFunc(want, func(a, b job.Job) int { return int(a.Serial - b.Serial) })
		require.Equal(t, want, Merge(jobs, nil, func(j *job.Job) *job.Job { return j }))
	})
}
