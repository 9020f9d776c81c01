package cli

import (
	"context"

	"github.com/spf13/cobra"

	"jobcoach/internal/app"
)

func (a *cli) serveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Run the API, the pages, the monitor and the mail",
		Args:  cobra.NoArgs,
		RunE: a.withApp(func(ctx context.Context, run *app.App, _ []string) error {
			ctx, stop := interruptible(ctx)
			defer stop()
			return run.Serve(ctx, a.print().Alerts(false))
		}),
	}
}
