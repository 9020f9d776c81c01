package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"jobcoach/internal/agent"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/service"
	"jobcoach/internal/text"
	"jobcoach/store/backend"
)

func (a *cli) nodesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "nodes",
		Short: "Show how busy each node and queue is",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := a.settings()
			if err != nil {
				return err
			}
			var all service.Nodes
			if !a.served(cmd.Context(), settings, "/nodes", nil, &all) {
				if all, err = a.surveyNodes(cmd.Context(), settings); err != nil {
					return err
				}
			}
			if a.format == "json" {
				return a.printJSON(all)
			}
			return a.printNodes(all.Nodes, all.Queues)
		},
	}
}

func (a *cli) surveyNodes(ctx context.Context, settings config.Config) (service.Nodes, error) {
	survey, err := cluster(settings).Snapshot(ctx)
	if err != nil {
		return service.Nodes{}, err
	}
	for _, problem := range survey.Problems {
		a.fail(problem)
	}
	health, err := readHealth(ctx, settings)
	if err != nil {
		a.warn(fmt.Errorf("the agents' figures are left out: %w", err))
	}
	return service.NodesOf(survey, health), nil
}

// readHealth never makes a store, and to have
// none within reach is usual for a user.
func readHealth(ctx context.Context, settings config.Config) (map[string]agent.Health, error) {
	path, _ := settings.StorePath()
	db, err := backend.OpenExisting(ctx, path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer db.Close()
	return db.Nodes(ctx)
}

func (a *cli) printNodes(nodes []service.Node, queues []service.Queue) error {
	cell := func(known bool, written string) string {
		if !known {
			return unknown
		}
		return written
	}
	figure := func(format string, n job.Maybe[float64], scale float64) string {
		return cell(n.Known, fmt.Sprintf(format, n.Value*scale))
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NODE\tCORES ALLOCATED\tUSED\tLOAD\tMEMORY ALLOCATED\tUSED\tDISK\tCPU TEMP\tSTATE")
	for _, n := range nodes {
		given := cell(n.MemAllocated.Known, n.MemAllocated.Value.String())
		used := cell(n.MemUsed > 0, n.MemUsed.String())
		state := cmp.Or(text.Visible(n.State), unknown)
		if n.MemAllocated == job.Some[job.Bytes](0) {
			given = "0"
		}
		if n.MemEstimated {
			used = "~" + used
		}
		if n.Mark != "" {
			state += "  ! " + strings.ReplaceAll(n.Mark, "_", " ")
		}
		fmt.Fprintf(table, "%s\t%s of %d\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n", text.Visible(n.Name),
			cell(n.CoresAllocated.Known, strconv.Itoa(n.CoresAllocated.Value)), n.Cores, figure("%.1f", n.CoresUsed, 1), figure("%.1f", n.Load, 1),
			cell(n.Mem > 0, given+" of "+n.Mem.String()), used, figure("%.0f%%", n.DiskUsed, 100), figure("%.0f °C", n.Temperature, 1), state)
	}
	if slices.ContainsFunc(nodes, func(n service.Node) bool { return n.MemEstimated }) {
		fmt.Fprintln(table, "~ is the scheduler's estimate, which may count the file cache.")
	}
	if len(queues) > 0 {
		fmt.Fprintln(table, "\nQUEUE\tRUNNING\tWAITING")
	}
	for _, q := range queues {
		fmt.Fprintf(table, "%s\t%d\t%d\n", text.Visible(q.Name), q.Running, q.Waiting)
	}
	return table.Flush()
}
