package slurm

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/internal/proc"
	"jobcoach/internal/scheduler"
)

// ofRelease is a cluster with one job, whose squeue prints the fields that it is asked for.
func ofRelease(release string, row record) *Cluster {
	c := recorded(nil)
	c.runner = func(_ context.Context, asked proc.Command) (proc.Output, error) {
		switch {
		case slices.Contains(asked.Args, "--version"):
			return proc.Output{Stdout: "slurm " + release + ".3\n"}, nil
		case slices.Contains(asked.Args, "batch_script"):
			return proc.Output{Stdout: "#!/bin/sh\nsleep 9\n"}, nil
		case asked.Name == "squeue":
			format := strings.ReplaceAll(strings.TrimPrefix(asked.Env[0], "SQUEUE_FORMAT2="), ":"+testDelimiter, "")
			return printed([]record{row}, strings.Split(format, ","), testDelimiter), nil
		}
		return proc.Output{}, nil
	}
	return c
}

func TestWholeNodesAreToldInEveryRelease(t *testing.T) {
	for _, c := range []struct {
		release, overSubscribe, exclusive string
		wholeNodes, ownNodes              bool
	}{
		{"22.05", "OK", "", false, false},
		{"22.05", "NO", "", true, true},
		{"22.05", "USER", "", false, true},
		{"25.11", "NO", "", true, true},
		{"25.11", "TOPO", "", true, true},
		{"26.05", "NO", "NO", false, false},
		{"26.05", "NO", "NODE", true, true},
		{"26.05", "NO", "USER", false, true},
		{"26.05", "YES", "NO", false, false},
	} {
		row := record{"JobID": "7", "JobArrayID": "7", "State": "PENDING", "OverSubscribe": c.overSubscribe, "Exclusive": c.exclusive}
		cluster := ofRelease(c.release, row)
		detail, err := cluster.Detail(t.Context(), job.Job{ID: "7", State: job.Running})
		require.NoError(t, err)
		assert.Equal(t, c.wholeNodes, detail.Obstacle == "it asks for whole nodes", c)
		wait, err := cluster.Wait(t.Context(), "7")
		require.NoError(t, err)
		assert.Equal(t, c.ownNodes, wait.WholeNodes, c)
	}
}

func TestLogsAreFoundInEveryRelease(t *testing.T) {
	for release, c := range map[string]struct{ stdout, stderr, wantOut, wantErr string }{
		"22.05":                {"/w/slurm-7.out", "/w/slurm-7.out", "/w/slurm-7.out", "/w/slurm-7.out"},
		"24.05":                {"/w/slurm-%j.out", "(null)", "/w/slurm-7.out", "/w/slurm-7.out"},
		"24.05, with an error": {"fit.out", "fit.err", "/w/fit.out", "/w/fit.err"},
		"25.11":                {"slurm-%j.out", "(null)", "/w/slurm-7.out", "/w/slurm-7.out"},
		"25.11, by attempt":    {"fit-%r.out", "(null)", "/w/fit-2.out", "/w/fit-2.out"},
		"25.11, an older job":  {"(null)", "(null)", "/w/slurm-7.out", "/w/slurm-7.out"},
	} {
		stdout, stderr := logPaths(record{"JobID": "7", "JobArrayID": "7", "WorkDir": "/w", "RestartCnt": "2", "STDOUT": c.stdout, "STDERR": c.stderr})
		assert.Equal(t, []string{c.wantOut, c.wantErr}, []string{stdout, stderr}, release)
	}
}

func TestAStoredScriptKeepsItsLastNewlineInEveryRelease(t *testing.T) {
	const script = "#!/bin/sh\nsleep 9\n"
	for release, after := range map[string]string{"22.05": "\n", "24.11": ""} {
		c := recorded(map[string]proc.Output{"sacct": {Stdout: "Batch Script for 7\n-----\n" + script + after}})
		assert.Equal(t, script, c.script(t.Context(), job.Job{ID: "7"}), release)
	}
}

func TestANumberThatNoJobCanHaveIsNoFailure(t *testing.T) {
	c := recorded(nil)
	c.runner = func(_ context.Context, asked proc.Command) (proc.Output, error) {
		said := map[string]string{"sacct": "sacct: fatal: Bad job/step specified: 0: JobID can not be zero", "squeue": "squeue: error: Invalid job id: 0"}
		return proc.Output{Stderr: said[asked.Name]}, errors.New("exit status 1")
	}
	listing, err := c.Jobs(t.Context(), scheduler.Query{IDs: []string{"0"}})
	require.NoError(t, err)
	assert.Empty(t, listing.Jobs)
}
