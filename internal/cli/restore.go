package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"jobcoach/internal/text"
	"jobcoach/store"
	"jobcoach/store/backend"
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
		RunE: func(cmd *cobra.Command, args []string) error {
			if store.IsURL(args[0]) || store.IsURL(aside) {
				return errors.New("a backup is a file; jobcoach backup makes one of a Redis database")
			}
			location, isDefault, err := a.storeLocation()
			if err != nil {
				return err
			}
			if isDefault {
				if err := os.MkdirAll(filepath.Dir(location), 0o700); err != nil {
					return fmt.Errorf("making a folder for the store: %w", err)
				}
			}
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			restored, err := backend.Restore(ctx, args[0], location, aside)
			if err != nil && restored.Aside != "" {
				return fmt.Errorf("%w; the replaced store is in %s", err, restored.Aside)
			} else if err != nil {
				return err
			}
			return a.printRestored(restored)
		},
	}
	cmd.Flags().StringVar(&aside, "aside", "", "keep the replaced store as `FILE`; by default beside the store, or for Redis beside the backup")
	return cmd
}

func (a *cli) printRestored(r store.Restored) error {
	if a.format == "json" {
		return a.printJSON(r)
	}
	fmt.Fprintf(a.stdout, "Restored the store, with %s.\n", text.Count(r.Jobs, "past job"))
	if r.Aside != "" {
		fmt.Fprintf(a.stdout, "The replaced store is kept as %s.\n", text.Visible(r.Aside))
	}
	if r.OpenRestarts > 0 {
		fmt.Fprintf(a.stdout, "The monitor's next pass finishes %s that it had under way.\n", text.Count(r.OpenRestarts, "restart"))
	}
	return nil
}
