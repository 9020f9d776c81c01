package monitor

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/store"
)

// answering is a cluster that takes its owners' answers.
type answering struct{ *cluster }

func (a answering) Answer(_ context.Context, j job.Job, answer job.Answer, _ string) error {
	return a.call("answer", func() { a.find(j.ID).Answer = answer })
}

// joins has a monitor use a store as that of a named cluster.
func (s *site) joins(db store.Store, name string) *site {
	c, err := store.JoinCluster(s.t.Context(), db, name, name)
	require.NoError(s.t, err)
	s.Store = store.ForCluster(db, c)
	s.Controller = answering{&s.cluster}
	s.Identify = func(context.Context) (job.Naming, error) { return job.Naming{Cluster: name}, nil }
	return s
}

func twoSites(t *testing.T, yaml string) (elm, oak *site) {
	elm = newSite(t, yaml)
	db := elm.Store
	return elm.joins(db, "elm"), newSite(t, yaml).joins(db, "oak")
}

func runBoth(elm, oak *site, minutes int) {
	for range minutes / 5 {
		elm.runFor(5)
		oak.runFor(5)
	}
}

const strictly = "{mode: enforce, policy: strict}"

func TestOnlyTheIdleOneOfTwoJobsWithOneIDIsRestarted(t *testing.T) {
	elm, oak := twoSites(t, strictly)
	idle, busy := oak.start("1", 8, 1), elm.start("1", 8, 8)
	runBoth(elm, oak, 60)
	assert.Equal(t, []int{1, 1}, []int{idle.stops, idle.Cores})
	assert.Equal(t, []int{0, 8}, []int{busy.stops, busy.Cores})
	assert.Empty(t, elm.mails)
	require.Len(t, oak.mails, 1)
	assert.Equal(t, "oak", oak.mails[0].Origin)
	assert.Empty(t, append(elm.problems, oak.problems...))
}

func TestARestartThatWasOpenBeforeClustersHadNamesIsFinished(t *testing.T) {
	elm := newSite(t, strictly)
	elm.finished("0", 1, 1, 1).Cluster = "elm"
	held := elm.start("1", 8, 1)
	elm.fault = func(call string, _ bool) error { return map[string]error{"release": errInjected}[call] }
	elm.runFor(30)
	require.True(t, held.Held)
	elm.fault = nil

	db := elm.Store
	oak := newSite(t, strictly).joins(db, "oak")
	other := oak.start("1", 8, 8)
	other.State, other.Held, other.HeldByStop = job.Pending, true, true
	oak.runFor(40)
	elm.joins(db, "elm").runFor(10)
	assert.Equal(t, []any{job.Running, 1}, []any{held.State, held.Cores})
	assert.Equal(t, []any{true, 8}, []any{other.Held, other.Cores}, "its own owner holds it")
}

func TestEachJobIsInOneDigestAndOneMonthlyReport(t *testing.T) {
	elm, oak := twoSites(t, "mode: notify")
	for _, s := range []*site{elm, oak} {
		s.HasAdmins = true
		s.now = time.Date(2026, 3, 30, 9, 0, 0, 0, time.UTC)
		s.finished("1", 16, 1, 10).End = s.now.Add(time.Minute)
	}
	for range 4 * 24 {
		for _, s := range []*site{elm, oak} {
			s.now = s.now.Add(55 * time.Minute)
			s.runFor(5)
			s.jobs = nil
		}
	}
	for name, s := range map[string]*site{"elm": elm, "oak": oak} {
		var got []string
		for _, m := range s.mails {
			switch {
			case m.Month != nil:
				got = append(got, "month of "+m.Month.OnCluster+strings.Repeat(" job", m.Month.Usage.Jobs))
			case m.Cluster != nil:
				got = append(got, "admins of "+m.Cluster.OnCluster+strings.Repeat(" job", m.Cluster.Usage.Jobs))
			default:
				got = append(got, "digest of "+m.Alerts[0].Job.Cluster)
			}
		}
		assert.ElementsMatch(t, []string{"digest of " + name, "month of " + name + " job", "admins of " + name + " job"}, got)
	}
}

func (s *site) relayKeep(j job.Job) {
	var b store.Batch
	store.Answers.Put(&b, j.Attempt(), store.RelayedAnswer{Job: j, Answer: job.Keep, By: j.User, At: s.now})
	require.NoError(s.t, s.Store.Apply(s.t.Context(), b))
}

func TestARelayedKeepSavesItsJobAndNoOther(t *testing.T) {
	elm, oak := twoSites(t, strictly)
	kept, twin, later := oak.start("1", 8, 1), elm.start("1", 8, 1), oak.start("2", 8, 1)
	oak.relayKeep(kept.Job)
	earlier := later.Job
	earlier.Start = earlier.Start.Add(-time.Hour)
	oak.relayKeep(earlier)
	runBoth(elm, oak, 60)
	assert.Equal(t, job.Keep, kept.Answer)
	assert.Equal(t, []int{0, 1, 1}, []int{kept.stops, twin.stops, later.stops})
	left, err := store.Answers.All(t.Context(), oak.Store)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestARelayedKeepHoldsAtTheLastMomentAndIfTheSchedulerRefusesIt(t *testing.T) {
	_, oak := twoSites(t, strictly)
	j := oak.start("1", 8, 1)
	oak.fault = func(call string, done bool) error {
		if call == "save" && done {
			oak.relayKeep(j.Job)
		}
		return map[string]error{"answer": errInjected}[call]
	}
	oak.runFor(90)
	assert.Zero(t, j.stops)
	assert.ErrorIs(t, oak.problems[0], errInjected)
}
