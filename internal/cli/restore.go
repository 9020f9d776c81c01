package cli

import (
	"context"

	"github.com/spf13/cobra"

	"jobcoach/internal/app"
)

func (a *cli) restoreCommand() *cobra.Command {
	var aside string
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Replace the store with a backup, and keep the old one aside",
		Long: "Check a backup, and put it in the store's place. Stop the service first. The replaced store is kept as\n" +
			"a file. It is safe after a crash, and can be repeated if it is interrupted.",
		Example: "  jobcoach restore /backup/jobcoach-2026-03-04.db",
		Args:    storeArguments(1, "name the backup"),
		RunE: a.withApp(func(ctx context.Context, run *app.App, args []string) error {
			ctx, stop := interruptible(ctx)
			defer stop()
			restored, err := run.Restore(ctx, args[0], aside)
			if err != nil {
				return err
			}
			return a.print().Restored(restored)
		}),
	}
	cmd.Flags().StringVar(&aside, "aside", "", "keep the replaced store as `FILE`; by default beside the store, or for Redis beside the backup")
	return cmd
}
