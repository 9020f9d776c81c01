package decide

import (
	"cmp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"jobcoach/internal/job"
)

func TestMail(t *testing.T) {
	yesterday := now.Add(-day)
	for name, c := range map[string]struct {
		settings string
		kind     job.Kind
		state    MailState
		route    Route
		reason   job.Reason
	}{
		"digest":             {state: MailState{Frequency: Daily}, route: InDigest},
		"at once":            {state: MailState{Frequency: Immediately}, route: AtOnce},
		"observe":            {settings: "mode: observe", state: MailState{Frequency: Daily}, route: LogOnly},
		"opted out":          {kind: job.CPUOver, state: MailState{Frequency: Never}, reason: job.ReasonOptedOut.Reason()},
		"queued":             {state: MailState{Frequency: Daily, IsQueued: true}, reason: job.ReasonAlreadyQueued.Reason()},
		"sent yesterday":     {state: MailState{Frequency: Daily, LastSent: yesterday}, reason: job.Reason{Code: job.ReasonOwnerAdvised, Date: "2026-03-03"}},
		"sent to the admins": {state: MailState{Frequency: Daily, LastSent: yesterday, AdminsOnly: true}, reason: job.Reason{Code: job.ReasonAdminsAdvised, Date: "2026-03-03"}},
		"sent a week ago":    {state: MailState{Frequency: Daily, LastSent: now.Add(-7 * day)}, route: InDigest},
		"strict repeats":     {settings: strictEnforce, state: MailState{Frequency: Immediately, IsQueued: true, LastSent: yesterday}, route: AtOnce},
		"urgent":             {kind: job.CPUOver, state: MailState{Frequency: Daily, LastSent: yesterday}, route: Urgent},
		"urgent once a day":  {kind: job.CPUOver, state: MailState{Frequency: Daily, HadUrgent: true}, route: InDigest},
	} {
		t.Run(name, func(t *testing.T) {
			a := job.Alert{Advice: job.Advice{Kind: cmp.Or(c.kind, job.CPUUnder)}, Job: runningJob(60, 2)}
			route, reason := Mail(a, PolicyFor(siteOf(t, cmp.Or(c.settings, enforce)), &a.Job), c.state, now)
			assert.Equal(t, c.route, route)
			assert.Equal(t, c.reason, reason)
		})
	}
}

func TestDigestsAreDueAtEight(t *testing.T) {
	site := siteOf(t, enforce)
	for frequency, date := range map[Frequency]int{Daily: 5, Weekly: 9} {
		due := time.Date(2026, 3, date, 8, 0, 0, 0, time.UTC)
		assert.False(t, IsDigestDue(site, frequency, now, due.Add(-time.Second)), frequency)
		assert.True(t, IsDigestDue(site, frequency, now, due), frequency)
	}
}

func TestMonthlyReports(t *testing.T) {
	first := func(month time.Month) time.Time { return time.Date(2026, month, 1, 8, 0, 0, 0, time.UTC) }
	march := first(time.March).Truncate(day)
	for due, want := range map[time.Time]ReportPlan{
		{}:                   {Next: first(time.April)},
		first(time.March):    {Send: true, Next: first(time.April)},
		first(time.April):    {},
		first(time.December): {Next: first(time.April)},
	} {
		assert.Equal(t, want, MonthlyReports(siteOf(t, enforce), march, due, now), due)
	}
}
