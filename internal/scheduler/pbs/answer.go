package pbs

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

// answerMark ends the name of a job that has an answer, with the start of the run and who gave it.
// The name is the only free text that an owner can change while a job runs.
var answerMark = text.Pattern(`\.jobcoach-(resize|keep)-(\d+)(?:-by-([\w+-]+))?$`)

var (
	notInJobName     = text.Pattern(`[^\w-]`)
	startsWithLetter = text.Pattern(`^[A-Za-z]`)
)

func markedName(j job.Job, answer job.Answer, by string) string {
	name := fmt.Sprintf("%s.jobcoach-%s-%d", j.Name, answer, j.Start.Unix())
	if by == "" || by == j.User {
		return name
	}
	// PBS takes no % in a name, so + stands for it.
	return name + "-by-" + notInJobName().ReplaceAllStringFunc(by, func(s string) (escaped string) {
		for _, b := range []byte(s) {
			escaped += fmt.Sprintf("+%02X", b)
		}
		return escaped
	})
}

// readAnswer takes the mark out of a job's name. One from another run is ignored.
func readAnswer(j *job.Job) {
	m := answerMark().FindStringSubmatch(j.Name)
	if m == nil {
		return
	}
	j.Name = strings.TrimSuffix(j.Name, m[0])
	answer := job.Answer(m[1])
	wasTakenBack := (answer == job.Keep) != j.NoRerun
	if !parseTime(m[2]).Equal(j.Start) || wasTakenBack {
		return
	}
	j.Answer = answer
	j.AnsweredBy, _ = url.PathUnescape(strings.ReplaceAll(m[3], "+", "%")) // A damaged name is left empty.
}

// Answer keeps a job by making it not rerunnable, which the server then enforces. It never
// makes one rerunnable: that flag may be the script's own.
func (c *Cluster) Answer(ctx context.Context, j job.Job, answer job.Answer, by string) error {
	switch {
	case j.Array() != "" && answer == job.Keep:
		return nil // its running tasks are never restarted
	case j.Array() != "":
		return errors.New("one task of an array cannot be resized")
	case answer == job.Keep:
		return c.keep(ctx, j, by)
	case j.NoRerun:
		return fmt.Errorf("it is not rerunnable, by its own -r n or by jobcoach keep; if it can safely start again, first run: qalter -r y %s", j.ID)
	}
	return c.rename(ctx, j, markedName(j, answer, by))
}

// keep changes the name only to drop an earlier answer, or to say that someone else gave this one.
func (c *Cluster) keep(ctx context.Context, j job.Job, by string) error {
	if err := c.control(ctx, j, "qalter", "-r", "n"); err != nil {
		return err
	}
	// The job is kept by now, also if its name cannot be changed.
	if by != "" && by != j.User {
		_ = c.rename(ctx, j, markedName(j, job.Keep, by))
	} else if j.Answer != "" {
		_ = c.rename(ctx, j, j.Name)
	}
	return nil
}

func (c *Cluster) rename(ctx context.Context, j job.Job, name string) error {
	// Torque's qsub takes a name such as 01_align.sh, but its qalter -N wants a letter first.
	// -W passes any attribute on, and splits at commas and equals signs.
	if c.dialect == directive.Torque && !startsWithLetter().MatchString(name) && !strings.ContainsAny(name, `,="'`) {
		return c.control(ctx, j, "qalter", "-W", "Job_Name="+name)
	}
	return c.control(ctx, j, "qalter", "-N", name)
}
