package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"jobcoach/internal/app"
)

func (a *cli) backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "backup FILE",
		Short:   "Copy the store to a new SQLite file, also while it is in use",
		Example: "  jobcoach backup /backup/jobcoach-2026-03-04.db",
		Args:    storeArguments(1, "name the file to make"),
		RunE: a.withApp(func(ctx context.Context, run *app.App, args []string) error {
			ctx, stop := interruptible(ctx)
			defer stop()
			jobs, err := run.Backup(ctx, args[0])
			if err != nil {
				return err
			}
			return a.print().Copied(jobs)
		}),
	}
}

func (a *cli) copyStoreCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "copy-store FROM TO",
		Short:   "Copy all of a store into an empty one; each is an SQLite file or a Redis URL",
		Long:    "Copy all of a store into an empty one. Stop the monitors first: what they do after the copy is not in it.",
		Example: "  jobcoach copy-store /var/lib/jobcoach/jobcoach.db redis://127.0.0.1:6379/0",
		Args:    storeArguments(2, "name the store to read and the one to fill"),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			jobs, err := app.CopyStore(ctx, args[0], args[1])
			if err != nil {
				return err
			}
			return a.print().Copied(jobs)
		},
	}
}

// storeArguments names what is missing, where cobra would only count.
func storeArguments(count int, request string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != count {
			return fmt.Errorf("%s, as in: %s", request, strings.TrimSpace(cmd.Example))
		}
		return nil
	}
}
