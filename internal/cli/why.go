package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"jobcoach/internal/api"
)

func (a *cli) whyCommand() *cobra.Command {
	var from string
	cmd := &cobra.Command{
		Use:     "why ID",
		Short:   "Say why a job waits and what would start it sooner, or what the monitor decided",
		Example: "  jobcoach why 1234",
		Args:    oneJobID,
		RunE: a.withService(&from, func(ctx context.Context, s api.Service, args []string) error {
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
	return cmd
}
