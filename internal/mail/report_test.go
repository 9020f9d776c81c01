package mail

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/report"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/testutil/jobtest"
	"jobcoach/store"
)

func TestReportsAreMailedAfterAllElse(t *testing.T) {
	month := report.MonthOf(jobtest.March)
	jobs := jobtest.Daily(6, func(_ int, j *job.Job) { j.Name = "<b>x\r\nBcc: y" })
	m := report.ForUser("alice", jobs, report.Setting{Month: month, Now: month.AddDate(0, 1, 0), Scripts: func(job.Job) job.Detail { return job.Detail{} }})
	o := newFixture(t, config.Mail{Domain: "example.edu", Admins: []config.Address{"hpc@example.edu"}})
	o.queue(t, store.Message{ID: "1", User: "alice", Month: &m})
	o.queue(t, store.Message{ID: "2", Cluster: new(report.NewClusterBuilder(advice.Policy{}, month, month, nil).Cluster())})
	o.queue(t, store.Message{ID: "3", User: "bob", Alerts: []job.Alert{{Advice: job.Advice{Kind: job.CPUStop}}}})
	require.NoError(t, o.Deliver(t.Context()))
	assert.Equal(t, []string{"bob@example.edu", "alice@example.edu", "hpc@example.edu"}, o.recipients())
	assert.Equal(t, "The jobs of alice in March 2026", o.sent[1].subject)
	assert.Contains(t, o.sent[1].text, "Your 6 finished jobs held 192 core-hours. Of these, 168 were idle.")

	email, err := o.Renderer.Write(store.Message{Month: &m}, month)
	require.NoError(t, err)
	assert.Contains(t, email.HTML, "&lt;b&gt;x")
	assert.Contains(t, email.HTML, `<td style="width:12.50%;background:#1f6fb2"></td><td style="width:87.50%;background:#f0a63c">`)
}

func TestOnlyMailThatLeadsToOurPagesSignsIn(t *testing.T) {
	o, issued := newFixture(t, config.Mail{Domain: "example.edu", MonitorURL: "https://site.example.edu/{id}"}), 0
	o.Renderer.Links = func(user string) func(string) string {
		issued++
		return func(page string) string { return "https://coach.example.edu/" + user + page }
	}
	alerts := []job.Alert{{Advice: job.Advice{Kind: job.CPUUnder}, Job: job.Job{ID: "7"}}, {Advice: job.Advice{Kind: job.MemUnder}, Job: job.Job{ID: "8"}}}
	o.queue(t, store.Message{ID: "1", User: "alice", Alerts: alerts})
	o.queue(t, store.Message{ID: "2", User: "bob", SignIn: true})
	require.NoError(t, o.Deliver(t.Context()))
	o.Renderer.config.LinksPages = true
	o.queue(t, store.Message{ID: "3", User: "alice", Alerts: alerts})
	require.NoError(t, o.Deliver(t.Context()))
	for i, link := range []string{"https://site.example.edu/8", "https://coach.example.edu/bob/", "https://coach.example.edu/alice/jobs/8"} {
		assert.Contains(t, o.sent[i].text, link)
	}
	assert.Equal(t, 2, issued, "a digest's links share one sign-in")
}
