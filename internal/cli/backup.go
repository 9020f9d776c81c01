package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"jobcoach/internal/text"
	"jobcoach/store"
	"jobcoach/store/backend"
)

func (a *cli) backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "backup FILE",
		Short:   "Copy the store to a new SQLite file, also while it is in use",
		Example: "  jobcoach backup /backup/jobcoach-2026-03-04.db",
		Args:    storeArguments(1, "name the file to make"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if store.IsURL(args[0]) {
				return errors.New("a backup is a file; jobcoach copy-store fills a Redis database")
			}
			location, _, err := a.storeLocation()
			if err != nil {
				return err
			}
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			from, err := backend.OpenSource(ctx, location)
			if err != nil {
				return err
			}
			defer from.Close()
			jobs, err := backend.Backup(ctx, from, args[0])
			if err != nil {
				return err
			}
			return a.printCopied(jobs)
		},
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
			from, err := backend.OpenSource(ctx, args[0])
			if err != nil {
				return err
			}
			defer from.Close()
			to, err := backend.OpenTarget(ctx, args[1])
			if err != nil {
				return err
			}
			defer to.Close()
			jobs, err := backend.Copy(ctx, from, to)
			if err != nil {
				return err
			}
			return a.printCopied(jobs)
		},
	}
}

func (a *cli) storeLocation() (location string, isDefault bool, err error) {
	settings, err := a.settings()
	if err != nil {
		return "", false, err
	}
	location, err = settings.StorePath()
	return location, settings.Store == "", err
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

func (a *cli) printCopied(jobs int) error {
	if a.format == "json" {
		return a.printJSON(map[string]int{"jobs": jobs})
	}
	fmt.Fprintf(a.stdout, "Copied the store, with %s.\n", text.Count(jobs, "past job"))
	return nil
}
