package slurm

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/internal/proc"
)

func TestOnlyTheSignalsOfAStopCountAsTerminated(t *testing.T) {
	for status, want := range map[string]bool{"15": true, "9": true, "36608": true, "0": false, "11": false, "256": false, "3840": false} {
		c := recorded(map[string]proc.Output{"squeue": {Stdout: "7_1" + testDelimiter + status + testDelimiter + "\n"}})
		got, err := c.wasTerminated(t.Context(), "7_1")
		require.NoError(t, err)
		assert.Equal(t, want, got, status)
	}
}

func TestAStopRevivesOnlyAJobThatIsGivenAsFailed(t *testing.T) {
	var sent []string
	c := &Cluster{runner: func(_ context.Context, call proc.Command) (proc.Output, error) {
		sent = append(sent, strings.Join(call.Args, " "))
		return proc.Output{}, nil
	}}
	for _, state := range []job.State{job.Running, job.Failed} {
		require.NoError(t, c.Stop(t.Context(), job.Job{ID: "7", State: state}))
	}
	assert.Equal(t, []string{"requeuehold Incomplete 7", "requeuehold 7"}, sent)
}

func TestEachKindOfHoldIsToldApart(t *testing.T) {
	for reason, want := range map[string][]bool{
		"job requeued in held state":  {true, false},
		"launch failed requeued held": {false, true},
		"JobHeldUser":                 {false, false},
	} {
		row := record{"JobID": "7", "JobArrayID": "7", "State": "PENDING", "PriorityLong": "0", "Reason": reason}
		status, err := ofRelease("22.05", row).Status(t.Context(), job.Job{ID: "7"})
		require.NoError(t, err)
		assert.True(t, status.Held, reason)
		assert.Equal(t, want, []bool{status.HeldByStop, status.LaunchFailed}, reason)
	}
}
