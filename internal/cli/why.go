package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/service"
	"jobcoach/internal/text"
	"jobcoach/store"
	"jobcoach/store/backend"
)

func (a *cli) whyCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "why ID",
		Short:   "Say why a job waits and what would start it sooner, or what the monitor decided",
		Example: "  jobcoach why 1234",
		Args:    oneJobID,
		RunE: func(cmd *cobra.Command, args []string) error {
			settings, err := a.settings()
			if err != nil {
				return err
			}
			// squeue shows an array's waiting tasks as 1234_[5-9], which users paste.
			id, _, _ := strings.Cut(args[0], "_[")
			var why service.Why
			var logErr error
			if !a.served(cmd.Context(), settings, jobRoute(id, "/why"), nil, &why) {
				var log []job.Alert
				log, logErr = readLog(cmd.Context(), settings, store.LogQuery{JobID: id})
				now, changes, findErr := a.standing(cmd.Context(), settings, id)
				if len(log) == 0 && findErr != nil {
					return findErr
				}
				why = service.WhyOf(id, now, changes, log)
			}
			// Few who ask about a waiting job can read the log, and they do not need it.
			if logErr != nil && why.Advice == nil {
				defer a.warn(logErr) // after the answer, which stands without it
			}
			if a.format == "json" {
				return a.printJSON(why)
			}
			if why.Summary != "" {
				fmt.Fprintln(a.stdout, text.Visible(why.Summary))
			}
			if why.Advice != nil {
				a.printWaiting(*why.Advice)
			}
			a.printDecisions(why.Decisions, logErr == nil)
			return nil
		},
	}
}

func readLog(ctx context.Context, settings config.Config, q store.LogQuery) ([]job.Alert, error) {
	db, err := openMonitorStore(ctx, settings)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	return store.ReadLog(ctx, db, q)
}

// openMonitorStore never makes a store.
func openMonitorStore(ctx context.Context, settings config.Config) (store.Store, error) {
	path, err := settings.StorePath()
	if err != nil {
		return nil, err
	}
	db, err := backend.OpenExisting(ctx, path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no log of the monitor's decisions at %s; it is kept where the monitor runs", path)
	case errors.Is(err, fs.ErrPermission):
		return nil, errors.New("only an admin can read the monitor's decisions; each of its mails gives its reason")
	}
	return db, err
}

func (a *cli) printDecisions(log []service.Decision, readable bool) {
	if len(log) == 0 {
		if readable {
			fmt.Fprintln(a.stdout, "The monitor has made no decision on it.")
		}
		return
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nWHEN\tJOB\tELAPSED\tCORES USED\tDECISION")
	for _, entry := range log {
		u := useOf(job.Job{Cores: entry.Cores, Elapsed: entry.Elapsed, CPU: job.Maybe[job.Seconds]{Value: job.Seconds(entry.CoresUsed.Value) * entry.Elapsed.Value, Known: entry.CoresUsed.Known}})
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", entry.At.Local().Format("2006-01-02 15:04"), text.Visible(entry.Job), u.time.used, u.cores, text.Visible(entry.Text))
	}
	_ = table.Flush()
}
