package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/api"
	"jobcoach/internal/cli/render"
)

// reportFlags say whose report is wanted, and of when.
type reportFlags struct {
	historyFlags
	month   monthFlag
	dates   dateFlags
	days    uint16
	all     bool
	account string
}

func (a *cli) reportCommand() *cobra.Command {
	var f reportFlags
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Sum up a month or any period of your jobs, with the changes that would save most",
		Long: "Sum up a period: use against request, the cost, the trend, and the changes that would save most.\n" +
			"By default it is the last month with a finished job. --format also takes csv.",
		Example:     "  jobcoach report\n  jobcoach report --account physics --since 2026-01 --until 2026-03\n  jobcoach report --all --month 2026-03 --format csv",
		Args:        cobra.NoArgs,
		Annotations: map[string]string{string(csvFormat): "yes"},
		RunE: a.withService(&f.from, func(ctx context.Context, s api.Service, _ []string) error {
			r, err := f.report(ctx, s)
			if err != nil {
				return err
			}
			return a.print().Report(r, a.format == csvFormat)
		}),
	}
	f.addTo(cmd)
	cmd.Flags().Var(textFlag{&f.month, "MONTH"}, "month", "the month, such as 2026-03")
	f.dates.addTo(cmd)
	cmd.Flags().Uint16Var(&f.days, "days", 0, "cover the last `N` days, today among them")
	cmd.Flags().BoolVar(&f.all, "all", false, "report on the whole cluster")
	cmd.Flags().StringVar(&f.account, "account", "", "report on the account `NAME` and those below it, which you lead")
	cmd.MarkFlagsMutuallyExclusive("user", "all", "account")
	cmd.MarkFlagsMutuallyExclusive("month", "since", "days")
	cmd.MarkFlagsMutuallyExclusive("month", "until", "days")
	return cmd
}

func (f *reportFlags) report(ctx context.Context, s api.Service) (render.Report, error) {
	period, err := f.period()
	switch {
	case err != nil:
		return nil, err
	case f.all:
		return s.Cluster(ctx, period)
	case f.account != "":
		return s.Account(ctx, f.account, period)
	}
	return s.Month(ctx, f.user, period, f.writtenRisk())
}

// period is as a Service takes it.
func (f *reportFlags) period() (string, error) {
	period := cmp.Or(f.dates.period(), string(f.month))
	if f.days > 0 {
		period = time.Now().AddDate(0, 0, 1-int(f.days)).Format(time.DateOnly) + ".."
	}
	switch {
	case period == "":
		return "", nil
	case strings.HasPrefix(period, ".."):
		return "", errors.New("--until needs --since")
	}
	_, err := report.ParsePeriod(period, time.Now())
	return period, err
}

type monthFlag string

func (m *monthFlag) UnmarshalText(written []byte) error {
	*m = monthFlag(written)
	month, err := report.ParseMonth(string(written))
	if month.After(time.Now()) {
		return errors.New("that month has not begun")
	}
	return err
}
