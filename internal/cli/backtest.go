package cli

import (
	"cmp"
	"errors"
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"jobcoach/internal/advice/predict"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

func (a *app) backtestCommand() *cobra.Command {
	var risk predict.Risk
	var first uint32
	cmd := &cobra.Command{
		Use:   "backtest FILE...",
		Short: "Score the predictor on a saved history",
		Long: "Predict each job of a history from its owner's jobs that had ended before it was submitted,\n" +
			"with its risks corrected by the cluster's score up to the day before, and score the predictions\n" +
			"beside some simple rules. Several files make one history; - is stdin.",
		Example: "  jobcoach backtest history.gz",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, files []string) error {
			settings, err := a.settings()
			if err != nil {
				return err
			}
			replay, err := a.readReplay(files, int(first))
			if err != nil {
				return err
			}
			results := replay.Backtest(cmp.Or(risk, settings.Predict.Risk))
			if results == [len(results)]*predict.Result{} {
				return fmt.Errorf("%s: no job can be scored; that needs a completed job's user, state, times, cores and a request", dumpName(files[0]))
			}
			return a.printBacktest(results[predict.Time], results[predict.Memory], results[predict.Cores])
		},
	}
	cmd.Flags().Var(textFlag{&risk, "CHANCE"}, "risk", riskUsage)
	cmd.Flags().Uint32Var(&first, "first", 0, "read only the first `N` jobs")
	return cmd
}

// mostReplayed jobs take about 2 GiB.
const mostReplayed = 5_000_000

func (a *app) readReplay(files []string, first int) (*predict.Replay, error) {
	var replay predict.Replay
	enough := errors.New("enough")
	read := 0
	add := withoutRepeats(func(j job.Job) error { replay.Add(j); return nil })
	for _, path := range files {
		_, err := a.readDump(path, func(j job.Job) error {
			read++
			switch {
			case first > 0 && read > first:
				return enough
			case read > mostReplayed:
				return fmt.Errorf("%s: the history passes the limit of %d jobs; use --first", dumpName(path), mostReplayed)
			}
			return add(j)
		})
		if errors.Is(err, enough) {
			break
		} else if err != nil {
			return nil, err
		}
	}
	return &replay, nil
}

func (a *app) printBacktest(time, memory, cores *predict.Result) error {
	if a.format == "json" {
		return a.printJSON(struct {
			Time   *predict.Result `json:"time,omitempty"`
			Memory *predict.Result `json:"memory,omitempty"`
			Cores  *predict.Result `json:"cores,omitempty"`
		}{time, memory, cores})
	}
	for i, r := range []*predict.Result{time, memory, cores} {
		name := [...]string{"Time", "Memory", "Cores"}[i]
		if r == nil {
			fmt.Fprintf(a.stdout, "%s: no job has both its request and its use.\n\n", name)
			continue
		}
		fmt.Fprintf(a.stdout, "%s: %s, of which %.1f%% overran their own request.\n", name, text.Count(r.N, "job"), 100*r.Overran)
		table := tabwriter.NewWriter(a.stdout, 0, 0, 3, ' ', tabwriter.AlignRight)
		fmt.Fprint(table, "\tSHORT\tSHORT, WEIGHTED\tWASTE REMOVED\tACCURACY\t\n")
		for _, s := range append([]predict.Baseline{{Name: "jobcoach", Score: r.Score}}, r.Baselines[:]...) {
			fmt.Fprintf(table, "%-12s\t%.1f%%\t%.1f%%\t%.0f%%\t%.0f%%\t\n", s.Name, 100*s.Short, 100*s.ShortWeighted, 100*s.WasteRemoved, 100*s.Accuracy)
		}
		_ = table.Flush()
		fmt.Fprintf(a.stdout, "jobcoach suggested less for %.0f%% of them, and its stated risks add up to %.1f%% short.\n\n", 100*r.Suggested, 100*r.StatedShort)
	}
	fmt.Fprintln(a.stdout, "A job is short if it fitted its own request and not the suggestion; weighted is such jobs' share of all use.")
	return nil
}
