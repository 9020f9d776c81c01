package cli

import (
	"context"

	"github.com/spf13/cobra"

	"jobcoach/internal/api"
)

func (a *cli) idleCommand() *cobra.Command {
	var q api.IdleQuery
	var from string
	cmd := &cobra.Command{
		Use:   "idle",
		Short: "List the running jobs that leave cores or GPUs idle now",
		Long: "List the running jobs that leave cores or GPUs idle now, by the thresholds of the site's policy.\n" +
			"They are your own, or everyone's for an admin.",
		Args: cobra.NoArgs,
		RunE: a.withService(&from, func(ctx context.Context, s api.Service, _ []string) error {
			idle, err := s.Idle(ctx, q)
			if err != nil {
				return err
			}
			return a.print().Idle(idle)
		}),
	}
	cmd.Flags().StringVar(&q.User, "user", "", "look at the jobs of `NAME`")
	cmd.Flags().BoolVar(&q.All, "all", false, "look at everyone's jobs")
	addFromFlag(cmd, &from)
	cmd.MarkFlagsMutuallyExclusive("user", "all")
	return cmd
}
