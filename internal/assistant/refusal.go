package assistant

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"jobcoach/internal/assistant/router"
	"jobcoach/internal/service"
	"jobcoach/internal/text"
)

// refuseAction answers a request to submit, change or cancel a job with the commands that do so.
func (q *questionState) refuseAction(id router.JobID) *result {
	r := &result{}
	shown := text.ShellWord(cmp.Or(string(id), "ID"))
	r.say("I only read: I cannot submit, cancel or change a job. These commands do:")
	commands := "sbatch job.sh\nscancel " + shown + "\nscontrol update JobId=" + shown + " TimeLimit=NEW"
	if q.session.Scheduler.Command() == "qsub" {
		commands = "qsub job.sh\nqdel " + shown + "\nqalter -l walltime=NEW " + shown
	}
	r.code(commands, false)
	r.say("Only an admin can give a running job more.")
	return r
}

// refusal explains an error that the user can do something about, or returns "".
func (q *questionState) refusal(err error, id router.JobID) string {
	switch {
	case errors.Is(err, service.ErrNotFound) && id != "":
		return fmt.Sprintf("I find no job %s of yours. Ask for \"my jobs\" to see which there are.", text.Clip(string(id), 40))
	case errors.Is(err, service.ErrNotFound):
		return "I find no job of yours yet. Once you have submitted one, I can say how it went."
	case errors.Is(err, service.ErrForbidden):
		return "I cannot show that: " + err.Error() + "."
	case errors.Is(err, service.ErrInvalid):
		return "I cannot use that: " + strings.TrimPrefix(err.Error(), service.ErrInvalid.Error()+": ") + "."
	}
	return ""
}
