package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"jobcoach/internal/app"
	"jobcoach/internal/script/directive"
)

func (a *cli) initCommand() *cobra.Command {
	var chosen directive.Dialect
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write commented settings and a site file from the cluster, in mode observe",
		Long: "Read the cluster, and write commented settings and a site file. A file that is there is never overwritten.\n" +
			"They go to /etc/jobcoach for root, to ~/.config/jobcoach for others, or where --config says.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			files, err := app.Init(cmd.Context(), a.configFile, chosen)
			if len(files) > 0 {
				err = errors.Join(err, a.print().NewFiles(files))
			}
			if err == nil && a.format == "text" {
				fmt.Fprintln(a.stderr, "Next, check it all: jobcoach doctor")
			}
			return err
		},
	}
	cmd.Flags().Var(textFlag{&chosen, "NAME"}, "scheduler", "slurm, pbs or torque, if it is not detected")
	return cmd
}
