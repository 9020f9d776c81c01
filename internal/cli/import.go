package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/service/history"
	"jobcoach/internal/text"
	"jobcoach/store"
)

func (a *cli) importCommand() *cobra.Command {
	var since sinceFlag
	var owner string
	cmd := &cobra.Command{
		Use:   "import [FILE...]",
		Short: "Load finished jobs into the store, from files or from the scheduler",
		Long: "Load finished jobs for predictions and reports. A file is a sacct dump, a PBS or Torque accounting log\n" +
			"or qstat listing, or SWF, gzipped or not; - is stdin. An import sends no mail, and can be repeated.",
		Example: "  jobcoach import --since 180d\n  jobcoach import /var/spool/pbs/server_priv/accounting/2026*",
		RunE: func(cmd *cobra.Command, files []string) error {
			if len(files) == 0 == since.IsZero() {
				return errors.New("name the files to import, or give --since to ask the scheduler, as in: jobcoach import --since 180d")
			}
			settings, err := a.settings()
			if err != nil {
				return err
			}
			db, err := openStore(cmd.Context(), settings, false)
			if err != nil {
				return err
			}
			defer db.Close()
			l := &loader{db: db}
			if keep := settings.Monitor.KeepHistory; keep > 0 {
				l.keepSince = time.Now().Add(-keep)
			}
			if len(files) == 0 {
				err = a.importLive(cmd.Context(), l, cluster(settings), since.Time, owner, time.Minute)
			}
			for i := 0; i < len(files) && err == nil; i++ {
				err = a.importFile(cmd.Context(), l, files[i], owner)
			}
			if err = cmp.Or(err, renewPrior(cmd.Context(), l)); err != nil {
				a.fail(err)
			}
			if l.expired > 0 {
				a.warn(fmt.Errorf("the monitor will delete %s from before %s; raise or remove monitor.keep_history to keep them",
					text.Count(l.expired, "job"), l.keepSince.Format(time.DateOnly)))
			}
			return a.printImported(l.imported)
		},
	}
	cmd.Flags().Var(textFlag{&since, "WHEN"}, "since", "ask the scheduler for the jobs since a date, such as 2026-01-31, or of so many days, such as 90d")
	cmd.Flags().StringVar(&owner, "user", "", "load only the jobs of `NAME`, who also owns those that a file gives no owner")
	return cmd
}

type sinceFlag struct{ time.Time }

func (s *sinceFlag) UnmarshalText(written []byte) (err error) {
	const mostYears = 20
	if days, notDays := strconv.ParseUint(strings.TrimSuffix(string(written), "d"), 10, 16); notDays == nil && written[len(written)-1] == 'd' {
		s.Time = time.Now().AddDate(0, 0, -int(days))
	} else if s.Time, err = time.ParseInLocation(time.DateOnly, string(written), time.Local); err != nil {
		hours, notHours := time.ParseDuration(string(written))
		s.Time = time.Now().Add(-hours)
		if notHours != nil || hours == 0 {
			return errors.New("write a date such as 2026-01-31, or a length of time such as 90d or 12h")
		}
	}
	if s.After(time.Now()) || s.Before(time.Now().AddDate(-mostYears, 0, 0)) {
		return fmt.Errorf("it must be within the last %d years", mostYears)
	}
	return nil
}

// importFile returns only the store's errors: after a bad file the next is still read.
func (a *cli) importFile(ctx context.Context, l *loader, path, owner string) error {
	var storeErr error
	before := l.Added + l.Known
	addedBefore := l.Added
	unowned := 0
	l.undated = 0
	skipped, err := a.readDump(path, func(j job.Job) error {
		if j.User == "" && owner == "" {
			unowned++
		}
		j.User = cmp.Or(j.User, owner)
		if owner == "" || j.User == owner {
			storeErr = l.add(ctx, j)
		}
		return storeErr
	})
	l.Skipped += skipped + l.undated
	storeErr = cmp.Or(storeErr, l.flush(ctx, nil))
	if storeErr != nil {
		return storeErr
	}
	if err != nil {
		a.fail(err)
	}
	if l.undated > 0 {
		report := a.warn
		if l.Added+l.Known == before {
			report = a.fail
		}
		report(fmt.Errorf("%s: skipped %s: %s", dumpName(path), text.Count(l.undated, "job"), undatedCause))
	}
	if unowned > 0 && l.Added > addedBefore {
		a.warn(fmt.Errorf("%s: it names no owner of %s, which only the cluster's report will count; import them again with --user, or with a User column",
			dumpName(path), text.Count(unowned, "job")))
	}
	return nil
}

// importLive goes backwards a period at a time, so that its time for scripts is spent on the jobs that matter most.
func (a *cli) importLive(ctx context.Context, l *loader, live scheduler.Cluster, since time.Time, owner string, forScripts time.Duration) error {
	const mostScripts = 1000
	scriptsCtx, cancel := context.WithTimeout(ctx, forScripts)
	defer cancel()
	meter := &progress{due: time.Now().Add(time.Second)}
	if isTerminal(a.stderr) {
		meter.out = a.stderr
	}
	defer meter.erase()
	for until := time.Now().Add(time.Minute); until.After(since); {
		from := since
		if step := until.Add(-live.LongestQuery()); step.After(since) {
			from = step
		}
		listing, err := live.Jobs(ctx, scheduler.Query{User: owner, Since: from, Until: until, Ended: true})
		if err != nil {
			return err
		}
		for _, problem := range listing.Problems {
			meter.erase()
			a.warn(problem)
		}
		l.Skipped += len(listing.Problems)
		for _, j := range listing.Jobs {
			if store.IsStorable(j) && !j.End.Before(from) && j.End.Before(until) {
				l.batch = append(l.batch, j)
			}
		}
		if err := l.flush(ctx, history.AddScripts(scriptsCtx, live, l.batch, mostScripts)); err != nil {
			return err
		}
		meter.show(fmt.Sprintf("Read back to %s: %s", from.Format(time.DateOnly), text.Count(l.Added+l.Known, "job")))
		until = from
	}
	return nil
}

// renewPrior reads half a year of everyone's jobs, so a small import leaves a fresh one alone.
func renewPrior(ctx context.Context, l *loader) error {
	const many, fresh = 100_000, 7 * 24 * time.Hour
	prior, err := l.db.Prior(ctx)
	if err != nil || l.Added == 0 || l.Added < many && time.Since(prior.At) < fresh && len(prior.Rates) > 0 {
		return err
	}
	month, err := history.LastMonth(ctx, l.db, "")
	if err != nil {
		return err
	}
	survey, err := history.Survey(ctx, l.db, month, time.Now())
	if err != nil {
		return err
	}
	prior = survey.Prior()
	return l.db.Apply(ctx, store.Batch{Prior: &prior})
}

func (a *cli) printImported(n imported) error {
	if a.format == "json" {
		return a.printJSON(n)
	}
	words := "Added " + text.Count(n.Added, "job")
	for _, part := range []struct {
		count int
		what  string
	}{{n.Known, "already stored"}, {n.Unfinished, "not finished"}, {n.Skipped, "skipped"}} {
		if part.count > 0 {
			words += fmt.Sprintf("; %d %s", part.count, part.what)
		}
	}
	fmt.Fprintln(a.stdout, words+".")
	return nil
}
