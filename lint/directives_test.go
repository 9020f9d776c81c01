package lint

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// directiveCase is a submission, and what the real scheduler made of it.
type directiveCase struct {
	ID       string
	Script   *string
	Args     []string
	Env      map[string]string
	Accepted bool
	Stderr   string
	Request  map[string]any
}

func readCases[T any](t testing.TB, path string) (cases []T) {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	for line := range strings.Lines(string(content)) {
		var c T
		require.NoError(t, json.Unmarshal([]byte(line), &c))
		cases = append(cases, c)
	}
	return cases
}

var refusedByCluster = regexp.MustCompile(`Batch job submission failed|invalid partition specified|QOS`)

func TestAcceptedSlurmScriptsGiveSlurmsOwnRequest(t *testing.T) {
	for _, c := range readCases[directiveCase](t, "testdata/directives/slurm.jsonl") {
		if !c.Accepted {
			continue
		}
		t.Run(c.ID, func(t *testing.T) {
			report, err := c.check()
			require.NoError(t, err)
			assert.False(t, isRefused(report), report.Text())
			r := report.Request
			minutes := float64(r.TimeSeconds) / 60
			got := map[string]any{
				"nodes": float64(r.Nodes), "tasks": float64(r.Tasks), "cpus_per_task": float64(r.CPUsPerTask),
				"cpus_total": float64(r.Cores), "mem_per_node_mib": float64(r.MemPerNodeBytes >> 20),
				"mem_per_cpu_mib": float64(r.MemPerCPUBytes >> 20), "time_minutes": minutes,
				"partition": r.Queue, "job_name": r.Name, "gpus": float64(r.GPUs),
			}
			if r.TimeSeconds < 0 {
				got["time_minutes"] = -1.0
			}
			if c.ID == "nodes-range" {
				delete(c.Request, "cpus_total") // the controller shows 1 core for 2 nodes until it starts
			}
			for key, want := range c.Request {
				assert.Equal(t, want, got[key], key)
			}
		})
	}
}

func (c directiveCase) check() (Report, error) {
	opts := Options{Scheduler: "slurm", Args: c.Args}
	for name, value := range c.Env {
		opts.Env = append(opts.Env, name+"="+value)
	}
	if i := slices.IndexFunc(c.Args, func(arg string) bool { return strings.HasPrefix(arg, "--wrap") }); i >= 0 && c.Script == nil {
		opts.Wrapped = true
		c.Script = new(strings.TrimPrefix(strings.Join(c.Args[i:], " "), "--wrap")[1:])
	}
	if c.Script == nil {
		c.Script = new("")
	}
	return Check("job.sh", []byte(*c.Script), opts)
}

func TestWhatSbatchRefusesIsAnError(t *testing.T) {
	for _, c := range readCases[directiveCase](t, "testdata/directives/slurm.jsonl") {
		if c.Accepted || refusedByCluster.MatchString(c.Stderr) {
			continue
		}
		t.Run(c.ID, func(t *testing.T) {
			report, err := c.check()
			assert.True(t, err != nil || isRefused(report), "sbatch said: %s", c.Stderr)
		})
	}
}

func TestPBSScriptsAreReadAsQsubReadsThem(t *testing.T) {
	for _, c := range readCases[directiveCase](t, "testdata/directives/pbs.jsonl") {
		t.Run(c.ID, func(t *testing.T) {
			report, err := Check("job.sh", []byte(*c.Script), Options{Scheduler: "pbs", Args: c.Args})
			require.NoError(t, err)
			require.Equal(t, !c.Accepted, isRefused(report), "qsub said: %s\n%s", c.Stderr, report.Text())
			r := report.Request
			got := map[string]any{
				"nodes": float64(r.Nodes), "tasks": float64(r.Tasks), "cpus_total": float64(r.Cores), "gpus": float64(r.GPUs),
				"mem_total_mib": float64((r.MemBytes + 1<<20 - 1) >> 20), "time_seconds": float64(r.TimeSeconds), "queue": r.Queue, "job_name": r.Name,
			}
			for key, want := range c.Request {
				assert.Equal(t, want, got[key], key)
			}
		})
	}
}

// isRefused reports whether a finding says that the client refuses the script.
func isRefused(r Report) bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool {
		isFatal := strings.Contains(f.Message, " refuses ") || f.Rule == "crlf" || f.Rule == "nul-byte" || strings.Contains(f.Message, "BOM")
		return f.Severity == Error && isFatal
	})
}

func TestTheSitesReleaseDecidesWhereReleasesDiffer(t *testing.T) {
	for directive, refusedBy := range map[string][]string{
		`--job-name=two\ words`:          {"", "22.05.8", "23.11.4"},
		"--exclusive --oversubscribe":    {"23.11.4", "24.05.1", "26.05.3"},
		"--gres=gpu:1 --gpus-per-node=1": {"26.05.3"},
	} {
		for _, release := range []string{"", "22.05.8", "23.11.4", "24.05.1", "26.05.3"} {
			var site Site
			site.Limits.SlurmVersion = release
			report, err := Check("job.sh", []byte("#!/bin/bash\n#SBATCH "+directive+"\n./run\n"), Options{Site: &site})
			require.NoError(t, err)
			assert.Equal(t, slices.Contains(refusedBy, release), isRefused(report), "%s on %q", directive, release)
		}
	}
}
