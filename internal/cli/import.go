package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"jobcoach/internal/app"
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
		RunE: a.withApp(func(ctx context.Context, run *app.App, files []string) error {
			if len(files) == 0 == since.IsZero() {
				return errors.New("name the files to import, or give --since to ask the scheduler, as in: jobcoach import --since 180d")
			}
			counts, err := run.Import(ctx, files, since.Time, owner)
			if err != nil {
				return err
			}
			return a.print().Imported(counts)
		}),
	}
	cmd.Flags().Var(textFlag{&since, "WHEN"}, "since", "ask the scheduler for the jobs since a date, such as 2026-01-31, or of so many days, such as 90d")
	cmd.Flags().StringVar(&owner, "user", "", "load only the jobs of `NAME`, who also owns those that a file gives no owner")
	return cmd
}

type sinceFlag struct{ time.Time }

func (s *sinceFlag) UnmarshalText(written []byte) (err error) {
	const maxYears = 20
	if days, notDays := strconv.ParseUint(strings.TrimSuffix(string(written), "d"), 10, 16); notDays == nil && written[len(written)-1] == 'd' {
		s.Time = time.Now().AddDate(0, 0, -int(days))
	} else if s.Time, err = time.ParseInLocation(time.DateOnly, string(written), time.Local); err != nil {
		hours, notHours := time.ParseDuration(string(written))
		s.Time = time.Now().Add(-hours)
		if notHours != nil || hours == 0 {
			return errors.New("write a date such as 2026-01-31, or a length of time such as 90d or 12h")
		}
	}
	if s.After(time.Now()) || s.Before(time.Now().AddDate(-maxYears, 0, 0)) {
		return fmt.Errorf("it must be within the last %d years", maxYears)
	}
	return nil
}
