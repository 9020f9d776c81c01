package cli

import (
	"context"

	"github.com/spf13/cobra"

	"jobcoach/internal/app"
	"jobcoach/internal/script/directive"
)

func (a *cli) siteCommand() *cobra.Command {
	var chosen directive.Dialect
	cmd := &cobra.Command{
		Use:     "site",
		Short:   "Print the scheduler's limits as a site file, and cache them for the linter",
		Example: "  jobcoach site > site.yaml",
		Args:    cobra.NoArgs,
		RunE: a.withApp(func(ctx context.Context, run *app.App, _ []string) error {
			limits, err := run.Limits(ctx, chosen)
			if err != nil {
				return err
			}
			return a.print().Limits(limits)
		}),
	}
	cmd.Flags().Var(textFlag{&chosen, "NAME"}, "scheduler", "slurm, pbs or torque")
	return cmd
}
