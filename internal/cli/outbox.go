package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"jobcoach/internal/api"
	"jobcoach/internal/app"
)

func (a *cli) outboxCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "outbox",
		Short:   "List, retry or drop the mail that is waiting or was refused",
		Example: "  jobcoach outbox\n  jobcoach outbox retry",
		Args:    cobra.NoArgs,
		RunE: a.withService(nil, func(ctx context.Context, s api.Service, _ []string) error {
			entries, err := s.Outbox(ctx)
			if err != nil {
				return err
			}
			return a.print().Outbox(entries, "No mail is waiting, and none was refused.")
		}),
	}
	cmd.AddCommand(a.retryMailCommand(), a.dropMailCommand())
	return cmd
}

func (a *cli) retryMailCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "retry [ID...]",
		Short: "Put refused mail back, all of it unless ids are given, and send the outbox now",
		Long: "Put refused mail back, all of it unless ids are given, and send the outbox now.\n" +
			"A warning goes at the monitor's next pass, if it is still true then.",
		RunE: a.withApp(func(ctx context.Context, run *app.App, ids []string) error {
			ctx, stop := interruptible(ctx)
			defer stop()
			entries, err := run.RetryMail(ctx, ids, a.print().Alerts(false))
			if err != nil {
				return err
			}
			return a.print().Outbox(entries, "There was no mail to retry.")
		}),
	}
}

func (a *cli) dropMailCommand() *cobra.Command {
	var allRefused bool
	cmd := &cobra.Command{
		Use:   "drop ID...",
		Short: "Delete unsent mail; the log then says that it was dropped",
		RunE: a.withApp(func(ctx context.Context, run *app.App, ids []string) error {
			if allRefused == (len(ids) > 0) {
				return errors.New("give either ids, which jobcoach outbox lists, or --refused")
			}
			entries, err := run.DropMail(ctx, ids)
			if err != nil {
				return err
			}
			return a.print().Outbox(entries, "No mail was refused.")
		}),
	}
	cmd.Flags().BoolVar(&allRefused, "refused", false, "drop all the mail that was refused")
	return cmd
}
