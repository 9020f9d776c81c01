package render

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"text/tabwriter"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/internal/service"
	"jobcoach/internal/text"
)

// Alerts returns what writes a line for each alert.
func (p Printer) Alerts(dryRun bool) func(job.Alert) {
	return func(alert job.Alert) {
		if p.AsJSON {
			_ = json.NewEncoder(p.Out).Encode(service.DecisionOf(alert, dryRun).Line)
			return
		}
		fmt.Fprintln(p.Out, text.Visible(fmt.Sprintf("%s  job %s  %s  %s", alert.At.Format("2006-01-02 15:04"), alert.Job.ID, alert.Job.User, service.DecisionOf(alert, dryRun).Text)))
	}
}

// Summary adds up the monitor's log of a period.
func (p Printer) Summary(s report.Summary, period string) error {
	if p.AsJSON {
		return p.JSON(s)
	}
	fmt.Fprintf(p.Out, "In %s the monitor saw %s: %d HPC, %d HTC, %d mixed, and %d not measured.\n\n", period,
		text.Count(s.Jobs, "job"), s.Classes["hpc"], s.Classes["htc"], s.Classes["mixed"], s.Classes["unmeasured"])
	if r := s.Restarted; r.Jobs == 0 {
		fmt.Fprintln(p.Out, "It restarted no job.")
	} else {
		fmt.Fprintf(p.Out, "It restarted %s, which freed %s and threw away %.1f core-hours of work.\n",
			text.Count(r.Jobs, "job"), text.Count(r.CoresFreed, "core"), r.WorkLost)
	}
	if w := s.WouldRestart; w.Jobs > 0 {
		fmt.Fprintf(p.Out, "Mode enforce would have restarted %s of %s. That would have freed %.1f core-hours,\n"+
			"and thrown away %.1f core-hours of work.\n",
			text.Count(w.Jobs, "job"), text.Count(len(w.ByUser), "user"), w.CoreHours, w.WorkLost)
	}
	table := tabwriter.NewWriter(p.Out, 0, 0, 2, ' ', 0)
	section := func(title string, counts map[string]int) {
		const longest = 15
		names := slices.SortedStableFunc(slices.Values(slices.Sorted(maps.Keys(counts))), func(x, y string) int { return counts[y] - counts[x] })
		if len(names) > 0 {
			fmt.Fprintf(table, "\n%s\n", title)
		}
		for _, name := range names[:min(len(names), longest)] {
			fmt.Fprintf(table, "  %d\t%s\n", counts[name], text.Visible(text.Clip(name, 110)))
		}
	}
	section("Would be restarted, by user:", s.WouldRestart.ByUser)
	section("Alerts:", s.Alerts)
	section("Alerts, by what became of their mail:", s.Mail)
	section("Other jobs, by the last reason for leaving them alone:", s.Reasons)
	return table.Flush()
}

// Outbox lists mail.
func (p Printer) Outbox(messages []api.OutboxEntry, ifNone string) error {
	if p.AsJSON {
		return p.JSON(map[string]any{"messages": messages})
	}
	if len(messages) == 0 {
		fmt.Fprintln(p.Out, ifNone)
		return nil
	}
	table := tabwriter.NewWriter(p.Out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tTO\tSTATE\tABOUT")
	for _, message := range messages {
		about := text.Clip(message.About, 100)
		if message.Cluster != "" {
			about = message.Cluster + ": " + about
		}
		if message.LastError != "" {
			about += "  (last error: " + message.LastError + ")"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", text.Visible(message.ID), text.Visible(cmp.Or(message.User, "the admins")), message.State, text.Visible(about))
	}
	return table.Flush()
}

// MailChoice says how often advice comes.
func (p Printer) MailChoice(chosen api.MailChoice) error {
	if p.AsJSON {
		return p.JSON(chosen)
	}
	fmt.Fprintln(p.Out, text.Visible(chosen.Frequency))
	if chosen.Language != "" {
		fmt.Fprintln(p.Out, "explained in", text.Visible(chosen.Language))
	}
	return nil
}
