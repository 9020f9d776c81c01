package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"jobcoach/internal/app"
	"jobcoach/internal/config"
	"jobcoach/internal/doctor/check"
)

func (a *cli) doctorCommand() *cobra.Command {
	var mailTo config.Address
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the scheduler, store, mail, model, agents and wrapper, and say how to fix each",
		Long:  "Try each thing that the settings name. It changes no job. The exit status is 2 if a check has failed.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			found := a.examine(cmd.Context(), string(mailTo))
			if slices.ContainsFunc(found, func(f check.Finding) bool { return f.Status == check.Failed }) {
				a.status = couldNotWork
			}
			return a.print().Checks(found)
		},
	}
	cmd.Flags().Var(textFlag{&mailTo, "ADDRESS"}, "mail-to", "also send a trial mail there")
	return cmd
}

func (a *cli) examine(ctx context.Context, mailTo string) []check.Finding {
	const try check.Check = "settings"
	settings, err := app.LoadSettings(a.configFile)
	if err != nil {
		return []check.Finding{try.Fails(err, "fix that; the other checks need the settings. jobcoach init writes new ones")}
	}
	read := try.Passes("%s", cmp.Or(settings.Path, "there is no file, so the defaults hold; jobcoach init writes one"))
	return append([]check.Finding{read}, a.newApp(settings).Examine(ctx, mailTo)...)
}
