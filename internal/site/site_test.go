package site

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/config/yamlfile"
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
