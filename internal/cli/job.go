package cli

import (
	"context"

	"github.com/spf13/cobra"

	"jobcoach/internal/app"
)

func (a *cli) jobCommand() *cobra.Command {
	var tree bool
	var from string
	cmd := &cobra.Command{
		Use:     "job ID",
		Short:   "Show what one job uses against what it asked for",
		Example: "  jobcoach job 1234",
		Args:    oneJobID,
		RunE: a.withApp(func(ctx context.Context, run *app.App, args []string) error {
			s, err := run.Service(ctx, from)
			if err != nil {
				return err
			}
			d, err := s.JobWithTasks(ctx, args[0])
			if err != nil {
				return err
			}
			if !tree || len(d.Tasks) > 0 {
				return a.print().Job(d)
			}
			node, use, err := run.MeasureJob(ctx, d.Job.Job)
			if err != nil {
				return err
			}
			return a.print().Tree(d.Job.Job, node, use)
		}),
	}
	cmd.Flags().BoolVar(&tree, "tree", false, "draw its processes on this node, with their busy threads")
	addFromFlag(cmd, &from)
	cmd.MarkFlagsMutuallyExclusive("from", "tree")
	return cmd
}
