package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"jobcoach/internal/app"
	"jobcoach/internal/proc/owner"
)

func (a *cli) whyCommand() *cobra.Command {
	var from, log string
	cmd := &cobra.Command{
		Use:     "why ID",
		Short:   "Say why a job failed, or why it waits and what would start it sooner",
		Example: "  jobcoach why 1234\n  jobcoach why --log slurm-1234.out",
		Args: func(cmd *cobra.Command, args []string) error {
			switch {
			case !cmd.Flags().Changed("log"):
				return oneJobID(cmd, args)
			case log == "" || len(args) > 0:
				return errors.New("--log takes one file and no job id, as in: jobcoach why --log slurm-1234.out")
			}
			return nil
		},
		RunE: a.withApp(func(ctx context.Context, run *app.App, args []string) error {
			if log != "" {
				d, err := run.DiagnoseLog(log)
				if err != nil {
					return err
				}
				return a.print().Diagnosis(d)
			}
			s, err := run.Service(ctx, from)
			if err != nil {
				return err
			}
			// squeue shows an array's waiting tasks as 1234_[5-9], which users paste.
			id, _, _ := strings.Cut(args[0], "_[")
			why, err := s.Why(ctx, id)
			if err != nil {
				return err
			}
			return a.print().Why(why)
		}),
	}
	addFromFlag(cmd, &from)
	cmd.Flags().StringVar(&log, "log", "", "judge the log in `FILE` alone, with no scheduler; - is stdin")
	cmd.MarkFlagsMutuallyExclusive("from", "log")
	return cmd
}

func (a *cli) readLogsCommand() *cobra.Command {
	return &cobra.Command{
		Use: owner.LogsCommand, Hidden: true, Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return owner.ServeLogs(a.stdin, a.stdout) },
	}
}
