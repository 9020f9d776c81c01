package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"jobcoach/internal/api"
)

func (a *cli) calcCPUCommand() *cobra.Command {
	return a.calcCommand("calccpu", "cores used", api.Cores)
}

func (a *cli) calcMemCommand() *cobra.Command {
	return a.calcCommand("calcmem", "peak memory", api.Memory)
}

func (a *cli) calcCommand(name, what string, of api.Resource) *cobra.Command {
	var from string
	cmd := &cobra.Command{
		Use:     name + " ID",
		Short:   "Print the mean " + what + " of a job and those just before it",
		Example: "  " + name + " 1234",
		Args:    oneJobID,
		RunE: a.withService(&from, func(ctx context.Context, s api.Service, args []string) error {
			mean, err := s.Mean(ctx, args[0], of)
			if err != nil {
				return err
			}
			if mean.Jobs == 0 {
				return fmt.Errorf("no job to average: neither job %s nor the two before it is a measured job of %s that finished without error", mean.Job, mean.User)
			}
			return a.print().Mean(mean, of)
		}),
	}
	addFromFlag(cmd, &from)
	return cmd
}
