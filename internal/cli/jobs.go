package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strconv"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"jobcoach/internal/advice/profile"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/service"
	"jobcoach/internal/text"
)

func (a *cli) jobsCommand() *cobra.Command {
	var user, from string
	var days uint16
	var all bool
	cmd := &cobra.Command{
		Use:   "jobs",
		Short: "List your recent jobs, with use against request",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("from") {
				return a.listDump(from, user)
			}
			listing, err := a.recentJobs(cmd.Context(), user, all, int(days))
			if err != nil {
				return err
			}
			for _, problem := range listing.Problems {
				a.fail(problem)
			}
			if len(listing.Jobs) == 0 && a.format == "text" {
				fmt.Fprintf(a.stderr, "No jobs in the last %s; --days looks further back.\n", text.Count(int(days), "day"))
				return nil
			}
			return a.printJobs(listing.Jobs, all)
		},
	}
	cmd.Flags().Uint16Var(&days, "days", 7, "look back `N` days")
	cmd.Flags().StringVar(&user, "user", "", "list the jobs of `NAME`")
	cmd.Flags().BoolVar(&all, "all", false, "list everyone's jobs")
	cmd.Flags().StringVar(&from, "from", "", "list every job in a saved history, in place of the scheduler's; `FILE` may be - for stdin")
	cmd.MarkFlagsMutuallyExclusive("user", "all")
	cmd.MarkFlagsMutuallyExclusive("from", "days")
	return cmd
}

// recentJobs lays the scheduler's jobs over the server's, which are those of its last pass.
func (a *cli) recentJobs(ctx context.Context, user string, all bool, days int) (scheduler.Listing, error) {
	settings, err := a.settings()
	if err != nil {
		return scheduler.Listing{}, err
	}
	const mostServed = 100_000
	query := scheduler.Query{Since: time.Now().AddDate(0, 0, -days)}
	asked := url.Values{"days": {strconv.Itoa(days)}}
	if !all {
		// By number: a static binary cannot look up names in LDAP.
		query.User = cmp.Or(user, strconv.Itoa(os.Getuid()))
		asked.Set("user", cmp.Or(user, service.Self))
	}
	served, ok := a.servedJobs(ctx, settings, asked, mostServed)
	if ok && scheduler.Installed() == "" {
		return scheduler.Listing{Jobs: served}, nil
	}
	listing, err := cluster(settings).Jobs(ctx, query)
	if ok && err != nil {
		a.warn(err)
		return scheduler.Listing{Jobs: served}, nil
	}
	listed := map[string]bool{}
	for _, j := range listing.Jobs {
		listed[j.Attempt()] = true
	}
	listing.Jobs = append(slices.DeleteFunc(served, func(j job.Job) bool { return listed[j.Attempt()] }), listing.Jobs...)
	return listing, err
}

func (a *cli) printJobs(jobs []job.Job, withUser bool) error {
	list := a.newJobList(withUser)
	for _, j := range jobs {
		if err := list.add(j); err != nil {
			return err
		}
	}
	return list.close()
}

// jobList prints jobs one by one, as a table or as JSON.
type jobList struct {
	out      *bufio.Writer
	table    *tabwriter.Writer
	withUser bool
	count    int
}

func (a *cli) newJobList(withUser bool) *jobList {
	l := &jobList{out: bufio.NewWriter(a.stdout), withUser: withUser}
	if a.format == "json" {
		fmt.Fprint(l.out, "{\n  \"jobs\": [")
	} else {
		l.table = tabwriter.NewWriter(l.out, 0, 0, 2, ' ', 0)
		fmt.Fprintf(l.table, "JOB\t%sSTATE\tCORES USED\tMEMORY PEAK\tELAPSED\tNAME\n", l.owner("USER"))
	}
	return l
}

func (l *jobList) owner(name string) string {
	if l.withUser {
		return text.Visible(cmp.Or(name, unknown)) + "\t"
	}
	return ""
}

func (l *jobList) add(j job.Job) error {
	// A table holds its rows until it has aligned them.
	const alignedTogether = 10_000
	l.count++
	if l.table == nil {
		return l.addJSON(j)
	}
	u := useOf(j)
	fmt.Fprintf(l.table, "%s\t%s%s\t%s\t%s\t%s\t%s\n", text.Visible(j.ID), l.owner(j.User), text.Visible(string(j.State)),
		u.cores, u.memory, u.time.used, text.Clip(text.Visible(j.Name), 30))
	if l.count%alignedTogether == 0 {
		return l.table.Flush()
	}
	return nil
}

func (l *jobList) addJSON(j job.Job) error {
	var entry bytes.Buffer
	encoder := json.NewEncoder(&entry)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("    ", "  ")
	if err := encoder.Encode(profile.Labelled(j)); err != nil {
		return err
	}
	if l.count > 1 {
		fmt.Fprint(l.out, ",")
	}
	_, err := fmt.Fprintf(l.out, "\n    %s", bytes.TrimSpace(entry.Bytes()))
	return err
}

func (l *jobList) close() error {
	switch {
	case l.table != nil:
		return cmp.Or(l.table.Flush(), l.out.Flush())
	case l.count > 0:
		fmt.Fprint(l.out, "\n  ")
	}
	fmt.Fprint(l.out, "]\n}\n")
	return l.out.Flush()
}

const unknown = "-"

// use is one resource of a job, in words.
type use struct{ requested, used, share string }

func (u use) String() string { return u.used + " of " + u.requested }

func newUse(requested, used float64, measured bool, write func(float64) string) use {
	u := use{unknown, unknown, unknown}
	if requested != 0 {
		u.requested = write(requested)
	}
	if measured {
		u.used = write(used)
	}
	if measured && requested > 0 {
		u.share = fmt.Sprintf("%.0f%%", 100*used/requested)
	}
	return u
}

func useOf(j job.Job) (u struct{ cores, memory, time use }) {
	load, measured := j.Load()
	u.cores = newUse(float64(j.CoresChosen()), load, measured, func(n float64) string { return fmt.Sprintf("%.0f", n) })
	if measured {
		u.cores.used = fmt.Sprintf("%.1f", load)
	}
	u.memory = newUse(float64(j.Mem), float64(j.MemPeak), j.MemPeak > 0, func(n float64) string { return job.Bytes(n).String() })
	u.time = newUse(float64(j.TimeLimit), float64(j.Elapsed.Value), j.Elapsed.Known, func(n float64) string { return job.Seconds(n).String() })
	return u
}
