package monitor

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
)

func TestOneDigestADayAndTheSameAdviceWeekly(t *testing.T) {
	s := newSite(t, "mode: notify")
	s.finished("1", 16, 2, 1)
	s.runFor(60)
	s.finished("2", 16, 4, 1)
	s.finished("3", 4, 8, 1)
	s.finished("4", 4, 8, 1).User = "bob"
	s.runFor(21 * 60)
	assert.Empty(t, s.mails)
	s.runFor(60)
	require.Len(t, s.mails, 2)
	assert.Equal(t, "alice", s.mails[0].User)
	assert.Len(t, s.mails[0].Alerts, 3)

	s.jobs, s.alerts = nil, nil
	s.finished("5", 16, 2, 1)
	s.runFor(5)
	s.jobs, s.now = nil, s.now.Add(7*day)
	s.finished("6", 16, 2, 1)
	s.runFor(5)
	assert.Equal(t, []string{"08:05 5 cpu_under none 2", "08:10 6 cpu_under mail 2"}, s.story())
}

func TestSmallWasteAddsUpToTheFloor(t *testing.T) {
	s := newSite(t, "mode: notify")
	for i := range 4 {
		s.finished(fmt.Sprint("7_", i), 4, 1, 0.5)
		s.finished(fmt.Sprint(10+i), 4, 1, 0.5)
	}
	for i := range 3 {
		s.finished(fmt.Sprint(20+i), 4, 1, 0.5).Name = "sweep"
	}
	s.runFor(15)
	assert.Equal(t, []string{"09:05 7_2 cpu_serial mail 1", "09:05 22 cpu_serial mail 1"}, s.story())
}

func TestAnArrayIsSizedForItsMostDemandingTask(t *testing.T) {
	s := newSite(t, "mode: notify\npolicy: strict")
	for i, peak := range []job.Bytes{1, 20, 2} {
		j := s.finished(fmt.Sprint("7_", i), 8, 1+3*float64(i), 1)
		j.Mem, j.MemPeak = 64*job.GiB, peak*job.GiB
	}
	s.runFor(10)
	assert.Equal(t, []string{"09:05 7_0 cpu_under mail 7", "09:05 7_0 mem_under mail 24 GiB"}, s.story())
	assert.Len(t, s.mails, 2)
}

func TestAnArrayIsNotMadeSmallerWhileATaskRuns(t *testing.T) {
	s := newSite(t, "mode: notify\npolicy: strict")
	slow := s.start("7_9", 1, 1)
	slow.Mem, slow.MemPeak, slow.TimeLimit = 64*job.GiB, 20*job.GiB, 100*3600
	for i := range 5 {
		j := s.finished(fmt.Sprint("7_", i), 1, 1, 0.5)
		j.Name, j.Mem, j.MemPeak, j.TimeLimit = slow.Name, slow.Mem, job.GiB, slow.TimeLimit
	}
	s.runFor(240)
	assert.Empty(t, s.mails)
	slow.State = job.Completed
	s.runFor(10)
	require.Len(t, s.mails, 2)
	memory, limit := s.mails[0].Alerts[0], s.mails[1].Alerts[0]
	assert.Equal(t, []any{"7_9", 24 * job.GiB}, []any{memory.Job.ID, memory.SuggestedMem})
	assert.GreaterOrEqual(t, limit.SuggestedTime, job.Seconds(6*3600))
	assert.Equal(t, memory.Recommended, limit.Recommended)
}

func TestADigestGivesOneFigureForAWorkload(t *testing.T) {
	s := newSite(t, "mode: notify")
	small := s.finished("1", 1, 1, 1)
	small.Name, small.Mem, small.MemPeak = "call", 16*job.GiB, 4*job.GiB
	s.runFor(60)
	killed := s.finished("2", 1, 1, 1)
	killed.Name, killed.Mem, killed.State = "call", 16*job.GiB, job.OutOfMemory
	s.runFor(23 * 60)
	assert.Equal(t, []string{"09:05 1 mem_under mail 5 GiB", "10:05 2 mem_over mail 20 GiB"}, s.story())
	require.Len(t, s.mails, 1)
	require.Len(t, s.mails[0].Alerts, 1)
	assert.Equal(t, 20*job.GiB, s.mails[0].Alerts[0].SuggestedMem)
}

func TestFinishedJobsAreJudgedWhileTheControllerIsDown(t *testing.T) {
	s := newSite(t, strictEnforce)
	s.finished("1", 16, 2, 1)
	s.fault = func(call string, _ bool) error { return map[string]error{"running": errInjected}[call] }
	require.ErrorIs(t, s.Pass(t.Context(), s.now), errInjected)
	assert.Len(t, s.mails, 1)
}
