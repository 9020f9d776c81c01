package cli

import (
	"context"

	"github.com/spf13/cobra"

	"jobcoach/internal/app"
	"jobcoach/internal/config"
)

func (a *cli) demoCommand() *cobra.Command {
	var serve bool
	var address string
	serveDemo := func(ctx context.Context, run *app.App, _ []string) error {
		ctx, stop := interruptible(ctx)
		defer stop()
		return run.ServeDemo(ctx, address)
	}
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Show the whole story on a built-in recording",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			// Settings count only if they are named, so that a site's own store is never filled by chance.
			if serve && a.configFile != "" {
				return a.withApp(serveDemo)(cmd, args)
			}
			run := a.newApp(config.Config{})
			defer run.Close()
			if serve {
				return serveDemo(cmd.Context(), run, args)
			}
			story, err := run.Demo(cmd.Context())
			if err != nil {
				return err
			}
			return a.print().Story(story)
		},
	}
	cmd.Flags().BoolVar(&serve, "serve", false, "show the pages, with months of made-up jobs, until Ctrl-C")
	cmd.Flags().StringVar(&address, "listen", "", "serve on `ADDRESS`, in place of "+config.DefaultListen)
	return cmd
}
