package monitor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/advice/workload"
	"jobcoach/internal/job"
	"jobcoach/internal/logging"
	"jobcoach/internal/service/history"
	"jobcoach/monitor/internal/decide"
	"jobcoach/store"
)

// storeHistory adds finished jobs to the history. Listings overlap, so the next pass
// makes up for one that fails here.
func (p *pass) storeHistory(ctx context.Context, finished []job.Job) {
	const maxScripts = 200
	var seen, fresh []job.Job
	for _, j := range finished {
		if !store.IsStorable(j) {
			continue
		}
		if p.wasJudged(&j) || !j.State.Ended() {
			seen = append(seen, j)
		} else {
			fresh = append(fresh, j)
		}
	}
	if len(seen)+len(fresh) == 0 {
		return
	}
	briefly, cancel := context.WithTimeout(ctx, p.measureFor()/4)
	defer cancel()
	scripts, err := history.AddScripts(briefly, p.Observer, fresh, maxScripts)
	history.LogLookUp(ctx, p.Logger, err)
	if _, err := p.Store.AddJobs(ctx, slices.Concat(seen, fresh), scripts); err != nil && ctx.Err() == nil && !errors.Is(err, store.ErrLeaseLost) {
		p.Logger.Error("keeping finished jobs", logging.Error(err))
	}
}

// reportMonth mails last month's reports on the first of a month. They enter the
// outbox in the write that moves their date on, and so are sent once.
func (p *pass) reportMonth(ctx context.Context) error {
	thisMonth := report.MonthOf(p.now)
	plan := decide.MonthlyReports(&p.Config, thisMonth, p.nextReport(), p.now)
	if plan.Next.IsZero() {
		return nil
	}
	if plan.Send {
		if err := p.queueReports(ctx, thisMonth.AddDate(0, -1, 0)); err != nil {
			return fmt.Errorf("making the monthly reports: %w", err)
		}
	}
	p.putNextReport(plan.Next)
	return p.commit(ctx)
}

// minReportedCoreHours is the core-hours below which a month is not worth a mail.
const minReportedCoreHours = 10

// queueReports renews the cluster's prior, also where it mails nothing.
func (p *pass) queueReports(ctx context.Context, month time.Time) error {
	builder, err := history.ClusterBuilder(ctx, p.Store, p.Policy(), month, p.now)
	if err != nil {
		return err
	}
	name, err := p.nameIfShared(ctx)
	if err != nil {
		return err
	}
	cluster := builder.Cluster()
	cluster.OnCluster = name
	prior := builder.Prior()
	p.batch.Prior = &prior
	if !p.Config.Mails() || p.Config.MonthlyReports != nil && !*p.Config.MonthlyReports {
		return nil
	}
	if p.HasAdmins && cluster.Usage.Jobs > 0 {
		p.queue(store.Message{Cluster: &cluster})
	}
	askUntil := time.Now().Add(p.measureFor())
	setting := report.Setting{Month: month, Now: p.now, Prior: prior, Policy: p.calibratedPolicy(ctx), Scripts: func(j job.Job) job.Detail {
		var live history.Details
		if time.Now().Before(askUntil) {
			live = p.Observer
		}
		detail, err := history.ScriptOf(ctx, p.Store, live, j)
		history.LogLookUp(ctx, p.Logger, err, logging.Job(j))
		return detail
	}}
	return p.Store.VisitJobs(ctx, store.JobQuery{}, func(user string, jobs []job.Job) error {
		setting.History = jobs[max(len(jobs)-workload.MaxHistory, 0):]
		m := report.ForUser(user, slices.DeleteFunc(slices.Clone(jobs), p.Config.Exempt.Cover), setting)
		m.OnCluster = name
		if user != "" && m.Usage.CoreHours >= minReportedCoreHours && p.frequency(ctx, &job.Job{User: user}) != decide.Never {
			p.queue(store.Message{User: user, Month: &m})
		}
		return ctx.Err()
	})
}
