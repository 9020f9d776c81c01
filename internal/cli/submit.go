package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"jobcoach/internal/app"
	"jobcoach/internal/submit"
)

// submitCommand is for the help; submit.Parse takes every proper call.
func submitCommand(name string) *cobra.Command {
	return &cobra.Command{
		Use:   name + " [ARGS...]",
		Short: "Check a script, then submit it with the real " + name,
		Long: "Check a script, print any findings on stderr, and hand everything to the real " + name + ".\n" +
			"A link of that name does the same. Unless the site chooses otherwise, the job is submitted whatever is found.",
		DisableFlagParsing: true,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("only --config may come before " + name + "; nothing was submitted")
		},
	}
}

// refreshHistoryCommand is what the wrapper starts, and does not wait for.
func (a *cli) refreshHistoryCommand() *cobra.Command {
	return &cobra.Command{
		Use: submit.RefreshCommand, Hidden: true, Args: cobra.NoArgs,
		RunE: a.withApp(func(ctx context.Context, run *app.App, _ []string) error {
			s, err := run.Service(ctx, "")
			if err != nil {
				return err
			}
			return submit.RefreshHints(ctx, strings.Join(run.Clusters, ","), s.Hints)
		}),
	}
}
