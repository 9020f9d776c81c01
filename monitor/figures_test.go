package monitor

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"jobcoach/internal/job"
)

func TestAKillIsMailedHoweverEarlyItCame(t *testing.T) {
	s := newSite(t, "mode: notify\npolicy: strict")
	for id, state := range map[string]job.State{"1": job.OutOfMemory, "2": job.Timeout, "3": job.Failed} {
		j := s.finished(id, 16, 1, 0.01)
		j.State, j.Name, j.TimeLimit = state, string(state), 36
	}
	s.runFor(5)
	kinds := map[string]job.Kind{}
	for _, a := range s.alerts {
		kinds[a.Job.ID] = a.Kind
	}
	assert.Len(t, s.alerts, 2)
	assert.Equal(t, map[string]job.Kind{"1": job.MemOver, "2": job.TimeOut}, kinds)
}

func TestARestartGivesEachBusyThreadAPhysicalCore(t *testing.T) {
	s := newSite(t, strictEnforce)
	full := s.start("1", 32, 15.9)
	quarter := s.start("2", 32, 4)
	full.ThreadsPerCore, quarter.ThreadsPerCore = 2, 2
	s.runFor(60)
	assert.Zero(t, full.stops)
	assert.Equal(t, 1, quarter.stops)
	assert.Equal(t, 8, quarter.Cores)
	assert.Len(t, s.alerts, 1)
}

func TestARunningJobWithDoubtfulUseIsLeftAlone(t *testing.T) {
	for name, change := range map[string]func(*fakeJob){
		"ranks that are not counted": func(j *fakeJob) {
			j.FirstNodeOnly = true
			j.script = "#!/bin/bash\nmpirun ./fit\n"
		},
		"resized": func(j *fakeJob) { j.Doubts.CPU = job.DoubtResized },
	} {
		s := newSite(t, strictEnforce)
		j := s.start("1", 16, 0.01)
		change(j)
		s.runFor(60)
		assert.Zero(t, j.stops, name)
		assert.Empty(t, s.mails, name)
	}
}
