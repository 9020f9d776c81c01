package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/goccy/go-yaml"
	"github.com/spf13/cobra"

	"jobcoach/internal/scheduler"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/submit/cache"
)

func (a *cli) siteCommand() *cobra.Command {
	var chosen directive.Dialect
	cmd := &cobra.Command{
		Use:     "site",
		Short:   "Print the scheduler's limits as a site file, and cache them for the linter",
		Example: "  jobcoach site > site.yaml",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := a.settings()
			if err != nil {
				return err
			}
			dialect := cmp.Or(chosen, settings.Scheduler, scheduler.Installed())
			if dialect == "" {
				return errors.New("neither squeue nor qstat is on PATH; run this on a machine of the cluster")
			}
			limits, err := clusterOf(dialect).Limits(cmd.Context())
			if err != nil {
				return err
			}
			if file, err := cache.For(dialect.Command()); err == nil {
				if err := file.Write(limits); err != nil {
					a.warn(fmt.Errorf("cannot cache the limits: %w", err))
				}
			}
			out := []byte(limits.YAML())
			if a.format == "json" {
				out, err = yaml.YAMLToJSON(out)
			}
			fmt.Fprintf(a.stdout, "%s", out)
			return err
		},
	}
	cmd.Flags().Var(textFlag{&chosen, "NAME"}, "scheduler", "slurm, pbs or torque")
	return cmd
}
