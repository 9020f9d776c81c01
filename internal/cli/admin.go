package cli

import (
	"context"

	"github.com/spf13/cobra"

	"jobcoach/internal/app"
	"jobcoach/internal/job"
	"jobcoach/internal/proc/owner"
)

func (a *cli) adminCommand(name string, action job.Action, short string) *cobra.Command {
	return &cobra.Command{
		Use: name + " ID", Short: short, Example: "  jobcoach " + name + " 1234", Args: oneJobID,
		Long: short + ".\nIt needs monitor.admin_commands, and the rights of the monitor. The owner gets a mail.",
		RunE: a.withApp(func(ctx context.Context, run *app.App, args []string) error {
			ctx, stop := interruptible(ctx)
			defer stop()
			return run.Command(ctx, args[0], action, a.print().Alerts(false))
		}),
	}
}

func (a *cli) inspectCommand() *cobra.Command {
	return &cobra.Command{
		Use: owner.InspectCommand, Hidden: true, Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return owner.Serve(a.stdin, a.stdout) },
	}
}
