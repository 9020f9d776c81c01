package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/predict"
	"jobcoach/internal/job"
	"jobcoach/internal/service"
	"jobcoach/internal/text"
)

func (a *cli) predictCommand() *cobra.Command {
	var f pastFlags
	cmd := &cobra.Command{
		Use:   "predict FILE|ID",
		Short: "Say what to request next time, from your like jobs",
		Long: "Say what a script, or a job's next run, should request, from what your like jobs used.\n" +
			"Each suggestion comes with the risk that the job needs more. - reads the script from stdin.",
		Example: "  jobcoach predict job.sh\n  jobcoach predict 1234 --risk 10%",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("give one script or job id, as in: jobcoach predict job.sh")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			result, err := a.forecast(cmd.Context(), f, args[0])
			if err != nil {
				return err
			}
			if a.format == "json" {
				return a.printJSON(result)
			}
			a.printForecast(result)
			return nil
		},
	}
	f.addTo(cmd)
	return cmd
}

var jobIDForm = text.Pattern(`^\d+([_+]\d+|\[\d*\])?(\.[\w.-]+)?$`)

func (a *cli) forecast(ctx context.Context, f pastFlags, subject string) (result predict.Forecast, err error) {
	q := service.PredictRequest{Job: subject, User: f.user, Risk: f.writtenRisk()}
	if _, missing := os.Stat(subject); missing == nil || !jobIDForm().MatchString(subject) || strings.HasSuffix(subject, ".sh") {
		source, err := a.scriptSource(subject)
		if err != nil {
			return result, fmt.Errorf("%s: %w", subject, err)
		}
		q.Job, q.Script, q.Name = "", string(source), dumpName(subject)
	}
	settings, err := a.settings()
	if err != nil || f.from == "" && a.served(ctx, settings, "/predict", q, &result) {
		return result, err
	}
	p, err := a.openPast(ctx, f)
	if err != nil {
		return result, err
	}
	defer p.db.Close()
	ask, err := p.asking(ctx, subject, q)
	if err != nil {
		return result, err
	}
	const days = 90
	jobs, err := p.runs(ctx, days)
	if err == nil && len(jobs) == 0 {
		fmt.Fprintln(p.stderr, p.noJobs())
	}
	return ask.Forecast(jobs, time.Now(), func(j job.Job) job.Detail { return p.script(ctx, j) }), err
}

// asking turns, for an id, to the history of the job's owner.
func (p *past) asking(ctx context.Context, subject string, q service.PredictRequest) (ask predict.Asking, err error) {
	ask = predict.Asking{Subject: subject, Scheduler: dialect(p.settings), Risk: p.risk}
	if q.Job == "" {
		if err := ask.SetScript(q.Script, q.Name, p.settings.Lint.Additions, time.Now()); err != nil {
			return ask, fmt.Errorf("%s: %w", subject, err)
		}
		return ask, nil
	}
	if ask.Next, err = p.find(ctx, q.Job); err != nil {
		return ask, err
	}
	if owner := ask.Next.User; owner != "" && owner != p.user {
		p.user, p.isSelf = owner, false
	}
	ask.Script, _ = advice.ScriptOf(p.script(ctx, ask.Next))
	return ask, nil
}
