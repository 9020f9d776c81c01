package slurm

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/doctor/check"
	"jobcoach/internal/job"
	"jobcoach/internal/proc"
	"jobcoach/internal/scheduler"
)

func content(t *testing.T, name string) string {
	data, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return string(data)
}

// The captures are those of test/guest/run. Each JSON file is what a job's program said of itself.
func TestCapturesWithCgroups(t *testing.T) {
	for release, hasCache := range map[string]bool{"22.05": false, "24.11": true} {
		dir := "cgroups-" + release + "/"
		c := recorded(map[string]proc.Output{
			"sacct":    printed(capture(t, dir+"sacct.txt"), accountingFields, testDelimiter),
			"scontrol": {Stdout: content(t, dir+"config.txt")},
			"sinfo":    {Stdout: content(t, dir+"sinfo.txt")},
		})
		listing, err := c.Jobs(t.Context(), scheduler.Query{IDs: []string{"1"}, Ended: true})
		require.NoError(t, err)
		jobs := map[string]job.Job{}
		for _, j := range listing.Jobs {
			jobs[j.Name] = j.WithoutDoubtfulUse()
		}
		assert.Len(t, listing.Jobs, 6, release)

		for _, name := range []string{"streaming", "detached", "confined", "threads"} {
			var truth struct {
				CPU float64 `json:"cpu_seconds"`
				Mem float64 `json:"mem_bytes"`
			}
			require.NoError(t, json.Unmarshal([]byte(content(t, dir+name+".json")), &truth))
			j := jobs[name]
			assert.InEpsilon(t, truth.CPU, float64(j.CPU.Value), 0.1, release, name)
			assert.Equal(t, hasCache, j.MemHasCache, release, name)
			assert.Equal(t, job.Some(true), j.Confined, release, name)
			switch {
			case name == "streaming" && hasCache:
				assert.True(t, j.CacheFillsMemory(), release)
			case !hasCache:
				assert.True(t, j.MemIsUpperBound(), "22.05 counts huge pages twice")
				assert.InEpsilon(t, truth.Mem, float64(j.MemPeakFloor), 0.1, name)
				assert.Equal(t, job.Bytes(truth.Mem), j.WithNodePeaks([]job.Bytes{job.Bytes(truth.Mem)}, job.FromAgent).MemPeak, name)
			default:
				assert.InEpsilon(t, truth.Mem, float64(j.MemPeak), 0.1, release, name)
			}
		}
		threads := jobs["threads"]
		assert.Equal(t, 4, threads.PhysicalCores(), release)
		assert.Equal(t, []any{job.OutOfMemory, "0"}, []any{jobs["killed"].State, jobs["killed"].KilledStep}, release)
		resized := jobs["resized"]
		assert.Equal(t, []any{job.Completed, 2, job.DoubtResized}, []any{resized.State, len(resized.Nodes), resized.Doubts.CPU}, release)
		assert.InDelta(t, resized.End.Sub(resized.Start).Seconds(), float64(resized.Elapsed.Value), 1, release)
	}
}

func TestAQueryByStateGetsTheEarlierPiecesOfAResizedJob(t *testing.T) {
	rows := capture(t, "sacct-resized.txt")
	c := &Cluster{delimiter: func() string { return testDelimiter }}
	c.runner = func(_ context.Context, call proc.Command) (proc.Output, error) {
		switch {
		case call.Name != "sacct":
			return proc.Output{}, nil
		case slices.Contains(call.Args, "--jobs=922"):
			return printed(rows, accountingFields, testDelimiter), nil
		}
		return printed(rows[3:], accountingFields, testDelimiter), nil
	}
	listing, err := c.Finished(t.Context(), time.Unix(1798709870, 0), time.Unix(1798709890, 0))
	require.NoError(t, err)
	require.Len(t, listing.Jobs, 1)
	j := listing.Jobs[0]
	assert.Equal(t, []any{4, job.Seconds(27), false, job.DoubtResized}, []any{j.Cores, j.Elapsed.Value, j.Interactive, j.Doubts.Mem})
}

func TestAResizedJobsScriptIsReadOnce(t *testing.T) {
	once := "Batch Script for 9\n--------\n#!/bin/bash\nsleep 1\n\n"
	c := recorded(map[string]proc.Output{"sacct": {Stdout: once + once}})
	stored, err := c.stored(t.Context(), job.Job{ID: "9"}, "--batch-script")
	require.NoError(t, err)
	assert.Equal(t, "#!/bin/bash\nsleep 1\n\n", stored)
}

func TestTheSettingsSayWhatTheFiguresShow(t *testing.T) {
	examine := func(release string, changes ...string) (remedies string) {
		config := strings.NewReplacer(changes...).Replace(content(t, "cgroups-"+release+"/config.txt"))
		c := recorded(map[string]proc.Output{"scontrol": {Stdout: config}, "sinfo": {Stdout: "n1|16|2|8|2|\n"}})
		settings, err := c.config(t.Context())
		require.NoError(t, err)
		for _, f := range c.examineFigures(t.Context(), settings) {
			assert.Equal(t, check.OK, f.Status)
			remedies += f.Check + ": " + f.Remedy + "\n"
		}
		assert.Empty(t, c.measuring(t.Context()).threads, "its CPUs are cores")
		return remedies
	}
	assert.Contains(t, examine("22.05"), "memory: upgrade Slurm to 23.02.6")
	assert.Contains(t, examine("22.05", "cgroup/v2", "cgroup/v1"), "memory: \n")
	assert.Contains(t, examine("22.05", "22.05.8", "23.02.7"), "memory: \nkills: \ncores: run jobcoach agent")
	assert.Contains(t, examine("24.11"), "memory: run jobcoach agent")
	assert.Contains(t, examine("24.11", "24.11", "25.11"), "memory: add no_file_cache")
	assert.Contains(t, examine("24.11", "24.11", "25.11", "Params     = (null)", "Params = no_file_cache"), "memory: \n")
	assert.Contains(t, examine("24.11", "= yes", "= no"), "ConstrainRAMSpace=yes in cgroup.conf\ncores: \n")
}
