package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/api"
)

func (a *cli) reportCommand() *cobra.Command {
	var f historyFlags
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
		RunE: a.withService(&f.from, func(ctx context.Context, s api.Service, _ []string) error {
			if all {
				cluster, err := s.Cluster(ctx, string(month))
				if err != nil {
					return err
				}
				return a.print().Report(cluster, a.format == csvFormat)
			}
			own, err := s.Month(ctx, f.user, string(month), f.writtenRisk())
			if err != nil {
				return err
			}
			return a.print().Report(own, a.format == csvFormat)
		}),
	}
	f.addTo(cmd)
	cmd.Flags().Var(textFlag{&month, "MONTH"}, "month", "the month, such as 2026-03")
	cmd.Flags().BoolVar(&all, "all", false, "report on the whole cluster")
	cmd.MarkFlagsMutuallyExclusive("user", "all")
	return cmd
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
