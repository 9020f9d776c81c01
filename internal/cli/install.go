package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"jobcoach/internal/app"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/submit/install"
)

func (a *cli) installCommand() *cobra.Command {
	var chosen directive.Dialect
	cmd := &cobra.Command{
		Use:   "install DIR",
		Short: "Put sbatch or qsub, calccpu and calcmem into a folder",
		Long: "Put the wrapper of this machine's sbatch or qsub into a folder, with calccpu and calcmem. With that folder first on PATH,\n" +
			"each script is checked as it is submitted. Run it again after an upgrade. Another program's file is never replaced.",
		Example: "  jobcoach install ~/.local/bin",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			// Settings with a mistake must not keep the wrapper from being renewed.
			settings, _ := app.LoadSettings(a.configFile)
			// Only one, since tools take any qsub on PATH to mean PBS.
			dialect := cmp.Or(chosen, settings.Scheduler, scheduler.Installed(), directive.Slurm)
			result, err := install.Into(cmd.Context(), args[0], dialect.Command())
			if err != nil {
				return err
			}
			return a.print().Installed(result)
		},
	}
	cmd.Flags().Var(textFlag{&chosen, "NAME"}, "scheduler", "slurm, pbs or torque, if it is not detected")
	return cmd
}
