package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"jobcoach/internal/agent"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// Measurement lists the jobs that an agent found.
func (p Printer) Measurement(report agent.Report) error {
	switch {
	case p.AsJSON:
		return p.JSON(report)
	case len(report.Jobs) == 0:
		fmt.Fprintf(p.Out, "No job runs on %s.\n", report.Node)
		return nil
	}
	table := tabwriter.NewWriter(p.Out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "JOB\tTHREADS\tCORES USED\tCORES WANTED\tMEMORY\tGPUS USED\tPROGRAM")
	for _, use := range report.Jobs {
		memory, gpus := unknown, unknown
		if use.Mem > 0 {
			memory = use.Mem.String()
		}
		if use.GPUs.Known {
			gpus = fmt.Sprintf("%.2f", use.GPUs.Value)
		}
		fmt.Fprintf(table, "%s\t%d\t%.1f\t%.1f\t%s\t%s\t%s\n", use.ID, use.Threads, use.Used, use.Wanted, memory, gpus, cmp.Or(text.Visible(use.Program), unknown))
	}
	return table.Flush()
}

// Tree draws a job's processes on a node.
func (p Printer) Tree(j job.Job, node string, use agent.Use) error {
	if p.AsJSON {
		use.ID = j.ID
		return p.JSON(use)
	}
	fmt.Fprintf(p.Out, "Job %s reserves %s. On %s it now uses %.1f and wants %.1f.\n\n", j.ID, text.Count(j.Cores, "core"), node, use.Used, use.Wanted)
	table := tabwriter.NewWriter(p.Out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "PROGRAM\tPID\tTHREADS\tBUSY\tCORES WANTED")
	for i, process := range use.Tree {
		fmt.Fprintf(table, "%s%s\t%d\t%d\t%d\t%.1f\n", branches(use.Tree, i), text.Visible(process.Program), process.PID, process.Threads, process.BusyThreads, process.Wanted)
	}
	return table.Flush()
}

// branches draws the lines to the left of one process.
func branches(tree []job.Process, at int) string {
	var drawn strings.Builder
	for depth := 1; depth <= tree[at].Depth; depth++ {
		rest := tree[at+1:]
		next := slices.IndexFunc(rest, func(p job.Process) bool { return p.Depth <= depth })
		goesOn := next >= 0 && rest[next].Depth == depth
		own := depth == tree[at].Depth
		switch {
		case own && goesOn:
			drawn.WriteString("├─ ")
		case own:
			drawn.WriteString("└─ ")
		case goesOn:
			drawn.WriteString("│  ")
		default:
			drawn.WriteString("   ")
		}
	}
	return drawn.String()
}
