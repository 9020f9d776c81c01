package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"jobcoach/internal/app"
	"jobcoach/internal/assistant/eval"
	"jobcoach/internal/config"
)

func (a *cli) evalCommand() *cobra.Command {
	var file string
	var noModel bool
	cmd := &cobra.Command{
		Use:   "eval",
		Short: "Score the assistant and the site's model on questions with known answers",
		Long: "Put questions about a made-up cluster to the assistant, and check each answer against that cluster's records.\n" +
			"No real user's data is sent, and nobody's allowance of tokens is spent.",
		Example: "  jobcoach eval\n  jobcoach eval --no-model --questions ours.jsonl --format json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			questions, err := eval.Questions(file)
			if err != nil {
				return err
			}
			settings, err := app.LoadSettings(a.configFile)
			if err != nil {
				return err
			}
			if noModel {
				settings.LLM = config.LLM{}
			}
			return a.evaluate(ctx, settings.LLM, questions)
		},
	}
	cmd.Flags().StringVar(&file, "questions", "", "ask those in `FILE`, as JSON lines, in place of the built-in ones")
	cmd.Flags().BoolVar(&noModel, "no-model", false, "score the computed answers alone")
	return cmd
}

func (a *cli) evaluate(ctx context.Context, model config.LLM, questions []eval.Question) error {
	cluster, err := eval.NewCluster(ctx, time.Now())
	if err != nil {
		return err
	}
	defer cluster.Close()
	begin, err := cluster.Assistant(model)
	if err != nil {
		return err
	}
	asked := 0
	report, stopped := cluster.Run(ctx, questions, begin, func(r eval.Result) {
		// Without a model the whole run takes a moment.
		asked++
		if model.BaseURL != "" {
			fmt.Fprintf(a.stderr, "%d/%d %s\n", asked, len(questions), r)
		}
	})
	if stopped != nil && ctx.Err() == nil {
		return stopped
	}
	if model.BaseURL != "" {
		report.Model = cmp.Or(model.Model, "The model")
	}
	if a.format == "json" {
		err = a.print().JSON(report)
	} else {
		_, err = fmt.Fprint(a.stdout, report.Text())
	}
	if stopped != nil {
		return errors.Join(err, fmt.Errorf("interrupted after %d of %d questions", asked, len(questions)))
	}
	return err
}
