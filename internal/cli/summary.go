package cli

import (
	"fmt"
	"maps"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"jobcoach/internal/advice"
	"jobcoach/internal/text"
	"jobcoach/store"
)

func (a *cli) summaryCommand() *cobra.Command {
	var days uint16
	cmd := &cobra.Command{
		Use:   "summary",
		Short: "Show admins what the monitor did, what enforce would have done, and the core-hours at stake",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := a.settings()
			if err != nil {
				return err
			}
			now := time.Now()
			log, err := readLog(cmd.Context(), settings, store.LogQuery{Since: now.AddDate(0, 0, -int(days))})
			if err != nil {
				return err
			}
			return a.printSummary(advice.Summarise(log), "the last "+text.Count(int(days), "day"))
		},
	}
	cmd.Flags().Uint16Var(&days, "days", 7, "look back `N` days")
	return cmd
}

func (a *cli) printSummary(s advice.Summary, period string) error {
	if a.format == "json" {
		return a.printJSON(s)
	}
	fmt.Fprintf(a.stdout, "In %s the monitor saw %s: %d HPC, %d HTC, %d mixed, and %d not measured.\n\n", period,
		text.Count(s.Jobs, "job"), s.Classes["hpc"], s.Classes["htc"], s.Classes["mixed"], s.Classes["unmeasured"])
	if r := s.Restarted; r.Jobs == 0 {
		fmt.Fprintln(a.stdout, "It restarted no job.")
	} else {
		fmt.Fprintf(a.stdout, "It restarted %s, which freed %s and threw away %.1f core-hours of work.\n",
			text.Count(r.Jobs, "job"), text.Count(r.CoresFreed, "core"), r.WorkLost)
	}
	if w := s.WouldRestart; w.Jobs > 0 {
		fmt.Fprintf(a.stdout, "Mode enforce would have restarted %s of %s. That would have freed %.1f core-hours,\n"+
			"and thrown away %.1f core-hours of work.\n",
			text.Count(w.Jobs, "job"), text.Count(len(w.ByUser), "user"), w.CoreHours, w.WorkLost)
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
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
