package render

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"jobcoach/internal/advice/pending"
	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// Why says why a job waits or failed, and what the monitor decided.
func (p Printer) Why(why api.Why) error {
	// Few who ask about a waiting job can read the log, and they do not need it.
	if why.LogErr != nil && why.Advice == nil && !hasFailed(why) {
		defer p.Problem(why.LogErr) // after the answer, which stands without it
	}
	if p.AsJSON {
		return p.JSON(why)
	}
	if why.Summary != "" {
		fmt.Fprintln(p.Out, text.Visible(why.Summary))
	}
	if why.Advice != nil {
		p.waiting(*why.Advice)
	}
	if why.Array != nil {
		p.whyArray(why)
	} else {
		p.failure(why)
	}
	if hasFailed(why) {
		// That the monitor did nothing is no part of the answer.
		why.Decisions = slices.DeleteFunc(slices.Clone(why.Decisions), func(d api.Decision) bool { return d.Kind == "" })
	}
	p.decisions(why.Decisions, why.LogErr == nil && !hasFailed(why))
	return nil
}

func (p Printer) waiting(changes pending.Advice) {
	const width = 88
	if changes.Tasks > 1 {
		fmt.Fprintf(p.Out, "%d tasks of its array wait alike. The advice is for one; a command changes them all.\n", changes.Tasks)
	}
	for _, paragraph := range changes.Explanation {
		fmt.Fprintf(p.Out, "\n%s\n", text.Wrap(text.Visible(paragraph), width))
	}
	if len(changes.Remedies) > 0 {
		fmt.Fprintln(p.Out, "\nWhat you can do:")
	}
	for _, remedy := range changes.Remedies {
		fmt.Fprintf(p.Out, "\n- %s\n", strings.ReplaceAll(text.Wrap(text.Visible(remedy.Text), width-2), "\n", "\n  "))
		if remedy.Command != "" {
			fmt.Fprintf(p.Out, "      %s\n", text.Visible(remedy.Command))
		}
	}
}

func (p Printer) decisions(log []api.Decision, readable bool) {
	if len(log) == 0 {
		if readable {
			fmt.Fprintln(p.Out, "The monitor has made no decision on it.")
		}
		return
	}
	table := tabwriter.NewWriter(p.Out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nWHEN\tJOB\tELAPSED\tCORES USED\tDECISION")
	for _, entry := range log {
		u := useOf(job.Job{Cores: entry.Cores, Elapsed: entry.Elapsed, CPU: job.Maybe[job.Seconds]{Value: job.Seconds(entry.CoresUsed.Value) * entry.Elapsed.Value, Known: entry.CoresUsed.Known}})
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", entry.At.Local().Format("2006-01-02 15:04"), text.Visible(entry.Job), u.time.used, u.cores, text.Visible(entry.Text))
	}
	_ = table.Flush()
}
