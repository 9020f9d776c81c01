package monitor

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
)

func (s *site) kinds() (kinds []job.Kind) {
	for _, a := range s.alerts {
		kinds = append(kinds, a.Kind)
	}
	return kinds
}

func loaded(load float64) scheduler.Node {
	return scheduler.Node{Cores: 32, Mem: 128 * job.GiB, Load: job.Some(load)}
}

func TestAJobThatGoesIdleLaterIsToldAndNotStopped(t *testing.T) {
	s := newSite(t, standardEnforce)
	j := s.start("1", 16, 16)
	s.runFor(180)
	j.load = 0
	s.runFor(60)
	assert.Equal(t, []string{"12:30 1 cpu_under mail 1"}, s.story())
	assert.Len(t, s.mails, 1)
	assert.Zero(t, j.stops)
}

func TestAJobThatOverloadsItsNodeIsToldWhileItRuns(t *testing.T) {
	s := newSite(t, standardEnforce)
	j := s.start("1", 2, 2)
	for range 12 {
		j.CPU.Value += 6 * 300
		s.runFor(5)
	}
	assert.Equal(t, []job.Kind{job.CPUOver}, s.kinds())
	assert.Equal(t, 8, s.mails[0].Alerts[0].SuggestedCores)
}

func TestNodeLoadIsASecondOpinion(t *testing.T) {
	for name, c := range map[string]struct {
		yaml            string
		load, neighbour float64
		stops, notices  int
	}{
		"the node agrees":         {"", 1, 0, 1, 0},
		"the node is busy":        {"", 16, 0, 0, 1},
		"a neighbour explains it": {"", 16, 15, 1, 0},
		"the site ignores load":   {"ignore_node_load: true", 16, 0, 1, 0},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, strictEnforce+c.yaml)
			s.HasAdmins, s.nodes = true, map[string]scheduler.Node{"n1": loaded(c.load)}
			j := s.start("1", 16, 1)
			if c.neighbour > 0 {
				s.start("2", 16, c.neighbour)
			}
			s.runFor(40)
			assert.Equal(t, c.stops, j.stops)
			require.Len(t, s.mails, c.stops+c.notices)
			assert.Equal(t, c.notices > 0, s.mails[0].Notice != "")
		})
	}
}

func TestIdleNodesOfAJobAreNamed(t *testing.T) {
	s := newSite(t, "mode: notify")
	s.nodes = map[string]scheduler.Node{"n1": loaded(32), "n2": loaded(32), "n3": loaded(0)}
	s.start("1", 96, 64).Nodes = []string{"n1", "n2", "n3"}
	s.runFor(70)
	require.Equal(t, []job.Kind{job.NodeIdle}, s.kinds())
	assert.Equal(t, 2, s.alerts[0].SuggestedNodes)
}

func TestAJobSpreadThinlyIsTold(t *testing.T) {
	s := newSite(t, "mode: notify")
	s.nodes = map[string]scheduler.Node{"n1": loaded(0)}
	s.finished("1", 16, 16, 2).Nodes = []string{"n1", "n2", "n3", "n4"}
	s.runFor(5)
	require.Equal(t, []job.Kind{job.Fragmented}, s.kinds())
	assert.Equal(t, 1, s.alerts[0].SuggestedNodes)
}

func TestTimeLimits(t *testing.T) {
	for name, c := range map[string]struct {
		state job.State
		hours []float64
		want  []job.Kind
	}{
		"two short runs":   {job.Completed, []float64{1, 1}, nil},
		"three short runs": {job.Completed, []float64{1, 2, 1}, []job.Kind{job.TimeUnder}},
		"one needed it":    {job.Completed, []float64{1, 40, 1, 1}, nil},
		"timed out twice":  {job.Timeout, []float64{48, 48}, []job.Kind{job.TimeOut, job.RepeatFailure}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, "mode: notify")
			for i, hours := range c.hours {
				j := s.finished(fmt.Sprint(i), 4, 4, hours)
				j.Name, j.State, j.TimeLimit = "same", c.state, 48*3600
				s.runFor(5)
			}
			assert.Equal(t, c.want, s.kinds())
		})
	}
}

func TestAJobHeldForADayIsToldOnce(t *testing.T) {
	s := newSite(t, "mode: notify")
	j := s.start("1", 4, 4)
	j.State, j.Held, j.Stuck = job.Pending, true, true
	s.runFor(23 * 60)
	assert.Empty(t, s.kinds())
	s.runFor(4 * 60)
	assert.Equal(t, []job.Kind{job.Held}, s.kinds())
}

func TestInteractiveQueuesHaveTheirOwnThresholdsAndNoStops(t *testing.T) {
	s := newSite(t, strictEnforce+"interactive: {queues: [short], min_runtime: 1h}")
	s.start("1", 16, 2)
	s.runFor(90)
	assert.Equal(t, []string{"10:10 1 cpu_under mail 2"}, s.story())
}

// slowObserver reaches only a few jobs before its time is up.
type slowObserver struct {
	scheduler.Observer
	asked map[string]int
}

func (g slowObserver) Measure(ctx context.Context, jobs []job.Job) scheduler.Listing {
	if _, limited := ctx.Deadline(); limited {
		jobs = jobs[:min(len(jobs), 7)]
	}
	for _, j := range jobs {
		g.asked[j.ID]++
	}
	return scheduler.Listing{Jobs: jobs}
}

func TestMeasuringWithinABudgetReachesEveryJobInTurn(t *testing.T) {
	s := newSite(t, "")
	observer := slowObserver{s.Observer, map[string]int{}}
	s.Observer = observer
	want := map[string]int{}
	for i := range 21 {
		s.start(fmt.Sprint(i), 16, 16).Elapsed.Value = 3600
		want[fmt.Sprint(i)] = 2
	}
	s.runFor(6 * 5)
	assert.Equal(t, want, observer.asked)
}
