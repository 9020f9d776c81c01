package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"jobcoach/internal/app"
	"jobcoach/internal/cli/render"
	"jobcoach/internal/config"
	"jobcoach/internal/lsp"
	"jobcoach/internal/submit"
	"jobcoach/lint"
)

func (a *cli) lspCommand() *cobra.Command {
	var f lintFlags
	cmd := &cobra.Command{
		Use:   "lsp",
		Short: "Check job scripts in an editor, as a language server",
		Long: "Speak the Language Server Protocol on stdin and stdout: findings as you type, quick fixes, and help on hover.\n" +
			"Your editor starts this command.",
		Example: "  jobcoach lsp\n  jobcoach lsp --site cluster.yaml",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if render.IsTerminal(a.stdin) {
				fmt.Fprintln(a.stderr, "jobcoach: waiting for an editor on stdin; to check a script yourself, use jobcoach lint")
			}
			return lsp.Serve(a.stdin, a.stdout, a.lspConfig(f))
		},
	}
	cmd.Flags().Var(textFlag{&f.scheduler, "NAME"}, "scheduler", "slurm, pbs or torque; by default each script shows which")
	cmd.Flags().StringVar(&f.site, "site", "", "take the cluster's limits from `FILE`")
	cmd.Flags().BoolVar(&f.portable, "portable", false, "do not report this machine's missing files and modules, or use its limits")
	cmd.Flags().Bool("stdio", true, "has no effect; some editors always pass it")
	return cmd
}

// lspConfig goes on without broken settings, since an editor hides why its server has ended.
func (a *cli) lspConfig(f lintFlags) lsp.Config {
	settings, settingsErr := app.LoadSettings(a.configFile)
	if settingsErr != nil {
		settings = config.Config{}
	}
	if f.portable {
		settings.Lint.Site = ""
	}
	l := submit.Linter{Settings: settings, Portable: f.portable, Refresh: submit.RefreshNow}
	siteErr := l.LoadSite(cmp.Or(f.site, settings.Lint.Site))
	c := lsp.Config{Options: l.Complete(lint.Options{Scheduler: string(f.scheduler)}), Version: thisBuild().Version}
	c.Options.NoSuchJob = nil // Typing must not load the scheduler.
	// Away from the cluster, its files and modules would all seem to be missing.
	if f.portable || c.Options.Installed == "" {
		c.Options.Disable = append(c.Options.Disable, lsp.MachineRules()...)
	}
	if err := errors.Join(settingsErr, siteErr); err != nil {
		c.Warning = "going on without a file that has a mistake: " + err.Error()
	}
	return c
}
