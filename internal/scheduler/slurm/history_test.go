package slurm

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/proc"
	"jobcoach/internal/scheduler"
)

func TestAnArrayThatAccountingHasNotCaughtUpWithComesFromTheController(t *testing.T) {
	const header = "JobID|JobIDRaw|JobName|Partition|State|Start|End|NodeList\n"
	now := time.Now().Unix()
	queue := table(fmt.Sprintf("JobID|JobArrayID|State|StartTime|NodeList\n8|7_1|COMPLETED|%d|n1\n7|7_2|FAILED|%[1]d|n1", now))
	for name, rows := range map[string]string{
		"a placeholder": "7|7|allocation||FAILED|%d|%[1]d|n1",
		"a task short":  "7_1|8|job.sh|short|COMPLETED|%d|%[1]d|n1",
		"a stale range": "7_[1-2]|7|job.sh|short|FAILED|%d|%[1]d|n1",
	} {
		c := recorded(map[string]proc.Output{
			"sacct":  printed(table(header+fmt.Sprintf(rows, now)), accountingFields, testDelimiter),
			"squeue": printed(queue, queueFields, testDelimiter),
		})
		listing, err := c.Jobs(t.Context(), scheduler.Query{IDs: []string{"7"}})
		require.NoError(t, err)
		var got []string
		for _, j := range listing.Jobs {
			got = append(got, j.ID+" "+string(j.State))
		}
		assert.Equal(t, []string{"7_1 completed", "7_2 failed"}, got, name)
	}
}
