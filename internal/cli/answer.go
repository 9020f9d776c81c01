package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"jobcoach/internal/app"
	"jobcoach/internal/job"
)

func (a *cli) keepCommand() *cobra.Command {
	return a.answerCommand(job.Keep, "Keep a running job as it is, whatever the monitor makes of it", "will be left as it is")
}

func (a *cli) resizeCommand() *cobra.Command {
	return a.answerCommand(job.Consent, "Ask the monitor to restart an idle job now, with the cores that it uses",
		"will be restarted from the top at the monitor's next pass, if the site enforces and the job can start again with fewer cores; you will get a mail")
}

// answerCommand needs no store: the scheduler carries the answer, and lets only
// the owner and admins give it.
func (a *cli) answerCommand(answer job.Answer, short, outcome string) *cobra.Command {
	return &cobra.Command{
		Use: string(answer) + " ID", Short: short, Example: "  jobcoach " + string(answer) + " 1234", Args: oneJobID,
		RunE: a.withApp(func(ctx context.Context, run *app.App, args []string) error {
			s, err := run.Service(ctx, "")
			if err != nil {
				return err
			}
			answered, err := s.Answer(ctx, args[0], answer)
			if len(answered) == 0 {
				return err
			}
			return errors.Join(a.print().Answered(answer, answered, strings.Join(run.Clusters, ","), outcome), err)
		}),
	}
}
