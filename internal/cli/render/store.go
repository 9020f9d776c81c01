package render

import (
	"fmt"
	"text/tabwriter"

	"jobcoach/internal/auth"
	"jobcoach/internal/service/importer"
	"jobcoach/internal/text"
	"jobcoach/store"
)

// Copied reports a copy or a backup.
func (p Printer) Copied(jobs int) error {
	if p.AsJSON {
		return p.JSON(map[string]int{"jobs": jobs})
	}
	fmt.Fprintf(p.Out, "Copied the store, with %s.\n", text.Count(jobs, "past job"))
	return nil
}

// Restored reports a restore.
func (p Printer) Restored(r store.Restored) error {
	if p.AsJSON {
		return p.JSON(r)
	}
	fmt.Fprintf(p.Out, "Restored the store, with %s.\n", text.Count(r.Jobs, "past job"))
	if r.Aside != "" {
		fmt.Fprintf(p.Out, "The replaced store is kept as %s.\n", text.Visible(r.Aside))
	}
	if r.OpenRestarts > 0 {
		fmt.Fprintf(p.Out, "The monitor's next pass finishes %s that it had under way.\n", text.Count(r.OpenRestarts, "restart"))
	}
	return nil
}

// Imported reports an import.
func (p Printer) Imported(n importer.Counts) error {
	if p.AsJSON {
		return p.JSON(n)
	}
	line := "Added " + text.Count(n.Added, "job")
	for _, part := range []struct {
		count int
		what  string
	}{{n.Known, "already stored"}, {n.Unfinished, "not finished"}, {n.Skipped, "skipped"}} {
		if part.count > 0 {
			line += fmt.Sprintf("; %d %s", part.count, part.what)
		}
	}
	fmt.Fprintln(p.Out, line+".")
	return nil
}

// Tokens lists those that are still valid.
func (p Printer) Tokens(tokens []auth.Listed) error {
	if p.AsJSON {
		return p.JSON(map[string]any{"tokens": tokens})
	}
	table := tabwriter.NewWriter(p.Out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tKIND\tUSER\tADMIN\tEXPIRES")
	for _, t := range tokens {
		fmt.Fprintf(table, "%s\t%s\t%s\t%t\t%s\n", t.ID, t.Kind, text.Visible(t.User), t.Admin, t.Expires.Local().Format("2006-01-02 15:04"))
	}
	return table.Flush()
}
