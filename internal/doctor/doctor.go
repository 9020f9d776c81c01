// Package doctor tries each thing that the settings name, and says how to fix what fails.
// It changes no job, and sends mail only when it is given an address.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"jobcoach/internal/config"
	"jobcoach/internal/doctor/check"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/script/directive"
	"jobcoach/store"
)

// Doctor holds what is examined.
type Doctor struct {
	Settings config.Config
	// Dialect is "" on a machine without a scheduler.
	Dialect directive.Dialect
	Cluster scheduler.Cluster
	// ClusterName is that of this machine's, or "". It may be nil.
	ClusterName func(context.Context) string
	User        string
	IsRoot      bool
	// SignIn makes one request of the server, as the commands do.
	SignIn func(context.Context) error
	// MailTo gets a trial mail, unless it is "".
	MailTo string
	// Served is the store of the server that makes the checks, or nil for a command. A server
	// leaves out those that would slow it, or that depend on a user's PATH.
	Served store.Store

	// db is nil where there is no readable store.
	db store.Store
}

// examineTimeout is for all the checks, which run side by side.
const examineTimeout = 20 * time.Second

// Examine returns the findings in a fixed order.
func (d *Doctor) Examine(ctx context.Context) []check.Finding {
	ctx, cancel := context.WithTimeout(ctx, examineTimeout)
	defer cancel()
	opened := d.openStore(ctx)
	if d.db != nil && d.Served == nil {
		defer d.db.Close()
	}
	if d.db != nil {
		opened = append(opened, d.chooseCluster(ctx)...)
	}
	checks := []func(context.Context) []check.Finding{
		d.scheduler,
		one(d.siteFile),
		one(d.limits),
		func(context.Context) []check.Finding { return opened },
		one(d.monitor),
		d.exemptions,
		d.mail,
		one(d.server),
		d.model,
		one(d.agents),
		d.prometheus,
		one(d.wrapper),
	}
	found := make([][]check.Finding, len(checks))
	var running sync.WaitGroup
	for i, try := range checks {
		running.Go(func() { found[i] = try(ctx) })
	}
	running.Wait()
	return slices.Concat(found...)
}

// ExamineDemo checks the parts of a demo that are real. It needs only Settings and Served.
func (d *Doctor) ExamineDemo(ctx context.Context) []check.Finding {
	found := append([]check.Finding{check.Scheduler.Skips("the demo's cluster is made up")}, d.openStore(ctx)...)
	found = append(found, d.monitor(ctx))
	if d.Settings.Mail.URL.Scheme == "" {
		found = append(found, mailCheck.Skips("mail.url is not set, so the demo's mail stays in the outbox"))
	} else {
		found = append(found, d.mail(ctx)...)
	}
	return append(found, d.model(ctx)...)
}

func one(try func(context.Context) check.Finding) func(context.Context) []check.Finding {
	return func(ctx context.Context) []check.Finding { return []check.Finding{try(ctx)} }
}

// runsMonitor is false for a user who merely shares the site's settings.
func (d *Doctor) runsMonitor() bool { return d.IsRoot || d.db != nil }

func (d *Doctor) scheduler(ctx context.Context) []check.Finding {
	if d.Dialect == "" {
		return []check.Finding{check.Scheduler.Fails("neither squeue nor qstat is on PATH", "run this on a machine of the cluster; without one, lint, demo and --from FILE still work")}
	}
	monitor := d.Settings.Monitor
	found := d.Cluster.Examine(ctx, check.Needs{
		User: d.User, IsRoot: d.IsRoot, Acts: d.runsMonitor() && monitor.Mails(), Stops: monitor.Stops(), PassGap: d.passGap(),
	})
	if errors.Is(ctx.Err(), context.DeadlineExceeded) && found[0].Status == check.Failed {
		found[0].Detail = fmt.Sprintf("%s gave no answer within %s", d.Dialect.Title(), examineTimeout)
	}
	return found
}
