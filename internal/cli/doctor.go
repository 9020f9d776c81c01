package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"jobcoach/internal/config"
	"jobcoach/internal/doctor"
	"jobcoach/internal/doctor/check"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/text"
)

func (a *cli) doctorCommand() *cobra.Command {
	var mailTo config.Address
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the scheduler, store, mail, model, agents and wrapper, and say how to mend each",
		Long:  "Try each thing that the settings name. It changes no job. The exit status is 2 if a check has failed.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			found := a.examine(cmd.Context(), string(mailTo))
			if slices.ContainsFunc(found, func(f check.Finding) bool { return f.Status == check.Failed }) {
				a.status = couldNotWork
			}
			if a.format == "json" {
				return a.printJSON(map[string]any{"checks": found})
			}
			a.printFindings(found)
			return nil
		},
	}
	cmd.Flags().Var(textFlag{&mailTo, "ADDRESS"}, "mail-to", "also send a trial mail there")
	return cmd
}

func (a *cli) examine(ctx context.Context, mailTo string) []check.Finding {
	const try check.Check = "settings"
	settings, err := a.settings()
	if err != nil {
		return []check.Finding{try.Fails(err, "mend that; the other checks need the settings. jobcoach init writes new ones")}
	}
	read := try.Passes("%s", cmp.Or(settings.Path, "there is no file, so the defaults hold; jobcoach init writes one"))
	d := doctor.Doctor{
		Settings: settings, Dialect: cmp.Or(settings.Scheduler, scheduler.Installed()), Cluster: cluster(settings), User: ownName(), IsRoot: os.Geteuid() == 0, MailTo: mailTo,
		SignIn: func(ctx context.Context) error { return call(ctx, settings, http.MethodGet, "/mail", nil, &struct{}{}) },
	}
	return append([]check.Finding{read}, d.Examine(ctx)...)
}

func (a *cli) printFindings(found []check.Finding) {
	const margin, width = 21, 100
	hanging := func(words string) string {
		return strings.ReplaceAll(text.Wrap(text.Visible(strings.Join(strings.Fields(words), " ")), width-margin), "\n", "\n"+strings.Repeat(" ", margin))
	}
	for _, f := range found {
		status := string(f.Status)
		if f.Status == check.Failed {
			status = "FAILED"
		}
		fmt.Fprintf(a.stdout, "%-8s %-11s %s\n", status, f.Check, hanging(f.Detail))
		if f.Remedy != "" {
			fmt.Fprintf(a.stdout, "%*s%s\n", margin, "", hanging("fix: "+f.Remedy))
		}
	}
}
