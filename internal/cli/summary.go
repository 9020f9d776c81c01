package cli

import (
	"context"

	"github.com/spf13/cobra"

	"jobcoach/internal/api"
	"jobcoach/internal/text"
)

func (a *cli) summaryCommand() *cobra.Command {
	var days uint16
	cmd := &cobra.Command{
		Use:   "summary",
		Short: "Show admins what the monitor did, what enforce would have done, and the core-hours at stake",
		Args:  cobra.NoArgs,
		RunE: a.withService(nil, func(ctx context.Context, s api.Service, _ []string) error {
			summary, err := s.Summary(ctx, int(days))
			if err != nil {
				return err
			}
			return a.print().Summary(summary, "the last "+text.Count(int(days), "day"))
		}),
	}
	cmd.Flags().Uint16Var(&days, "days", 7, "look back `N` days")
	return cmd
}
