package slurm

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"jobcoach/internal/job"
	"jobcoach/internal/proc"
)

func TestAccountingNamesTheLogsFromRelease2405(t *testing.T) {
	rows := table(`JobIDRaw|User|Start|ExitCode|WorkDir|SubmitLine|StdOut|StdErr
		9|alice|100|1:0|/w|sbatch a.sh|/w/%x-%A_%3a.out|err/%j.%N`)
	c := recorded(nil)
	c.runner = func(_ context.Context, command proc.Command) (proc.Output, error) {
		switch {
		case command.Name == "squeue":
			return proc.Output{}, nil
		case slices.Contains(command.Args, "--version"):
			return proc.Output{Stdout: "slurm 24.05.1"}, nil
		}
		return printed(rows, slices.Concat(recordedLogFields, []string{"StdOut", "StdErr"}), testDelimiter), nil
	}
	own := &job.Job{ID: "7_2", Serial: 9, User: "alice", Name: "fit", Nodes: []string{"n3"}, Start: time.Unix(100, 0)}
	recycled := &job.Job{ID: "9", Serial: 9, User: "bob", Start: time.Unix(100, 0)}
	files := c.FindLogs(t.Context(), []*job.Job{own, recycled}, nil)
	assert.Equal(t, []string{"/w/fit-7_002.out", "/w/err/9.n3", ""}, []string{files[0].Stdout, files[0].Stderr, files[1].Stdout})
}

func TestExitCodes(t *testing.T) {
	for written, want := range map[string][2]int{"1:0": {1, 0}, "0:11": {0, 11}, "0:125": {0, 0}, "0:53": {0, 0}, "01:00": {0, 0}, "0:11:00": {0, 0}, "": {0, 0}} {
		code, signal := exitOf(record{"ExitCode": written})
		assert.Equal(t, want, [2]int{code, signal}, written)
	}
}
