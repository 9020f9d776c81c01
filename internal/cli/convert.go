package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"jobcoach/internal/rewrite"
	"jobcoach/internal/script/directive"
)

func (a *cli) convertCommand() *cobra.Command {
	var f lintFlags
	var to directive.Dialect
	cmd := &cobra.Command{
		Use:   "convert FILE",
		Short: "Convert a job script between Slurm, PBS and Torque",
		Long: "Convert a job script between Slurm, PBS and Torque; - reads stdin. The new script goes to stdout, and\n" +
			"notes to stderr. Exits 1 if something could not be carried over, so that the job would differ.",
		Example: "  jobcoach convert --to slurm old.pbs > job.sh\n  jobcoach convert --to pbs --diff job.sh",
		Args:    oneScript,
		RunE: func(_ *cobra.Command, args []string) error {
			opts, err := a.lintOptions(f)
			if err != nil {
				return err
			}
			to = cmp.Or(to, directive.Dialect(opts.Installed))
			if to == "" {
				return errors.New("say which scheduler to convert for: --to slurm, --to pbs or --to torque")
			}
			source, err := a.scriptSource(args[0])
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			converted, err := rewrite.Convert(args[0], source, to, opts)
			if err != nil {
				return err
			}
			if converted.Differs {
				a.status = foundMistakes
			}
			return a.print().Converted(converted, f.diff)
		},
	}
	cmd.Flags().Var(textFlag{&to, "NAME"}, "to", "slurm, pbs or torque; by default this machine's scheduler")
	cmd.Flags().BoolVar(&f.diff, "diff", false, "print a patch in place of the new script")
	f.addTo(cmd)
	return cmd
}
