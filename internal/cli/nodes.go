package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"jobcoach/internal/api"
)

func (a *cli) nodesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "nodes",
		Short: "Show how busy each node and queue is",
		Args:  cobra.NoArgs,
		RunE: a.withService(nil, func(ctx context.Context, s api.Service, _ []string) error {
			nodes, err := s.Nodes(ctx)
			if err != nil {
				return err
			}
			return errors.Join(a.print().Nodes(nodes), errors.Join(nodes.Problems...))
		}),
	}
}
