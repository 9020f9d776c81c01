package monitor

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/store"
	"jobcoach/store/backend"
)

// exempt writes through another cluster's part of the store, as that cluster's server would.
func (s *site) exempt(length time.Duration) {
	var b store.Batch
	store.Exemptions.Put(&b, "alice", store.Exemption{By: "admin", Until: s.now.Add(length)})
	require.NoError(s.t, store.ForCluster(s.Store, store.Cluster{Name: "other"}).Apply(s.t.Context(), b))
}

func (s *site) runUntilAlerts(count int) {
	for i := 0; len(s.alerts) < count; i++ {
		require.Less(s.t, i, 100)
		s.runFor(5)
	}
}

func TestAnExemptionVoidsAWarningThatIsOut(t *testing.T) {
	s := newSite(t, standardEnforce+"restart_until: 12h")
	j := s.start("1", 16, 2)
	j.script = shownScript
	s.runUntilAlerts(1)
	s.exempt(time.Hour)
	until := s.now.Add(time.Hour).Format("2006-01-02 15:04")
	s.runFor(5)
	assert.Contains(t, s.reasonsOn("1"), "an admin has exempted its owner until "+until)
	s.runFor(50)
	assert.Len(t, s.alerts, 1)
	assert.Zero(t, j.stops)

	s.runUntilAlerts(3)
	assert.Equal(t, []job.Action{job.Warn, job.Warn, job.Resize}, []job.Action{s.alerts[0].Action, s.alerts[1].Action, s.alerts[2].Action})
	assert.GreaterOrEqual(t, s.alerts[2].At.Sub(s.alerts[1].At), s.alerts[1].Grace.Duration())
	assert.Empty(t, s.Config.Exempt.Users)
}

func TestAnExemptionWithdrawsAnUnsentWarning(t *testing.T) {
	s := newSite(t, standardEnforce)
	s.start("1", 16, 2).script = shownScript
	s.mailDown = true
	s.runUntilAlerts(1)
	s.exempt(time.Hour)
	s.runFor(5)
	log, err := store.ReadLog(t.Context(), s.Store, store.LogQuery{User: "alice", AlertsOnly: true})
	require.NoError(t, err)
	require.Len(t, log, 1)
	record, err := store.Mails.Get(t.Context(), s.Store, log[0].Mail)
	require.NoError(t, err)
	assert.Equal(t, job.ReasonNowExempt, record.Delivery.ReasonCode)
}

func TestAnExemptionCallsOffAStopThatIsUnderWay(t *testing.T) {
	s := newSite(t, strictEnforce)
	j := s.start("1", 16, 2)
	tried := false
	s.fault = func(call string, _ bool) error {
		if call != "stop" {
			return nil
		}
		tried = true
		return errInjected
	}
	for i := 0; i < 100 && !tried; i++ {
		s.runFor(5)
	}
	s.fault = nil
	s.exempt(time.Hour)
	s.runFor(30)
	assert.Zero(t, j.stops)
	assert.Contains(t, s.reasonsOn("1"), "called off, because the job is now exempt")
}

func TestAnExemptionSparesWaitingJobsUntilItIsEnded(t *testing.T) {
	s := queueSite(t, enforcing)
	tasks := s.array()
	last := tasks[len(tasks)-1]
	cores := last.Cores
	s.runFor(10)
	require.Len(t, s.waitingStory(), 1)
	s.exempt(day)
	s.runFor(120)
	assert.Equal(t, cores, last.Cores)
	assert.Contains(t, s.reasonsOn(last.Submission()), "an admin has exempted its owner")

	s.exempt(0)
	s.runFor(5)
	assert.Len(t, s.waitingStory(), 2, "a new warning")
	assert.Equal(t, cores, last.Cores)
	s.runFor(120)
	assert.Less(t, last.Cores, cores)
}

func TestADryRunHeedsExemptions(t *testing.T) {
	s := newSite(t, standardEnforce)
	s.start("1", 16, 2).script = shownScript
	s.exempt(day)
	var err error
	s.Store, err = backend.NewDryRun(t.Context(), s.Store)
	require.NoError(t, err)
	s.runFor(120)
	assert.Empty(t, s.alerts)
}

func TestTheLogKeepsADecisionOnlyWhenItChanges(t *testing.T) {
	for _, yaml := range []string{standardEnforce + "require_consent: true", "{mode: notify}", "{mode: observe}"} {
		s := newSite(t, yaml)
		jobs := []*fakeJob{s.start("1", 16, 2), s.start("2", 16, 16)}
		rowsAfter := func(minutes int) int {
			for range minutes {
				s.now = s.now.Add(time.Minute)
				for _, j := range jobs {
					j.Elapsed.Value += 60
					j.CPU.Value += job.Seconds(60 * j.load)
				}
				require.NoError(t, s.Pass(t.Context(), s.now))
			}
			log, err := s.Store.Log(t.Context(), store.LogQuery{})
			require.NoError(t, err)
			return len(log)
		}
		settled := rowsAfter(120)
		require.NotEmpty(t, s.alerts, yaml)
		assert.Equal(t, settled, rowsAfter(30), yaml)
	}
}

func TestMailIsKeptAsLongAsTheLog(t *testing.T) {
	s := newSite(t, "{keep_log: 48h}")
	var b store.Batch
	for id, age := range map[string]time.Duration{"old": 3 * day, "new": time.Hour} {
		b.MarkSent(store.Message{ID: id}, s.now.Add(-age))
		b.PutMailText(store.Message{ID: id}, nil, "subject", "text")
		store.Drafts.Put(&b, id, store.Letter{Written: s.now.Add(-age)})
	}
	require.NoError(t, s.Store.Apply(t.Context(), b))
	s.runFor(5)
	for _, bucket := range []string{string(store.Mails), string(store.MailTexts), string(store.Drafts)} {
		left, err := s.Store.Records(t.Context(), bucket)
		require.NoError(t, err)
		assert.Len(t, left, 1, bucket)
		assert.Contains(t, left, "new", bucket)
	}
}
