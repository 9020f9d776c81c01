package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// Workloads writes a row for each. With details, the edits and notes of each follow.
func (p Printer) Workloads(list api.Workloads, withDetails bool) error {
	if p.AsJSON {
		return p.JSON(list)
	}
	rows := list.Workloads
	withUser := slices.ContainsFunc(rows, func(w api.Workload) bool { return w.User != rows[0].User })
	withCluster := slices.ContainsFunc(rows, func(w api.Workload) bool { return w.Cluster != rows[0].Cluster })
	table := tabwriter.NewWriter(p.Out, 0, 0, 2, ' ', 0)
	writeRow := func(name, user, cluster string, rest ...string) {
		cells := []string{name}
		if withUser {
			cells = append(cells, user)
		}
		if withCluster {
			cells = append(cells, cluster)
		}
		fmt.Fprintln(table, strings.Join(append(cells, rest...), "\t"))
	}
	writeRow("WORKLOAD", "USER", "CLUSTER", "KIND", "RUNS", "FAILED", "WASTE", "CORES", "MEMORY", "TIME", "ALSO")
	for _, w := range rows {
		now, next := w.Request, w.Recommended
		writeRow(workloadName(w), text.Visible(w.User), text.Visible(cmp.Or(w.Cluster, unknown)), string(w.Kind), fmt.Sprint(w.Runs), fmt.Sprint(failedRuns(w)),
			fmt.Sprintf("%.0f", w.Waste), change(now.Cores, next.Cores), change(now.Mem, next.Mem), change(now.Time, next.Time), otherChanges(w))
	}
	if err := table.Flush(); err != nil {
		return err
	}
	fmt.Fprintln(p.Out, "\nAn arrow points to what to ask for next time. Waste is in core-hours.")
	if list.More > 0 {
		fmt.Fprintf(p.Out, "%s with less waste left out; give a part of a name to see them.\n", text.Count(list.More, "workload"))
	}
	if withDetails {
		p.workloadDetails(rows, withCluster)
	} else {
		p.workloadHints(rows)
	}
	return nil
}

// workloadName keeps the end of a long name, where nf-core has the process's own.
func workloadName(w api.Workload) string {
	const maxLength = 44
	name := []rune(text.Visible(cmp.Or(w.Name, "job "+w.LastJob)))
	if len(name) > maxLength {
		return "…" + string(name[len(name)-maxLength+1:])
	}
	return string(name)
}

func failedRuns(w api.Workload) int {
	return w.States[job.Failed] + w.States[job.OutOfMemory] + w.States[job.Timeout]
}

func change[T int | job.Bytes | job.Seconds](now, next T) string {
	written := unknown
	if now != 0 {
		written = fmt.Sprint(now)
	}
	if next > 0 {
		return fmt.Sprint(written, " → ", next)
	}
	return written
}

func otherChanges(w api.Workload) string {
	rest := w.Recommended
	rest.Cores, rest.Mem, rest.Time = 0, 0, 0
	parts := rest.Parts()
	if w.Bundle.Size > 0 {
		parts = append(parts, fmt.Sprintf("bundle %d to a job", w.Bundle.Size))
	}
	return cmp.Or(strings.Join(parts, ", "), unknown)
}

func (p Printer) workloadHints(rows []api.Workload) {
	if slices.ContainsFunc(rows, func(w api.Workload) bool { return len(w.Edits) > 0 }) {
		fmt.Fprintln(p.Out, "For the lines to change, run: jobcoach workloads NAME")
	}
	for _, engine := range []job.Engine{job.Snakemake, job.Nextflow} {
		if slices.ContainsFunc(rows, func(w api.Workload) bool { return w.Rule != nil && string(w.Kind) == string(engine) }) {
			fmt.Fprintf(p.Out, "For settings that make %s's changes, run: jobcoach workloads --emit %s\n", engine.Title(), engine)
		}
	}
}

func (p Printer) workloadDetails(rows []api.Workload, withCluster bool) {
	for _, w := range rows {
		if !w.Recommended.HasChange() && len(w.Notes) == 0 {
			continue
		}
		if !withCluster {
			w.Cluster = ""
		}
		fmt.Fprintf(p.Out, "\n%s%s, last run as job %s", workloadName(w), text.OnCluster(w.Cluster), text.Visible(w.LastJob))
		if w.Recommended.HasChange() {
			fmt.Fprint(p.Out, ": ask for ", w.Recommended)
		}
		fmt.Fprint(p.Out, ".\n", job.EditsText(w.Edits))
		p.notes(w.Notes, "  ")
	}
}
