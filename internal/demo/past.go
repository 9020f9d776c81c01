package demo

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"jobcoach/internal/agent"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/mail"
	"jobcoach/internal/service/history"
	"jobcoach/monitor"
	"jobcoach/store"
)

// watchedFor is how long the monitor has run. The jobs before that are imported.
const watchedFor = 40 * day

// Simulate fills an empty store, by the monitor's own passes. Mail counts as delivered, except
// that of the last day, which is left for a mail server or the outbox's page. A restart's has always gone.
func (c *Cluster) Simulate(ctx context.Context, m *monitor.Monitor) error {
	defer func() { c.past = time.Time{} }()
	c.past = c.began.Add(-watchedFor)
	older, _ := c.Finished(ctx, time.Time{}, c.past)
	scripts, err := history.AddScripts(ctx, c, older.Jobs, len(older.Jobs))
	if err != nil {
		return err
	}
	if _, err := m.Store.AddJobs(ctx, older.Jobs, scripts); err != nil {
		return err
	}
	for left := watchedFor; left >= 0; {
		c.past = c.began.Add(-left)
		if err := m.Pass(ctx, c.past); err != nil {
			return err
		}
		if err := markMailSent(ctx, m.Store, func(m store.Message) bool { return left > day || c.tellsOfRestart(m) }); err != nil {
			return err
		}
		// A warning takes two passes, close together.
		if left > 2*time.Hour {
			left = max(left-8*time.Hour, 2*time.Hour)
		} else {
			left -= 10 * time.Minute
		}
	}
	return c.Report(ctx, m.Store, c.began)
}

func (c *Cluster) tellsOfRestart(m store.Message) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	isRestarted := func(p planned) bool { return p.ID == m.Alerts[0].Job.ID && !p.consentsAt.IsZero() }
	return len(m.Alerts) == 1 && slices.ContainsFunc(c.jobs, isRestarted)
}

var pastMail = sync.OnceValues(func() (*mail.Renderer, error) {
	renderer, err := mail.NewRenderer(config.Mail{LinksPages: true})
	if err == nil {
		renderer.Links = mail.HiddenLinks
	}
	return renderer, err
})

func markMailSent(ctx context.Context, db store.Store, hasGone func(store.Message) bool) error {
	renderer, err := pastMail()
	if err != nil {
		return err
	}
	outbox, err := db.Outbox(ctx)
	var b store.Batch
	for _, message := range outbox {
		if !hasGone(message) {
			continue
		}
		email, writeErr := renderer.Preview(message, message.Queued)
		err = errors.Join(err, writeErr)
		b.MarkSent(message, message.Queued)
		b.PutMailText(message, nil, email.Subject, email.Text)
	}
	return errors.Join(err, db.Apply(ctx, b))
}

// Report stands in for the agents.
func (c *Cluster) Report(ctx context.Context, db store.Writer, now time.Time) error {
	var b store.Batch
	c.mutex.Lock()
	for _, p := range c.jobs {
		if p.Start.Before(now) && p.End.After(now.Add(-7*day)) {
			b.Timelines = append(b.Timelines, p.timeline(now))
		}
	}
	c.mutex.Unlock()
	all, _ := c.Nodes(ctx)
	for name, n := range all {
		b.Nodes.Put(name, agent.Health{
			Node: name, At: now, CoresUsed: n.Load, MemUsed: n.MemUsed + 2*gib, DiskUsed: job.Some(0.1 + n.Load.Value/100), Temperature: job.Some(41 + n.Load.Value),
		})
	}
	return db.Apply(ctx, b)
}

// CheckOwn refuses a store that holds a real cluster's jobs.
func (*Cluster) CheckOwn(ctx context.Context, db store.History) error {
	return db.VisitJobs(ctx, store.JobQuery{Last: 1}, func(_ string, jobs []job.Job) error {
		if jobs[0].Cluster != clusterName {
			return errors.New("the store holds real jobs, so the demo leaves it alone; name another in the settings")
		}
		return nil
	})
}
