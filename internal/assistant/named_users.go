package assistant

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/api"
	"jobcoach/internal/assistant/router"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// namedOthers answers an admin's "how is erin doing?" with the sums of the users and accounts that it names. It returns nil for any other question.
func (q *questionState) namedOthers(ctx context.Context, tool Tool, args router.Arguments) *result {
	words := append(router.OtherWords(q.question.Message), q.personMeant()...)
	isOfOwnWork := args.Name != "" || args.Script != "" || len(router.JobIDs(q.question.Message)) > 0 || tool.Name == router.DraftTool
	if !q.session.IsAdmin() || len(words) == 0 || isOfOwnWork || router.IsHowTo(q.question.Message) {
		return nil
	}
	c, when, err := q.clusterReport(ctx, router.PeriodIn(q.question.Message, time.Now()))
	if err != nil {
		return nil
	}
	r := &result{}
	for _, list := range []struct {
		noun string
		rows []report.Usage
	}{{"user", c.Users}, {"account", c.Accounts}} {
		for _, u := range list.rows {
			if slices.Contains(words, strings.ToLower(u.Name)) && u.Name != q.session.User() {
				r.othersUsage(list.noun, u, when)
				if list.noun == "user" {
					q.addOthersChanges(ctx, r, u.Name)
				}
			}
		}
	}
	if len(r.parts) == 0 {
		return nil
	}
	return r
}

var (
	personPronoun = text.Pattern(`(?i)\b(?:him|her|he|she|his)\b`)
	firstPerson   = text.Pattern(`(?m)^(?:- |The user )([\w.-]+)[:, ]`)
)

// personMeant takes "him" or "her" for the first user of the last answer.
func (q *questionState) personMeant() []string {
	history := q.question.History
	if len(history) == 0 || !personPronoun().MatchString(q.question.Message) {
		return nil
	}
	if m := firstPerson().FindStringSubmatch(history[len(history)-1].Answer); m != nil {
		return []string{strings.ToLower(m[1])}
	}
	return nil
}

func (q *questionState) addOthersChanges(ctx context.Context, r *result, user string) {
	const maxListed = 3
	list, _ := q.session.Workloads(ctx, api.WorkloadsQuery{User: user, Days: api.WorkloadDays}) // The sums stand without it.
	var lines []string
	for _, w := range list.Workloads {
		if w.Recommended.HasChange() && len(lines) < maxListed {
			lines = append(lines, fmt.Sprintf("%s, last run as job %s, should ask for %s.", plainOr(w.Name), job.ShortID(w.LastJob), w.Recommended)+killedRuns(w))
		}
	}
	r.items(lines)
}

// killedRuns tells of the failures that a request can cause.
func killedRuns(w api.Workload) (sentences string) {
	if n := w.States[job.Timeout]; n > 0 {
		sentences += fmt.Sprintf(" Of its %s, %d ran out of time.", count(w.Runs, "run"), n)
	}
	if n := w.States[job.OutOfMemory]; n > 0 {
		sentences += fmt.Sprintf(" Of its %s, %d ran out of memory.", count(w.Runs, "run"), n)
	}
	return sentences
}

func (r *result) othersUsage(noun string, u report.Usage, when string) {
	prefix := fmt.Sprintf("%s%d", noun, len(r.parts)+1)
	r.say("The %s %s ran %s %s, which held %s.", noun, plainOr(u.Name), count(u.Jobs, "job"), when, r.held(prefix+"_", u))
	r.usage(prefix, u)
	if u.GPUs.Requested > 0 {
		r.add("%s were idle.", r.fact(prefix+"_gpu_hours_idle", report.Figure(u.GPUs.Unused())+" GPU-hours"))
	}
	r.add("%s failed. For the details, run: jobcoach report --%s %s", capitalised(count(u.Failed, "job")), noun, plainOr(u.Name))
}
