package monitor

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
)

const (
	strictEnforce   = "mode: enforce\npolicy: strict\n"
	standardEnforce = "mode: enforce\n"
)

func TestEachModeAndPolicyOnAnIdleJob(t *testing.T) {
	for yaml, want := range map[string]struct {
		story        []string
		mails, stops int
	}{
		strictEnforce:                   {[]string{"09:25 1 cpu_stop resize 2"}, 1, 1},
		"mode: notify\npolicy: strict":  {[]string{"09:25 1 cpu_under mail 2"}, 1, 0},
		"policy: strict":                {[]string{"09:25 1 cpu_stop would-resize 2"}, 0, 0},
		standardEnforce:                 {[]string{"09:30 1 cpu_under warn 2", "10:00 1 cpu_stop resize 2"}, 2, 1},
		"mode: notify":                  {[]string{"09:30 1 cpu_under mail 2"}, 0, 0},
		"":                              {[]string{"09:30 1 cpu_under would-warn 2", "10:00 1 cpu_stop would-resize 2"}, 0, 0},
		strictEnforce + "strike_gap: 0": {[]string{"09:20 1 cpu_stop resize 2"}, 1, 1},
		strictEnforce + "queues: {short: {min_runtime: 1h}, long: {min_runtime: 1m}}": {[]string{"10:10 1 cpu_stop resize 2"}, 1, 1},
	} {
		t.Run(yaml, func(t *testing.T) {
			s := newSite(t, yaml)
			idle := s.start("1", 16, 2)
			s.start("2", 16, 15)
			s.runFor(180)
			assert.Equal(t, want.story, s.story())
			assert.Len(t, s.mails, want.mails)
			assert.Equal(t, want.stops, idle.stops)
			assert.Equal(t, 8*job.GiB, idle.Mem)
			assert.Empty(t, s.problems)
		})
	}
}

func TestJobsThatAreLeftAlone(t *testing.T) {
	for name, change := range map[string]func(*fakeJob){
		"exempt user":        func(j *fakeJob) { j.User = "vip" },
		"exempt account":     func(j *fakeJob) { j.Account = "ops" },
		"exempt queue":       func(j *fakeJob) { j.Queue = "debug" },
		"exempt reservation": func(j *fakeJob) { j.Reservation = "course" },
		"exempt qos":         func(j *fakeJob) { j.QOS = "high" },
		"not measured":       func(j *fakeJob) { j.unmeasured = true },
		"hardware threads":   func(j *fakeJob) { j.CoresAsked, j.load = 8, 8 },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, strictEnforce+"exempt: {users: [vip], accounts: ops, queues: [debug], reservations: [course], qos: [high]}")
			j := s.start("1", 16, 1)
			change(j)
			s.runFor(60)
			j.State = job.Completed
			s.runFor(5)
			assert.Empty(t, s.story())
		})
	}
}

func TestJobsThatAreMailedAndNeverRestarted(t *testing.T) {
	for reason, change := range map[string]func(*fakeJob){
		"it has run for over 2 h":               func(j *fakeJob) { j.Elapsed.Value, j.CPU.Value = 7200, 14400 },
		"it is interactive":                     func(j *fakeJob) { j.Interactive = true },
		"it is marked as not rerunnable":        func(j *fakeJob) { j.NoRerun = true },
		"it uses a GPU":                         func(j *fakeJob) { j.GPUs = 1 },
		"only its first node could be measured": func(j *fakeJob) { j.FirstNodeOnly, j.Hosts.Load = true, job.Some(2.0) },
		"line 2 of its script sets -t to 16, which does not fit 2 cores": func(j *fakeJob) {
			j.script = "#!/bin/bash\nbwa mem -t 16 ref.fa\n"
		},
	} {
		t.Run(reason, func(t *testing.T) {
			s := newSite(t, strictEnforce)
			j := s.start("1", 16, 2)
			change(j)
			s.runFor(60)
			j.State = job.Completed
			s.runFor(5)
			require.Len(t, s.alerts, 1)
			assert.Equal(t, job.Mail, s.alerts[0].Action)
			assert.Equal(t, reason, s.alerts[0].Reason)
			assert.Len(t, s.mails, 1)
			assert.Zero(t, j.stops)
		})
	}
}

func TestAJobIsRestartedOnlyOnce(t *testing.T) {
	s := newSite(t, strictEnforce)
	j := s.start("1", 32, 8)
	s.runFor(25)
	j.load = 1
	s.runFor(60)
	assert.Equal(t, []string{"09:25 1 cpu_stop resize 8", "09:55 1 cpu_serial mail 1"}, s.story())
	assert.Equal(t, "it was restarted once already", s.alerts[1].Reason)
}

func TestStrikesMustComeInARow(t *testing.T) {
	s := newSite(t, strictEnforce)
	j := s.start("1", 16, 1)
	s.runFor(15)
	j.unmeasured = true
	s.runFor(5)
	j.unmeasured = false
	s.runFor(30)
	assert.Equal(t, []string{"09:35 1 cpu_stop resize 1"}, s.story())
}

func TestASlowStartIsNotWasteUnderStandard(t *testing.T) {
	s := newSite(t, standardEnforce)
	j := s.start("1", 16, 1)
	s.runFor(25)
	j.load = 16
	s.runFor(90)
	assert.Empty(t, s.story())
}

func TestAStopWaitsForTheWarningToBeDelivered(t *testing.T) {
	s := newSite(t, standardEnforce)
	s.start("1", 16, 1)
	s.mailDown = true
	s.runFor(60)
	s.mailDown = false
	s.runFor(60)
	assert.Equal(t, []string{"09:30 1 cpu_serial warn 1", "10:35 1 cpu_stop resize 1"}, s.story())
}

func TestAWarningLapsesWhenTheJobGetsBusy(t *testing.T) {
	s := newSite(t, standardEnforce)
	j := s.start("1", 16, 1)
	s.runFor(35)
	j.load = 16
	s.runFor(5)
	j.load = 1
	s.runFor(40)
	assert.Equal(t, []string{"09:30 1 cpu_serial warn 1", "10:00 1 cpu_under warn 2"}, s.story())
}

func TestTheOwnerCanObjectToAWarning(t *testing.T) {
	s := newSite(t, standardEnforce)
	j := s.start("1", 16, 1)
	s.runFor(35)
	j.NoRerun = true
	s.runFor(120)
	assert.Equal(t, []string{"09:30 1 cpu_serial warn 1"}, s.story())
}

func TestAPretendedWarningDoesNotCountOnceEnforcing(t *testing.T) {
	s := newSite(t, "")
	s.start("1", 16, 1)
	s.runFor(55)
	s.Config.Mode = config.Enforce
	s.runFor(40)
	assert.Equal(t, []string{"09:30 1 cpu_serial would-warn 1", "10:00 1 cpu_serial warn 1", "10:30 1 cpu_stop resize 1"}, s.story())
}

func TestAnArrayGetsOneWarningAndOneStopMail(t *testing.T) {
	s := newSite(t, standardEnforce)
	for task := range 5 {
		s.start(fmt.Sprint("7_", task), 8, 1)
	}
	s.runFor(90)
	assert.Len(t, s.alerts, 1+5)
	assert.Len(t, s.mails, 2)
}

func TestAtMostTenStopsAPassTheLargestFirst(t *testing.T) {
	s := newSite(t, strictEnforce)
	for i := range 12 {
		s.start(fmt.Sprint(i), 8+i, 1)
		s.start(fmt.Sprint(100+i), 8, 8)
	}
	s.runFor(25)
	assert.Len(t, s.alerts, 10)
	assert.Zero(t, s.find("0").stops+s.find("1").stops)
	s.runFor(5)
	assert.Len(t, s.alerts, 12)
}

func TestNothingIsStoppedWhileMostJobsLookIdle(t *testing.T) {
	s := newSite(t, strictEnforce)
	for i := range 20 {
		s.start(fmt.Sprint(i), 8, map[bool]float64{true: 0, false: 8}[i < 11])
	}
	s.runFor(30)
	assert.Empty(t, s.story())
	assert.ErrorContains(t, s.problems[0], "11 of 20 judged jobs look idle")
}
