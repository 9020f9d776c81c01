package pbs

import (
	"context"
	"testing"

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
