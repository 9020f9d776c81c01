package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"time"

	"github.com/spf13/cobra"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/job"
	"jobcoach/internal/service/history"
	"jobcoach/store"
	"jobcoach/store/backend"
)

type monthFlag struct{ time.Time }

func (m *monthFlag) UnmarshalText(written []byte) (err error) {
	m.Time, err = report.ParseMonth(string(written))
	if m.After(time.Now()) {
		return errors.New("that month has not begun")
	}
	return err
}

type reportable interface {
	Page() report.Page
	CSV(io.Writer) error
}

func (a *cli) reportCommand() *cobra.Command {
	var f pastFlags
	var month monthFlag
	var all bool
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Sum up a month of your jobs, with the changes that would save most",
		Long: "Sum up a month: use against request, the trend, and the changes that would save most.\n" +
			"It is the last month with a finished job, unless --month names one. --format also takes csv.",
		Example:     "  jobcoach report\n  jobcoach report --all --month 2026-03 --format csv",
		Args:        cobra.NoArgs,
		Annotations: map[string]string{string(csvFormat): "yes"},
		RunE: func(cmd *cobra.Command, _ []string) error {
			r, err := a.report(cmd.Context(), f, month.Time, all)
			switch {
			case err != nil:
				return err
			case a.format == "json":
				return a.printJSON(r)
			case a.format == csvFormat:
				return r.CSV(a.stdout)
			}
			_, err = fmt.Fprint(a.stdout, r.Page().Text())
			return err
		},
	}
	f.addTo(cmd)
	cmd.Flags().Var(textFlag{&month, "MONTH"}, "month", "the month, such as 2026-03")
	cmd.Flags().BoolVar(&all, "all", false, "report on the whole cluster")
	cmd.MarkFlagsMutuallyExclusive("user", "all")
	return cmd
}

func (a *cli) report(ctx context.Context, f pastFlags, month time.Time, all bool) (reportable, error) {
	settings, err := a.settings()
	if err != nil {
		return nil, err
	}
	route := "/report?"
	reply := reportable(&report.Month{})
	if all {
		route = "/cluster/report?"
		reply = &report.Cluster{}
	}
	query := url.Values{"user": {f.user}, "risk": {f.writtenRisk()}}
	if !month.IsZero() {
		query.Set("month", month.Format("2006-01"))
	}
	if f.from == "" && a.served(ctx, settings, route+query.Encode(), nil, reply) {
		return reply, nil
	}
	p, err := a.openPast(ctx, f)
	if err != nil {
		return nil, err
	}
	defer func() { _ = p.db.Close() }()
	if all {
		return p.clusterReport(ctx, month)
	}
	return p.userReport(ctx, month)
}

func (p *past) userReport(ctx context.Context, month time.Time) (reportable, error) {
	now := time.Now()
	named := !month.IsZero()
	var err error
	if !named {
		month, err = history.LastMonth(ctx, p.db, p.user)
		if month.IsZero() {
			month = report.MonthOf(now)
		}
	}
	if err != nil {
		return nil, err
	}
	jobs, err := p.jobs(ctx, store.JobQuery{Since: report.Since(month)}, report.Since(month))
	if err != nil {
		return nil, err
	}
	if len(jobs) == 0 {
		fmt.Fprintln(p.stderr, p.noJobs())
	} else if !named {
		month = history.MonthOf(jobs[len(jobs)-1])
	}
	prior, err := p.db.Prior(ctx)
	detail := func(j job.Job) job.Detail { return p.script(ctx, j) }
	return report.ForUser(p.user, jobs, report.Setting{Month: month, Now: now, Prior: prior, Risk: p.risk, Detail: detail}), err
}

// clusterReport asks the scheduler only where nothing is kept, and then stores nothing.
func (p *past) clusterReport(ctx context.Context, month time.Time) (reportable, error) {
	now := time.Now()
	last, err := history.LastMonth(ctx, p.db, "")
	if err == nil && last.IsZero() && p.live != nil {
		last, err = p.loadCluster(ctx, report.Since(cmp.Or(month, report.MonthOf(now))))
	}
	if err != nil {
		return nil, err
	}
	survey, err := history.Survey(ctx, p.db, cmp.Or(month, last, report.MonthOf(now)), now)
	if err != nil {
		return nil, err
	}
	return survey.Cluster(), nil
}

func (p *past) loadCluster(ctx context.Context, since time.Time) (lastMonth time.Time, err error) {
	memory, err := backend.NewMemory(ctx, store.State{})
	if err != nil {
		return lastMonth, err
	}
	err = p.db.Close()
	p.db = memory
	if err != nil {
		return lastMonth, err
	}
	if err := p.importLive(ctx, &loader{db: memory}, p.live, since, "", 0); err != nil {
		return lastMonth, err
	}
	return history.LastMonth(ctx, memory, "")
}
