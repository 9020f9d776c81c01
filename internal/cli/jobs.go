package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/api"
	"jobcoach/internal/cli/render"
	"jobcoach/internal/job"
	"jobcoach/internal/service/importer"
	"jobcoach/internal/text"
)

// jobsFlags say which jobs to list, and how.
type jobsFlags struct {
	user, from              string
	days                    uint16
	all, reverse, totals    bool
	states, names, accounts []string
	dates                   dateFlags
	sort                    sortKey
}

func (a *cli) jobsCommand() *cobra.Command {
	var f jobsFlags
	cmd := &cobra.Command{
		Use:   "jobs",
		Short: "List your recent jobs, with use against request",
		Long:  "List your recent jobs, with use against request. --format also takes csv.",
		Example: "  jobcoach jobs --state failed,timeout --name 'align*'\n  jobcoach jobs --since 2026-03-01 --until 2026-03-31 --sort cost --totals\n" +
			"  jobcoach jobs --account physics --days 90 --format csv > jobs.csv",
		Args:        cobra.NoArgs,
		Annotations: map[string]string{string(csvFormat): "yes"},
		PreRun:      func(*cobra.Command, []string) { a.listsToTerminal = render.IsTerminal(a.stdout) },
		RunE:        a.withService(&f.from, func(ctx context.Context, s api.Service, _ []string) error { return a.listJobs(ctx, s, f) }),
	}
	flags := cmd.Flags()
	flags.Uint16Var(&f.days, "days", 7, "look back `N` days")
	flags.StringVar(&f.user, "user", "", "list the jobs of `NAME`")
	flags.BoolVar(&f.all, "all", false, "list everyone's jobs")
	flags.StringVar(&f.from, "from", "", "list every job in a saved history, in place of the scheduler's; `FILE` may be - for stdin")
	flags.StringSliceVar(&f.states, "state", nil, "keep the states in `LIST`, such as failed,timeout; unsuccessful is every bad ending")
	flags.StringArrayVar(&f.names, "name", nil, "keep the jobs named `PATTERN`, in which * is any text; may be repeated")
	flags.StringSliceVar(&f.accounts, "account", nil, "keep the accounts in `LIST`")
	f.dates.addTo(cmd)
	flags.Var(textFlag{&f.sort, "KEY"}, "sort", "sort by "+sortKeys()+"; amounts have the greatest first")
	flags.BoolVar(&f.reverse, "reverse", false, "reverse the order")
	flags.BoolVar(&f.totals, "totals", false, "show what each job held and cost, and add it up")
	cmd.MarkFlagsMutuallyExclusive("user", "all")
	cmd.MarkFlagsMutuallyExclusive("from", "days")
	cmd.MarkFlagsMutuallyExclusive("since", "days")
	return cmd
}

func (f jobsFlags) query() (api.ListQuery, error) {
	filter := job.Filter{Names: f.names, Accounts: f.accounts, Since: f.dates.since.From, Until: f.dates.until.To}
	for _, written := range f.states {
		state, err := job.ParseState(written)
		if err != nil {
			return api.ListQuery{}, fmt.Errorf("--state: %w", err)
		}
		filter.States = append(filter.States, state)
	}
	if f.from == "" && filter.Since.IsZero() && !filter.Until.IsZero() {
		filter.Since = filter.Until.AddDate(0, 0, -max(int(f.days), 1))
	}
	if filter.Since.After(time.Now()) {
		return api.ListQuery{}, errors.New("--since: that time has not come")
	}
	return api.ListQuery{User: f.user, All: f.all, Days: int(f.days), Filter: filter}, filter.Check()
}

// jobList is a table, JSON or CSV.
type jobList interface {
	Add(entry) error
	Close() error
	Len() int
}

func (a *cli) newJobList(f jobsFlags) jobList {
	if a.format == csvFormat {
		return report.NewJobCSV(a.print().Out)
	}
	list := a.print().JobList(f.all || f.from != "")
	if f.totals || a.listsToTerminal && a.format == "text" {
		list.WithTotals()
	}
	if f.totals || f.sort.showsCharges() {
		list.WithCharges()
	}
	return list
}

// listJobs prints the jobs as they come, unless they are to be sorted, and then any error.
func (a *cli) listJobs(ctx context.Context, s api.Service, f jobsFlags) error {
	q, err := f.query()
	if err != nil {
		return err
	}
	if f.totals && a.format == csvFormat {
		return errors.New("a row of totals would be counted twice in a spreadsheet; leave out --totals, or use text or json")
	}
	list := a.newJobList(f)
	if f.sort == "" && !f.reverse {
		err = s.ListJobs(ctx, q, list.Add)
	} else {
		var sorted sortedJobs
		err = s.ListJobs(ctx, q, sorted.add)
		err = errors.Join(err, sorted.visit(f.sort, f.reverse, list.Add))
	}
	switch {
	case list.Len() > 0 || err == nil && a.format != "text":
		return errors.Join(err, list.Close())
	case err != nil:
		return err
	}
	fmt.Fprintln(a.stderr, f.noJobs(q))
	return nil
}

// noJobs says where none was found.
func (f jobsFlags) noJobs(q api.ListQuery) string {
	none := "No jobs"
	if len(f.states)+len(f.names)+len(f.accounts) > 0 {
		none = "No such jobs"
	}
	if f.from != "" && q.User != "" {
		none += " of " + text.Visible(q.User)
	}
	var where string
	switch {
	case !q.Filter.Until.IsZero() && !q.Filter.Since.IsZero():
		where = fmt.Sprintf(" from %s to %s", q.Filter.Since.Format(time.DateTime), q.Filter.Until.Format(time.DateTime))
	case !q.Filter.Until.IsZero():
		where = " before " + q.Filter.Until.Format(time.DateTime)
	case !q.Filter.Since.IsZero():
		where = " since " + q.Filter.Since.Format(time.DateTime)
	case f.from == "":
		where = fmt.Sprintf(" in the last %s; --days looks further back", text.Count(q.Days, "day"))
	}
	if f.from != "" {
		where += " in " + text.Visible(importer.NameOf(f.from))
	}
	if len(f.names) > 0 && !strings.ContainsAny(f.names[0], "*?") {
		return none + where + ". A name must match whole; for a part of one, write --name " + text.Visible(text.ShellWord("*"+f.names[0]+"*")) + "."
	}
	return none + where + "."
}
