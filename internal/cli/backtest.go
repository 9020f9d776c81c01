package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"jobcoach/internal/advice/predict"
	"jobcoach/internal/app"
	"jobcoach/internal/config"
	"jobcoach/internal/service/importer"
)

func (a *cli) backtestCommand() *cobra.Command {
	var risk config.Risk
	var first uint32
	cmd := &cobra.Command{
		Use:   "backtest FILE...",
		Short: "Score the predictor on a saved history",
		Long: "Predict each job of a history from its owner's jobs that had ended before it was submitted,\n" +
			"with its risks corrected by the cluster's score up to the day before, and score the predictions\n" +
			"beside some simple rules. Several files make one history; - is stdin.",
		Example: "  jobcoach backtest history.gz",
		Args:    cobra.MinimumNArgs(1),
		RunE: a.withApp(func(_ context.Context, run *app.App, files []string) error {
			replay, err := run.ReadBacktest(files, int(first))
			if err != nil {
				return err
			}
			results := replay.Backtest(predict.Risk(cmp.Or(risk, run.Settings.Predict.Risk)))
			if results == [len(results)]*predict.Result{} {
				return fmt.Errorf("%s: no job can be scored; that needs a completed job's user, state, times, cores and a request", importer.NameOf(files[0]))
			}
			return a.print().Backtest(results[predict.Time], results[predict.Memory], results[predict.Cores])
		}),
	}
	cmd.Flags().Var(textFlag{&risk, "CHANCE"}, "risk", riskUsage)
	cmd.Flags().Uint32Var(&first, "first", 0, "read only the first `N` jobs")
	return cmd
}
