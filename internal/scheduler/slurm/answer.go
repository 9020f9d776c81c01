package slurm

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// An answer names the attempt's start, or for a waiting job's keep its submission, so one that is
// written into a script is ignored. Then comes the user who gave it, if that was not the owner.
var answerMark = text.Pattern(` ?jobcoach:(keep|resize):(\d+)(?::([\w.~%+-]{1,128}))?`)

func answerIn(comment string, j job.Job) (answer job.Answer, by string) {
	if !strings.Contains(comment, "jobcoach:") {
		return "", ""
	}
	m := answerMark().FindStringSubmatch(comment)
	if m == nil {
		return "", ""
	}
	at := parseTime(m[2])
	wasKeptWaiting := job.Answer(m[1]) == job.Keep && at.Equal(j.Submit)
	if at.IsZero() || !at.Equal(j.Start) && !wasKeptWaiting {
		return "", ""
	}
	by, _ = url.QueryUnescape(m[3]) // A damaged name is left empty.
	if strings.ContainsFunc(by, func(r rune) bool { return r <= ' ' }) {
		by = ""
	}
	return job.Answer(m[1]), by
}

// Answer adds to the job's comment, and keeps what the owner had written there.
func (c *Cluster) Answer(ctx context.Context, j job.Job, answer job.Answer, by string) error {
	row, err := c.queueRow(ctx, j.ID)
	if err != nil {
		return err
	}
	return c.control(ctx, j, "update", "JobId="+j.ID, "Comment="+withAnswer(name(row["Comment"]), j, answer, j.Start, by))
}

func withAnswer(comment string, j job.Job, answer job.Answer, at time.Time, by string) string {
	comment = fmt.Sprintf("%s jobcoach:%s:%d", answerMark().ReplaceAllString(comment, ""), answer, at.Unix())
	if by != "" && by != j.User {
		comment += ":" + url.QueryEscape(by)
	}
	return strings.TrimSpace(comment)
}
