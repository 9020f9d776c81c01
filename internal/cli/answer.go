package cli

import (
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/spf13/cobra"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/text"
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
		RunE: func(cmd *cobra.Command, args []string) error {
			settings, err := a.settings()
			if err != nil {
				return err
			}
			if settings.Server.URL != "" && scheduler.Installed() == "" {
				var reply struct{ Jobs []string }
				if err := call(cmd.Context(), settings, http.MethodPost, jobRoute(args[0], "/answer"), map[string]job.Answer{"answer": answer}, &reply); err != nil {
					return err
				}
				return a.printAnswered(answer, reply.Jobs, outcome)
			}
			history := cluster(settings)
			jobs, err := a.find(cmd.Context(), history, args[0])
			if err != nil {
				return err
			}
			state := jobs[len(jobs)-1].State
			jobs = slices.DeleteFunc(jobs, func(j job.Job) bool { return j.State != job.Running })
			if len(jobs) == 0 {
				return fmt.Errorf("job %s is %s, and only a running job takes an answer", args[0], state)
			}
			if err := jobs[0].RefusesConsent(); answer == job.Consent && err != nil {
				return err
			}
			answered := []string{}
			for _, j := range jobs {
				if err := history.Answer(cmd.Context(), j, answer, ownName()); err != nil {
					a.fail(errors.Join(fmt.Errorf("no answer was left on job %s, which is %s's", j.ID, j.User), err))
					break
				}
				answered = append(answered, j.ID)
			}
			return a.printAnswered(answer, answered, outcome)
		},
	}
}

func (a *cli) printAnswered(answer job.Answer, ids []string, outcome string) error {
	if a.format == "json" {
		return a.printJSON(map[string]any{"answer": answer, "jobs": ids})
	}
	for _, id := range ids {
		fmt.Fprintln(a.stdout, text.Wrap("Job "+text.Visible(id)+" "+outcome+".", 100))
	}
	return nil
}
