package job

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/testutil/property"
)

var begun = time.Date(2026, 3, 4, 9, 0, 0, 0, time.UTC)

// course is a timeline of one point a minute, from pairs of minutes and cores.
func course(phases ...[2]int) (t Timeline) {
	at := begun
	for _, phase := range phases {
		for range phase[0] {
			at = at.Add(time.Minute)
			t.Add(Point{End: at, Span: 60, Used: float64(phase[1]), Wanted: float64(phase[1]), Program: "gmx", BusyThreads: phase[1]})
		}
	}
	return t
}

func TestATimelineIsBoundedAndKeepsItsTotals(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		var phases [][2]int
		var want, got float64
		for _, cores := range rapid.SliceOfN(rapid.IntRange(0, 64), 1, 200).Draw(t, "cores") {
			phases, want = append(phases, [2]int{2, cores}), want+120*float64(cores)
		}
		line := course(phases...)
		line.Add(line.Points[len(line.Points)-1])
		for _, p := range line.Points {
			got += p.Used * float64(p.Span)
		}
		assert.LessOrEqual(t, len(line.Points), maxPoints)
		assert.InDelta(t, want, got, 0.001)
	})
}

func TestAJobIsSizedByItsPeakPhase(t *testing.T) {
	j := Job{ID: "1", User: "alice", State: Running, Start: begun, Nodes: []string{"n1"}, Elapsed: Some[Seconds](6000), CPU: Some[Seconds](60)}
	now := begun.Add(100 * time.Minute)
	for want, line := range map[float64]Timeline{16: course([2]int{70, 1}, [2]int{30, 16}), 2: course([2]int{3, 16}, [2]int{97, 2})} {
		need, _ := j.WithTimelines([]Timeline{line}, now).Need()
		assert.InDelta(t, want, need, 0.5)
	}
	seen := j.WithTimelines([]Timeline{course([2]int{70, 1}, [2]int{30, 16})}, now)
	require.NotNil(t, seen.Profile)
	assert.Equal(t, []any{"gmx", 16, Seconds(4200)}, []any{seen.Profile.Program, seen.Profile.BusyThreads, seen.Profile.Narrow})
	assert.InDelta(t, 5.5*6000, float64(seen.CPU.Value), 0.001)
}

func TestPartialEvidenceIsNone(t *testing.T) {
	for name, change := range map[string]func(*Job, *Timeline, *time.Time){
		"whole":              func(*Job, *Timeline, *time.Time) {},
		"a silent agent":     func(_ *Job, _ *Timeline, now *time.Time) { *now = now.Add(11 * time.Minute) },
		"a late agent":       func(j *Job, _ *Timeline, _ *time.Time) { j.Elapsed.Value *= 2 },
		"a suspended job":    func(j *Job, _ *Timeline, _ *time.Time) { j.Elapsed.Value /= 2 },
		"a node without one": func(j *Job, _ *Timeline, _ *time.Time) { j.Nodes = []string{"n1", "n2"} },
		"another's claim":    func(_ *Job, line *Timeline, _ *time.Time) { line.User = "bob" },
		"an earlier attempt": func(j *Job, _ *Timeline, now *time.Time) { j.Start = *now },
	} {
		j := Job{ID: "1", User: "alice", State: Running, Start: begun, Nodes: []string{"n1"}, Elapsed: Some[Seconds](3600)}
		line, now := course([2]int{60, 4}), begun.Add(time.Hour)
		change(&j, &line, &now)
		assert.Equal(t, name == "whole", j.WithTimelines([]Timeline{line, line}, now).Profile != nil, name)
	}
}

func TestThePeakOfALongPeriodicJobSurvivesJoining(t *testing.T) {
	var phases [][2]int
	for range 180 {
		phases = append(phases, [2]int{2, 16}, [2]int{6, 1})
	}
	j := Job{State: Running, Start: begun, Elapsed: Some[Seconds](24 * 3600)}
	seen := j.WithTimelines([]Timeline{course(phases...)}, begun.Add(24*time.Hour)).Profile
	assert.InDelta(t, 16, seen.Peak, 0.01)
	assert.Less(t, seen.Narrow, Seconds(6*3600), "its dips are too brief for a chain of jobs")
}

func TestGPUIdlenessIsOnlyWhatWasSeenWithoutABreak(t *testing.T) {
	for name, c := range map[string]struct {
		skipped, unknown, silent int
		want                     Seconds
	}{"whole": {want: 6000}, "a gap": {skipped: 90, want: 600}, "one unknown": {unknown: 20, want: 4800}, "silent since": {silent: 5}} {
		var line Timeline
		for minute := 1; minute <= 100; minute++ {
			if minute != c.skipped {
				line.Add(Point{End: begun.Add(time.Duration(minute) * time.Minute), Span: 60, GPUs: Maybe[float64]{Known: minute != c.unknown}})
			}
		}
		j := Job{State: Running, Start: begun, GPUs: 1, Elapsed: Some[Seconds](6000)}
		j = j.WithTimelines([]Timeline{line}, begun.Add(time.Duration(100+c.silent)*time.Minute))
		assert.Equal(t, []any{c.want, false, Some(0.0)}, []any{j.Profile.GPUIdle, j.Profile.GPUWorked, j.GPUsUsed}, name)
	}
}
