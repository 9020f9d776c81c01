package pbs

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"jobcoach/internal/doctor/check"
	"jobcoach/internal/proc"
	"jobcoach/internal/script/directive"
)

func TestAServerThatForgetsFinishedJobsFailsTheCheckup(t *testing.T) {
	accounting := func(dialect directive.Dialect, attribute string) check.Finding {
		c := &Cluster{dialect: dialect, runner: func(context.Context, proc.Command) (proc.Output, error) {
			return proc.Output{Stdout: "Server: head\n    pbs_version = 23.06.06\n    " + attribute + "\n"}, nil
		}}
		return c.Examine(t.Context(), check.Needs{User: "alice"})[2]
	}
	assert.Equal(t, check.OK, accounting(directive.PBS, "job_history_enable = True").Status)
	assert.Contains(t, accounting(directive.PBS, "scheduling = True").Remedy, "job_history_enable = True")
	assert.Equal(t, check.OK, accounting(directive.Torque, "keep_completed = 300").Status)
	assert.Contains(t, accounting(directive.Torque, "keep_completed = 0").Remedy, "keep_completed = 3600")
}

func TestFinishedJobsMustBeKeptForLongerThanAPass(t *testing.T) {
	accounting := func(dialect directive.Dialect, server, queue string) check.Finding {
		c, _ := recorded(dialect, map[string]string{"qstat -B -f": "Server: head\n    " + server + "\n", "qstat -Q -f": "Queue: batch\n    " + queue + "\n"})
		return c.Examine(t.Context(), check.Needs{PassGap: 5 * time.Minute})[2]
	}
	assert.Equal(t, check.Failed, accounting(directive.Torque, "keep_completed = 60", "").Status)
	assert.Equal(t, check.Warning, accounting(directive.Torque, "keep_completed = 300", "").Status)
	assert.Equal(t, check.OK, accounting(directive.Torque, "keep_completed = 0", "keep_completed = 600").Status)
	assert.Contains(t, accounting(directive.Torque, "keep_completed = 3600", "keep_completed = 10").Remedy, "set queue batch keep_completed = 3600")
	assert.Contains(t, accounting(directive.PBS, "job_history_enable = True\n    job_history_duration = 00:01:00", "").Remedy, "job_history_duration = 3600")
}
