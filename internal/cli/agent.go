package cli

import (
	"context"

	"github.com/spf13/cobra"

	"jobcoach/internal/app"
)

func (a *cli) agentCommand() *cobra.Command {
	var once bool
	var name string
	cmd := &cobra.Command{
		Use:     "agent",
		Short:   "Measure the jobs on this compute node, and report to the server",
		Example: "  jobcoach agent --once",
		Args:    cobra.NoArgs,
		RunE: a.withApp(func(ctx context.Context, run *app.App, _ []string) error {
			if !once {
				ctx, stop := interruptible(ctx)
				defer stop()
				return run.RunAgent(ctx, name)
			}
			report, err := run.MeasureOnce(ctx, name)
			if err != nil {
				return err
			}
			return a.print().Measurement(report)
		}),
	}
	cmd.Flags().BoolVar(&once, "once", false, "print one measurement, over two seconds, and exit")
	cmd.Flags().StringVar(&name, "node", "", "the scheduler's `NAME` for this node, if it is not the short host name")
	return cmd
}
