package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"jobcoach/internal/agent"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// showTree measures this machine, so it needs no agent and no admin.
func (a *cli) showTree(ctx context.Context, j job.Job) error {
	if j.State != job.Running {
		return fmt.Errorf("job %s is %s, and only a running job has processes", j.ID, j.State)
	}
	sampler, err := newSampler("")
	if err != nil {
		return err
	}
	report, err := measureOnce(ctx, sampler)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(report.Jobs, func(use agent.Use) bool { return use.ID == j.NodeID() && (use.User == "" || use.User == j.User) })
	if i < 0 {
		via := "ssh " + text.ShellWord(j.Node())
		if !strings.ContainsAny(j.ID, ".[") && j.Serial > 0 {
			via = fmt.Sprintf("srun --jobid=%d --overlap -N1 -n1", j.Serial)
		}
		return fmt.Errorf("job %s has no process on this machine; look on its node, with: %s jobcoach job %s --tree", j.ID, via, text.ShellWord(j.ID))
	}
	use := report.Jobs[i]
	if a.format == "json" {
		use.ID = j.ID
		return a.printJSON(use)
	}
	fmt.Fprintf(a.stdout, "Job %s reserves %s. On %s it now uses %.1f and wants %.1f.\n\n", j.ID, text.Count(j.Cores, "core"), report.Node, use.Used, use.Wanted)
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "PROGRAM\tPID\tTHREADS\tBUSY\tCORES WANTED")
	for i, p := range use.Tree {
		fmt.Fprintf(table, "%s%s\t%d\t%d\t%d\t%.1f\n", branches(use.Tree, i), text.Visible(p.Program), p.PID, p.Threads, p.BusyThreads, p.Wanted)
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
