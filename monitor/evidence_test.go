package monitor

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/store"
)

// runWatched is runFor with an agent that reports the point at each pass.
func (s *site) runWatched(minutes int, p job.Point) {
	for range minutes / 5 {
		for _, j := range s.jobs {
			if j.State != job.Running {
				continue
			}
			known, err := s.Store.Timelines(s.t.Context(), []string{j.NodeID()})
			require.NoError(s.t, err)
			line := append(known[j.NodeID()], job.Timeline{Job: j.NodeID(), Node: "n1"})[0]
			p.End, p.Span = s.now.Add(interval), job.Seconds(interval.Seconds())
			line.Add(p)
			require.NoError(s.t, s.Store.Apply(s.t.Context(), store.Batch{Timelines: []job.Timeline{line}}))
		}
		s.runFor(5)
	}
}

func cores(n float64) job.Point { return job.Point{Used: n, Wanted: n} }

func TestWorkThatTheSchedulerMissesSavesAJob(t *testing.T) {
	s := newSite(t, strictEnforce)
	j := s.start("1", 16, 0.01)
	s.runWatched(60, cores(16))
	assert.Empty(t, s.story())
	s.runFor(30)
	assert.Equal(t, 1, j.stops, "with the agent silent, the scheduler's figures count again")
}

func TestASlowStartIsNoWasteButALongOneMakesAChain(t *testing.T) {
	for serialMinutes, want := range map[int][]job.Kind{40: nil, 240: {job.Phases}} {
		s := newSite(t, "mode: notify\npolicy: strict\nstrike_gap: 1d")
		j := s.start("1", 16, 1)
		s.runWatched(serialMinutes, cores(1))
		j.load = 16
		s.runWatched(40, cores(16))
		j.State, j.End = job.Completed, s.now
		s.runFor(5)
		assert.Equal(t, want, s.kinds())
	}
}

func TestAConfinedJobIsToldThatItWantsMore(t *testing.T) {
	s := newSite(t, "mode: notify")
	s.start("1", 2, 2)
	s.runWatched(60, job.Point{Used: 2, Wanted: 8})
	assert.Equal(t, []string{"09:30 1 cpu_over mail 8"}, s.story())
}

func TestIdleGPUs(t *testing.T) {
	idle, busy, unknown := cores(4), cores(4), cores(4)
	idle.GPUs, busy.GPUs = job.Some(0.0), job.Some(0.01)
	const cancelling = standardEnforce + "gpu_cancel: true"
	for name, c := range map[string]struct {
		yaml  string
		first job.Point
		// then is how the job goes on, after its first 90 minutes.
		then      func(*site, *fakeJob)
		want      []string
		cancelled bool
	}{
		"by default only a mail": {standardEnforce, idle, nil, []string{"10:00 mail"}, false},
		"from the start":         {cancelling, idle, nil, []string{"10:00 warn", "10:45 warn", "11:00 cancel"}, true},
		"later":                  {cancelling, busy, nil, []string{"14:30 warn", "15:15 warn", "15:30 cancel"}, true},
		"unknown is not idle":    {cancelling, unknown, nil, []string{"11:30 warn", "12:15 warn", "12:30 cancel"}, true},
		"at work after a failed cancel": {cancelling, idle, func(s *site, _ *fakeJob) {
			s.fault = func(call string, _ bool) error { return map[string]error{"cancel": errInjected}[call] }
			s.runWatched(30, idle)
			s.fault = nil
			s.runWatched(120, busy)
		}, []string{"10:00 warn", "10:45 warn", "17:00 warn", "17:45 warn", "18:00 cancel"}, true},
		"any work resets it":  {cancelling, idle, func(s *site, _ *fakeJob) { s.runWatched(5, busy) }, []string{"10:00 warn", "14:35 warn", "15:20 warn", "15:35 cancel"}, true},
		"kept":                {cancelling, idle, func(_ *site, j *fakeJob) { j.Answer = job.Keep }, []string{"10:00 warn"}, false},
		"consent is required": {cancelling + "\nrequire_consent: true", idle, nil, []string{"10:00 mail"}, false},
		"undelivered":         {cancelling, busy, func(s *site, _ *fakeJob) { s.mailDown = true }, []string{"14:30 warn"}, false},
		"observed":            {"gpu_cancel: true", idle, nil, []string{"10:00 nonewarn", "10:45 nonewarn", "11:00 nonecancel"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, c.yaml)
			j := s.start("1", 4, 4)
			j.GPUs = 2
			s.runWatched(90, c.first)
			if c.then != nil {
				c.then(s, j)
			}
			s.runWatched(330, idle)
			var got []string
			for _, a := range s.alerts {
				if a.Kind == job.GPUIdle {
					got = append(got, a.At.Format("15:04 ")+string(a.Action+a.Would))
				}
			}
			assert.Equal(t, c.want, got)
			assert.Equal(t, c.cancelled, j.State == job.Cancelled)
			if c.cancelled {
				assert.Len(t, s.mails, len(c.want))
			}
		})
	}
}

func TestLowGPUUseIsMailedOnceItAddsUp(t *testing.T) {
	s := newSite(t, "mode: notify")
	for _, c := range []struct {
		id   string
		used job.Maybe[float64]
	}{{"1", job.Some(0.2)}, {"2", job.Some(1.5)}, {"3", job.Maybe[float64]{}}, {"4", job.Some(0.2)}} {
		j := s.finished(c.id, 4, 4, 15)
		j.GPUs, j.GPUsUsed = 2, c.used
		s.runFor(5)
	}
	assert.Equal(t, []string{"09:20 4 gpu_under mail "}, s.story())
}

func TestAnArrayWithIdleGPUsIsMailedAsOneJob(t *testing.T) {
	s, idle := newSite(t, standardEnforce+"gpu_cancel: true"), cores(4)
	idle.GPUs = job.Some(0.0)
	s.start("1_1", 4, 4).GPUs = 1
	s.runWatched(30, idle)
	late := s.start("1_2", 4, 4)
	late.GPUs = 1
	s.runWatched(115, idle)
	assert.Equal(t, []job.State{job.Cancelled, job.Running}, []job.State{s.jobs[0].State, late.State})
	s.runWatched(5, idle)
	assert.Equal(t, job.Cancelled, late.State)
	assert.Len(t, s.mails, 3)
}
