package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// Nodes shows the load of each node and queue.
func (p Printer) Nodes(v api.Nodes) error {
	if p.AsJSON {
		return p.JSON(v)
	}
	if !v.At.IsZero() {
		fmt.Fprintf(p.Out, "The cluster %s, as its monitor saw it on %s:\n", text.Visible(v.Cluster), v.At.Local().Format("2006-01-02 15:04"))
	} else if v.Cluster != "" {
		fmt.Fprintf(p.Out, "The cluster %s:\n", text.Visible(v.Cluster))
	}
	if err := p.nodes(v.Nodes, v.Queues); err != nil || !v.HidesJobs {
		return err
	}
	fmt.Fprintln(p.Out, "\nThis site hides other users' jobs (PrivateData), so the queues' running and waiting jobs are not counted.")
	return nil
}

func (p Printer) nodes(nodes []api.Node, queues []api.Queue) error {
	cell := func(known bool, written string) string {
		if !known {
			return unknown
		}
		return written
	}
	figure := func(format string, n job.Maybe[float64], scale float64) string {
		return cell(n.Known, fmt.Sprintf(format, n.Value*scale))
	}
	table := tabwriter.NewWriter(p.Out, 0, 0, 2, ' ', 0)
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
	if slices.ContainsFunc(nodes, func(n api.Node) bool { return n.MemEstimated }) {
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
