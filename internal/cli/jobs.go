package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"jobcoach/internal/api"
	"jobcoach/internal/cli/render"
	"jobcoach/internal/service/importer"
	"jobcoach/internal/text"
)

func (a *cli) jobsCommand() *cobra.Command {
	var user, from string
	var days uint16
	var all bool
	cmd := &cobra.Command{
		Use:    "jobs",
		Short:  "List your recent jobs, with use against request",
		Args:   cobra.NoArgs,
		PreRun: func(*cobra.Command, []string) { a.listsToTerminal = render.IsTerminal(a.stdout) },
		RunE: a.withService(&from, func(ctx context.Context, s api.Service, _ []string) error {
			return a.listJobs(ctx, s, api.ListQuery{User: user, All: all, Days: int(days)}, from)
		}),
	}
	cmd.Flags().Uint16Var(&days, "days", 7, "look back `N` days")
	cmd.Flags().StringVar(&user, "user", "", "list the jobs of `NAME`")
	cmd.Flags().BoolVar(&all, "all", false, "list everyone's jobs")
	cmd.Flags().StringVar(&from, "from", "", "list every job in a saved history, in place of the scheduler's; `FILE` may be - for stdin")
	cmd.MarkFlagsMutuallyExclusive("user", "all")
	cmd.MarkFlagsMutuallyExclusive("from", "days")
	return cmd
}

// listJobs prints the jobs as they come, and then any error.
func (a *cli) listJobs(ctx context.Context, s api.Service, q api.ListQuery, from string) error {
	list := a.print().JobList(q.All || from != "")
	err := s.ListJobs(ctx, q, list.Add)
	file := text.Visible(importer.NameOf(from))
	switch {
	case list.Len() > 0 || err == nil && a.format == "json":
		return errors.Join(err, list.Close())
	case err != nil:
		return err
	case from == "":
		fmt.Fprintf(a.stderr, "No jobs in the last %s; --days looks further back.\n", text.Count(q.Days, "day"))
	case q.User != "":
		fmt.Fprintf(a.stderr, "No jobs of %s in %s.\n", text.Visible(q.User), file)
	default:
		fmt.Fprintf(a.stderr, "No jobs in %s.\n", file)
	}
	return nil
}
