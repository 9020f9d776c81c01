package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"jobcoach/internal/api"
	"jobcoach/internal/service/importer"
	"jobcoach/internal/text"
)

func (a *cli) predictCommand() *cobra.Command {
	var f historyFlags
	cmd := &cobra.Command{
		Use:   "predict FILE|ID",
		Short: "Say what to request next time, from your similar jobs",
		Long: "Say what a script, or a job's next run, should request, from what your similar jobs used.\n" +
			"Each suggestion comes with the risk that the job needs more. - reads the script from stdin.",
		Example: "  jobcoach predict job.sh\n  jobcoach predict 1234 --risk 10%",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("give one script or job id, as in: jobcoach predict job.sh")
			}
			return nil
		},
		RunE: a.withService(&f.from, func(ctx context.Context, s api.Service, args []string) error {
			q, err := a.predictRequest(f, args[0])
			if err != nil {
				return err
			}
			forecast, err := s.Predict(ctx, q)
			if err != nil {
				return err
			}
			return a.print().Forecast(forecast)
		}),
	}
	f.addTo(cmd)
	return cmd
}

var jobIDForm = text.Pattern(`^\d+([_+]\d+|\[\d*\])?(\.[\w.-]+)?$`)

// predictRequest takes the subject for a script, unless it looks like an id and is no file.
func (a *cli) predictRequest(f historyFlags, subject string) (api.PredictRequest, error) {
	q := api.PredictRequest{User: f.user, Risk: f.writtenRisk()}
	if _, missing := os.Stat(subject); missing != nil && jobIDForm().MatchString(subject) && !strings.HasSuffix(subject, ".sh") {
		q.Job = subject
		return q, nil
	}
	source, err := a.scriptSource(subject)
	if err != nil {
		return q, fmt.Errorf("%s: %w", subject, err)
	}
	q.Script, q.Name = string(source), importer.NameOf(subject)
	return q, nil
}
