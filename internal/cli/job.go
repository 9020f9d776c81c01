package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"jobcoach/internal/api"
	"jobcoach/internal/app"
)

func (a *cli) jobCommand() *cobra.Command {
	const maxIDs = 100
	var tree, tasks bool
	var from string
	cmd := &cobra.Command{
		Use:     "job ID...",
		Short:   "Show what a job uses against what it asked for, or sum up an array",
		Example: "  jobcoach job 1234",
		Args: func(cmd *cobra.Command, ids []string) error {
			if len(ids) > maxIDs {
				return fmt.Errorf("give at most %d ids; jobcoach jobs lists any number", maxIDs)
			}
			if len(ids) == 0 || tree {
				return oneJobID(cmd, ids)
			}
			return nil
		},
		RunE: a.withApp(func(ctx context.Context, run *app.App, ids []string) error {
			s, err := run.Service(ctx, from)
			if err != nil {
				return err
			}
			if tree {
				return a.jobTree(ctx, run, s, ids[0])
			}
			return a.showJobs(ctx, s, ids, tasks)
		}),
	}
	cmd.Flags().BoolVar(&tree, "tree", false, "draw its processes on this node, with their busy threads")
	cmd.Flags().BoolVar(&tasks, "tasks", false, "list an array's tasks")
	addFromFlag(cmd, &from)
	cmd.MarkFlagsMutuallyExclusive("from", "tree")
	return cmd
}

// showJobs shows those that it finds, and then names the others.
func (a *cli) showJobs(ctx context.Context, s api.Service, ids []string, withTasks bool) error {
	read := s.JobDetails
	if withTasks || a.format == "json" {
		read = s.JobWithTasks
	}
	var all []api.JobDetails
	var errs []error
	for _, id := range ids {
		d, err := read(ctx, id)
		if err != nil {
			errs = append(errs, err)
		} else {
			all = append(all, d)
		}
	}
	if len(ids) > 1 {
		errs = append(errs, a.print().Jobs(all))
	} else if len(all) == 1 {
		return a.print().Job(all[0])
	}
	return errors.Join(errs...)
}

func (a *cli) jobTree(ctx context.Context, run *app.App, s api.Service, id string) error {
	d, err := s.JobWithTasks(ctx, id)
	if err != nil {
		return err
	}
	if len(d.Tasks) > 1 {
		return a.print().Job(d)
	}
	node, use, err := run.MeasureJob(ctx, d.Job.Job)
	if err != nil {
		return err
	}
	return a.print().Tree(d.Job.Job, node, use)
}
