package site

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/config/yamlfile"
	"jobcoach/internal/job"
)

func TestWidth(t *testing.T) {
	for _, c := range []struct {
		of, hours, nodes int
		want             string
	}{
		{512, 200, 128, "50 h, 3200, 0.87%, 29%"},
		{512, 200, 256, "100 h, 12800, 3.47%, 17%"},
		{140, 50, 64, "23 h, 731, 0.73%, 47%"},
	} {
		w, wide := Queue{NodeCount: c.of, MaxTime: time.Duration(c.hours) * time.Hour}.Width(c.nodes, 10*3600)
		assert.True(t, wide)
		assert.Equal(t, c.want, fmt.Sprintf("%.0f h, %.0f, %.2f%%, %.0f%%", w.Collect/3600, w.Idle/3600, 100*w.MonthShare, 100*w.Efficiency))
	}
	for name, q := range map[string]Queue{"size unknown": {MaxTime: time.Hour}, "no time limit": {NodeCount: 512}, "narrow": {NodeCount: 5000, MaxTime: time.Hour}} {
		_, wide := q.Width(128, 3600)
		assert.False(t, wide, name)
	}
}

func TestCapsSurviveASiteFile(t *testing.T) {
	limits := Limits{
		Queues:   map[string]Queue{"short": {NodeCount: 3, QOS: "free"}},
		QOS:      map[string]QOS{"free": {UsageFactor: new(0.0), UsageFactorSafe: true, RunningCoreHours: 1000.0 / 60, OverridesQueue: true}},
		Accounts: map[string]Account{"a": {Parent: "b", RunningCoreHours: 2e6, DefaultQOS: "free"}, "b": {Parent: "a", RunningCoreHours: 5}},
	}
	var read Site
	require.NoError(t, yamlfile.Parse("site.yaml", limits.YAML(), &read))
	assert.Equal(t, limits, read.Limits)

	lowest, _ := limits.AccountCap("a")
	assert.Equal(t, Cap{Account: "b", Limit: 5 * 3600}, lowest, "also in a circle")
	ofQueue, _ := limits.QOSCap("normal", "short")
	assert.Equal(t, Cap{QOS: "free", Limit: 1000 * 60}, ofQueue)
}

func TestPolicyMistakesAreNamed(t *testing.T) {
	for source, want := range map[string]string{
		"development: {max_time: 1h}": "give reservation", "bonus: {qos: bonus}": "give max_time", "bonus: {maxtime: 1h}": "did you mean max_time?",
	} {
		assert.ErrorContains(t, yamlfile.Parse("site.yaml", source, &Site{}), want)
	}
}

func TestLimitsAreWrittenAsASiteFile(t *testing.T) {
	limits := Limits{
		Scheduler: "slurm", SlurmVersion: "23.10",
		Queues: map[string]Queue{
			"gpu":  {Default: true, MaxTime: 24 * time.Hour, MaxMem: job.GiB, Nodes: []Node{{Cores: 8}, {Cores: 32, Mem: job.GiB, GPUs: 2, GPUTypes: []string{"a100", "2080"}}}},
			"open": {},
		},
		QOS: map[string]QOS{"free": {MaxTime: 90 * time.Minute, RunningCoreHours: 2e6, UsageFactor: new(0.0)}},
	}
	assert.Equal(t, `scheduler: slurm
slurm_version: "23.10"
queues:
  gpu:
    default: true
    max_time: 24h
    max_mem: 1024M
    nodes:
      - {cores: 8, mem: 0M}
      - {cores: 32, mem: 1024M, gpus: 2, gpu_types: [a100, "2080"]}
  open: {}
qos:
  free:
    max_time: 1h30m
    running_core_hours: 2000000
    usage_factor: 0
`, limits.YAML())
	assert.Equal(t, "# The scheduler sets no limits.\n", Limits{Queues: map[string]Queue{}}.YAML())
}

func TestOddNamesSurviveASiteFile(t *testing.T) {
	for _, name := range []string{"no", "null", "~", "007", "1e3", "12:30", "a:b", "a: b", "a #b", "-", "- x", "*x", "&x", "[x]", "{x}", "a,b", "it's", `"x"`, "é"} {
		limits := Limits{
			Queues:   map[string]Queue{name: {QOS: name, Nodes: []Node{{Cores: 1, GPUs: 1, GPUTypes: []string{name}}}}},
			QOS:      map[string]QOS{name: {}},
			Accounts: map[string]Account{name: {Parent: name}},
		}
		var read Site
		if assert.NoError(t, yamlfile.Parse("site.yaml", limits.YAML(), &read), name) {
			assert.Equal(t, limits, read.Limits, name)
		}
	}
}
