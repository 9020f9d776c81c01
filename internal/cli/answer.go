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
	return a.answerCommand(job.Keep, "Keep a job or an array as it was submitted, whatever the monitor makes of it")
}

func (a *cli) resizeCommand() *cobra.Command {
	return a.answerCommand(job.Consent, "Give a waiting job or array the recommended request, or have an idle running job restarted smaller")
}

// answerCommand needs no store: the scheduler carries the answer, and lets only
// the owner and admins give it.
func (a *cli) answerCommand(answer job.Answer, short string) *cobra.Command {
	return &cobra.Command{
		Use: string(answer) + " ID", Short: short, Example: "  jobcoach " + string(answer) + " 1234", Args: oneJobID,
		RunE: a.withApp(func(ctx context.Context, run *app.App, args []string) error {
			s, err := run.Service(ctx, "")
			if err != nil {
				return err
			}
			answered, err := s.Answer(ctx, args[0], answer)
			if answered.IsEmpty() {
				return err
			}
			return errors.Join(a.print().Answered(answered, strings.Join(run.Clusters, ",")), err)
		}),
	}
}
