package monitor

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	gomail "github.com/wneessen/go-mail"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/mail"
	"jobcoach/internal/scheduler"
	"jobcoach/store"
)

// simulation runs the real monitor and mail sender through a storm of faults drawn
// from one seed, then through a calm, and looks at what is left.
type simulation struct {
	*site
	dice   *rand.Rand
	db     *memoryStore
	warns  bool
	stormy bool
	// risk is the chance that a call in the storm goes wrong.
	risk float64
	// late holds stops that timed out, and that the scheduler will still carry out.
	late      []job.Job
	delivered []job.Alert // At is the time of delivery
	broken    []string
	faults    int
}

const (
	stormPasses = 18
	calmPasses  = 16
)

func simulate(t *testing.T, renderer *mail.Renderer, seed uint64, forgetJournal bool) *simulation {
	s := &simulation{site: newSiteWithoutStore(t), dice: rand.New(rand.NewPCG(seed, 0))}
	s.warns, s.risk = s.dice.IntN(2) == 0, 0.3*s.dice.Float64()*s.dice.Float64()
	s.Config = config.Monitor{Mode: config.Enforce, Policy: map[bool]config.Policy{true: config.Standard, false: config.Strict}[s.warns]}
	s.db = newMemoryStore(s.call)
	s.db.forgetsJournal = forgetJournal
	s.Store, s.Controller, s.fault = s.db, checkedStops{&s.cluster, s}, s.strike
	s.Deliver = mail.Sender{Renderer: renderer, Store: s.db, Transport: s.send, Now: func() time.Time { return s.now }}.Deliver
	for _, id := range []string{"1", "2", "3_1", "3_2"}[:1+s.dice.IntN(4)] {
		j := s.start(id, 16, []float64{1, 2, 4, 16}[s.dice.IntN(4)])
		// Names that differ only in a number would be one workload, whose busy runs excuse the idle ones.
		j.Name = map[byte]string{'1': "align", '2': "fit", '3': "sweep"}[id[0]]
	}
	for pass := range stormPasses + calmPasses {
		s.stormy = pass < stormPasses
		if s.stormy && s.dice.IntN(30) == 0 {
			s.anyJob().Answer = job.Keep
		}
		s.crashingPass()
		s.carryOutLateStops()
	}
	s.inspect()
	return s
}

func (s *simulation) anyJob() *fakeJob { return s.jobs[s.dice.IntN(len(s.jobs))] }

// strike may fail a call or kill the monitor, before or after the call takes
// effect; or a job may end at that very moment.
func (s *simulation) strike(string, bool) error {
	if !s.stormy || s.dice.Float64() >= s.risk {
		return nil
	}
	s.faults++
	switch roll := s.dice.IntN(40); {
	case roll < 12:
		panic(errInjected)
	case roll > 12:
		return errInjected
	}
	if j := s.anyJob(); j.State == job.Running && s.dice.IntN(2) == 0 {
		j.State = job.Completed
	} else if !j.State.Ended() {
		j.State, j.Held, j.HeldByStop = job.Cancelled, false, false
	}
	return nil
}

func (s *simulation) send(_ context.Context, id string, _ *gomail.Msg) error {
	return s.call("mail", func() {
		for _, a := range s.db.outbox[id].Alerts {
			a.At = s.now
			s.delivered = append(s.delivered, a)
		}
	})
}

func (s *simulation) carryOutLateStops() {
	s.fault = nil
	for _, j := range s.late {
		if s.find(j.ID).Restarts == j.Restarts {
			require.NoError(s.t, s.Stop(s.t.Context(), j))
		}
	}
	s.late, s.fault = nil, s.strike
}

// checkedStops holds each stop against the policy at the moment it is sent.
type checkedStops struct {
	scheduler.Controller
	*simulation
}

func (c checkedStops) Stop(ctx context.Context, target job.Job) error {
	j := c.find(target.ID)
	c.expect(j, j.load < 16, "was stopped though busy")
	c.expect(j, j.Answer != job.Keep, "was stopped against its owner's word")
	c.expect(j, !c.warns || c.heard(j, func(a job.Alert) bool {
		return a.Action == job.Warn && c.now.Sub(a.At) >= a.Grace.Duration() && a.Grace >= 30*60
	}), "was stopped before the deadline of a delivered warning")
	if c.stormy && c.dice.Float64() < c.risk {
		c.late = append(c.late, target)
		return errInjected
	}
	return c.Controller.Stop(ctx, target)
}

func (s *simulation) expect(j *fakeJob, holds bool, otherwise string) {
	if !holds {
		s.broken = append(s.broken, fmt.Sprintf("job %s %s", j.ID, otherwise))
	}
}

// heard reports whether a mail about the job, or its array, reached the owner.
func (s *simulation) heard(j *fakeJob, like func(job.Alert) bool) bool {
	return slices.ContainsFunc(s.delivered, func(a job.Alert) bool {
		return (a.Job.ID == j.ID || j.Array() != "" && a.Job.Array() == j.Array()) && like(a)
	})
}

// isBusy is also true of an idle task whose array needs the cores for another.
func (s *simulation) isBusy(j *fakeJob) bool {
	return slices.ContainsFunc(s.jobs, func(other *fakeJob) bool { return other.Name == j.Name && other.load == 16 })
}

// isKept takes an answer on one task for its whole array.
func (s *simulation) isKept(j *fakeJob) bool {
	return slices.ContainsFunc(s.jobs, func(other *fakeJob) bool {
		return other.Answer == job.Keep && (other == j || j.Array() != "" && other.Array() == j.Array())
	})
}

func (s *simulation) inspect() {
	journal := s.db.state.Restarts
	s.stormy = false
	require.NoError(s.t, s.Flush(s.t.Context(), s.now))
	for _, j := range s.jobs {
		s.expect(j, j.State != job.Pending, "is still held")
		s.expect(j, j.stops <= 1, "was stopped twice")
		s.expect(j, j.Shape.Mem() == 8*job.GiB && float64(j.Cores) >= j.load, "is too small")
		s.expect(j, j.stops == 0 || j.State == job.Cancelled || s.heard(j, func(a job.Alert) bool { return a.Kind == job.CPUStop }),
			"was stopped, and its owner not told")
		s.expect(j, j.stops > 0 || j.Array() != "" || !s.heard(j, func(a job.Alert) bool { return a.Kind == job.CPUStop }),
			"was said to be stopped, and was not")
		needsNoMail := s.isBusy(j) || j.State != job.Running || s.isKept(j)
		s.expect(j, needsNoMail || s.heard(j, func(job.Alert) bool { return true }), "is idle, and its owner not told")
	}
	for _, a := range s.db.log {
		j := s.find(a.Job.ID)
		heard := s.heard(j, func(sent job.Alert) bool { return sent.Kind == a.Kind })
		delivery, _ := s.db.deliveries[store.DeliveryKey(a)].(store.DeliveryRecord)
		s.expect(j, a.Action == job.NoAction || heard || delivery.State == job.Withdrawn, "lost an alert")
		s.expect(j, heard || delivery.State != job.Sent, "is on record as mailed, and was not")
	}
	for _, r := range journal {
		s.expect(s.find(r.Alert.Job.ID), false, "is still in the journal")
	}
}

func newRenderer(t *testing.T) *mail.Renderer {
	renderer, err := mail.NewRenderer(config.Mail{})
	require.NoError(t, err)
	return renderer
}

func TestTenThousandFaultSchedulesLoseNothing(t *testing.T) {
	renderer, faults, stops := newRenderer(t), 0, 0
	for seed := range uint64(10_000) {
		s := simulate(t, renderer, seed, false)
		require.Empty(t, s.broken, "seed %d: %v", seed, s.story())
		faults += s.faults
		for _, j := range s.jobs {
			stops += j.stops
		}
	}
	t.Logf("%d faults, %d restarts", faults, stops)
	assert.Greater(t, faults, 50_000)
	assert.Greater(t, stops, 10_000)
}

func TestTheSimulationNoticesABrokenJournal(t *testing.T) {
	renderer, held := newRenderer(t), 0
	for seed := range uint64(200) {
		if strings.Contains(fmt.Sprint(simulate(t, renderer, seed, true).broken), "is still held") {
			held++
		}
	}
	t.Logf("%d of 200 schedules leave a job held", held)
	assert.Greater(t, held, 20)
}
