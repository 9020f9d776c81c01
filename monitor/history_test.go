package monitor

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/internal/testutil/jobtest"
	"jobcoach/store"
)

func TestFinishedJobsAreKeptOnceWithTheirScripts(t *testing.T) {
	s := newSite(t, "")
	j := s.finished("1", 8, 1, 1)
	j.End, j.script = s.now, "#!/bin/sh\nbwa mem ref.fa a.fq\n"
	s.runFor(15)
	kept, err := s.Store.Attempts(t.Context(), "1")
	require.NoError(t, err)
	require.Len(t, kept, 1)
	source, err := s.Store.Script(t.Context(), kept[0].Script)
	require.NoError(t, err)
	assert.Equal(t, []string{"bwa mem", j.script}, []string{kept[0].Work, source})
}

// withMarch has jobs of alice and bob in March, and too few of carol's to write about.
func withMarch(t *testing.T, yaml string) *site {
	s := newSite(t, yaml)
	s.start("1", 1, 1).State = job.Pending
	jobs := jobtest.Daily(7, func(day int, j *job.Job) {
		j.User, j.ID = []string{"alice", "bob"}[day%2], "1"
		if day == 6 {
			j.User, j.Cores = "carol", 1
		}
	})
	_, err := s.Store.AddJobs(t.Context(), jobs, nil)
	require.NoError(t, err)
	return s
}

func (s *site) reportsAfter(passes ...string) (reports []string) {
	for _, at := range passes {
		var err error
		s.now, err = time.Parse("2006-01-02 15:04", at)
		require.NoError(s.t, err)
		require.NoError(s.t, s.Pass(s.t.Context(), s.now))
	}
	for _, m := range s.mails {
		if m.Month != nil {
			reports = append(reports, m.User+" "+m.Month.Month)
		} else if m.Cluster != nil {
			reports = append(reports, "admins "+m.Cluster.Month)
		}
	}
	return reports
}

func TestReportsGoOutOnTheFirstOnce(t *testing.T) {
	s := withMarch(t, "mode: notify")
	s.HasAdmins = true
	assert.Empty(t, s.reportsAfter("2026-03-20 09:00", "2026-04-01 07:55"))
	want := []string{"admins 2026-03", "alice 2026-03", "bob 2026-03"}
	assert.Equal(t, want, s.reportsAfter("2026-04-01 08:00"))
	assert.Equal(t, want, s.reportsAfter("2026-04-01 08:05", "2026-03-31 08:00", "2026-04-01 08:00", "2026-04-20 08:00", "2026-05-01 08:00"))
}

func TestReportsOutlastAnOutageAndAClockThatRanAhead(t *testing.T) {
	assert.Len(t, withMarch(t, "mode: notify").reportsAfter("2026-03-20 09:00", "2026-04-12 09:00"), 2)
	assert.Len(t, withMarch(t, "mode: notify").reportsAfter("2027-01-20 09:00", "2026-03-20 09:00", "2026-04-01 09:00"), 2)
}

// failingReports refuses the write that holds the reports, once.
type failingReports struct {
	store.Store
	failed bool
}

func (f *failingReports) Apply(ctx context.Context, b store.Batch) error {
	if b.Prior != nil && !f.failed {
		f.failed = true
		return errInjected
	}
	return f.Store.Apply(ctx, b)
}

func TestReportsThatCouldNotBeStoredAreMadeAgain(t *testing.T) {
	s := withMarch(t, "mode: notify")
	s.Store = &failingReports{Store: s.Store}
	assert.Empty(t, s.reportsAfter("2026-03-20 09:00"))
	require.ErrorIs(t, s.Pass(t.Context(), time.Date(2026, 4, 1, 8, 0, 0, 0, time.UTC)), errInjected)
	assert.Len(t, s.reportsAfter("2026-04-01 08:05", "2026-04-01 08:10"), 2)
}

func TestWhoGetsNoReport(t *testing.T) {
	passes := []string{"2026-03-20 09:00", "2026-04-01 08:00"}
	assert.Empty(t, withMarch(t, "mode: observe").reportsAfter(passes...))
	assert.Empty(t, withMarch(t, "mode: notify\nmonthly_reports: false").reportsAfter(passes...))
	assert.Empty(t, withMarch(t, "mode: notify").reportsAfter("2026-04-02 09:00", "2026-04-03 09:00"), "a new monitor owes none")
	s := withMarch(t, "mode: notify\nexempt: {users: [alice]}")
	s.Frequency = func(_ context.Context, user string) string { return map[string]string{"bob": "never"}[user] }
	assert.Empty(t, s.reportsAfter(passes...))
}
