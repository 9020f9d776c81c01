package assistant

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/assistant/router"
	"jobcoach/internal/job"
	"jobcoach/internal/service"
	"jobcoach/internal/text"
)

var alertVerbs = map[job.Action]string{
	job.Mail: "wrote to you about", job.Warn: "warned you about", job.Resize: "restarted", job.Cancel: "cancelled", job.Change: "changed", job.Restore: "put back",
}

// warnings explains the last thing that jobcoach mailed or did, and lists those before it.
func (q *questionState) warnings(ctx context.Context, args router.Arguments) (*result, error) {
	const maxEarlier = 4
	if !q.session.HasLog() {
		return q.likelyReasons(ctx, args)
	}
	alerts, err := q.alertsOn(ctx, args.Subject)
	if err != nil {
		return nil, err
	}
	r := &result{}
	at := 0
	if args.WantsWarning {
		at = slices.IndexFunc(alerts, func(a job.Alert) bool { return a.Action == job.Warn })
	}
	if at < 0 {
		r.say("jobcoach has sent you no warning that it would stop or change a job, only advice.")
		at = 0
	}
	a := alerts[at]
	r.job = a.Job.ID
	r.say("On %s, jobcoach %s job %s. The reason: %s", a.At.Local().Format("2006-01-02 at 15:04"), alertVerbs[a.Action], r.title(a.Job), r.alertReason(a))
	if d, err := q.sessionFor(a.Job.ID).JobDetails(ctx, a.Job.ID); err == nil {
		r.script = d.Script
		r.add("The job %s%s.", d.Job.State.Phrase(), onDay(&d.Job.Job))
		if d.Warning != nil && d.Job.Answer == "" {
			r.say("%s", whatFollows(d))
			r.offerKeep(d)
		}
		r.advice(d)
	}
	var lines []string
	for _, other := range slices.Delete(alerts, at, at+1)[:min(len(alerts)-1, maxEarlier)] {
		lines = append(lines, fmt.Sprintf("On %s it %s %s: %s.", day(other.At), alertVerbs[other.Action], label(submission{[]*job.Job{&other.Job}}), kindInWords(other.Kind)))
	}
	if len(lines) > 0 {
		r.say("Besides that:")
		r.items(lines)
	}
	return r, nil
}

// likelyReasons gives the advice, which is what any mail was about.
func (q *questionState) likelyReasons(ctx context.Context, args router.Arguments) (*result, error) {
	r := &result{}
	r.say("I cannot read jobcoach's log of warnings and mails from here. A mail names its job; this is what the records show.")
	advice, err := q.workloads(ctx, router.Arguments{Subject: router.Subject{Job: args.Job, Name: args.Name, Kind: args.Kind}})
	if err == nil {
		r.append(advice)
	}
	return r, err
}

// alertsOn returns at least one, the last first.
func (q *questionState) alertsOn(ctx context.Context, s router.Subject) ([]job.Alert, error) {
	alerts, err := q.session.OwnAlerts(ctx)
	if err != nil {
		return nil, err
	}
	about := ""
	if s.Job != "" || s.Name != "" {
		sel, err := q.selectJobs(ctx, router.Subject{Job: s.Job, Name: s.Name})
		if err != nil {
			return nil, err
		}
		isMeant := map[string]bool{}
		for _, j := range sel.jobs {
			isMeant[j.Submission()] = true
		}
		alerts = slices.DeleteFunc(alerts, func(a job.Alert) bool { return !isMeant[a.Job.Submission()] })
		about = " about your " + sel.noun(true)
		if s.Job != "" {
			about = " about " + label(submission{sel.jobs})
		}
	}
	alerts = slices.DeleteFunc(alerts, func(a job.Alert) bool { return !s.Period.Contains(a.At) || a.Delivery.State == job.Withdrawn })
	if len(alerts) > 0 {
		return alerts, nil
	}
	when := fmt.Sprintf("in the last %d days", service.AlertDays)
	if s.Period.IsSet() {
		when = s.Period.String()
	}
	return nil, unanswered(fmt.Sprintf("jobcoach has sent you no warning or advice%s %s. A warning as you submit comes from the check of your script; give me the script to see it again.", about, when))
}

func kindInWords(kind job.Kind) string {
	title := cmp.Or(kind.Title(), string(kind))
	return strings.ToLower(title[:1]) + title[1:]
}

func (r *result) alertReason(a job.Alert) string {
	reason := kindInWords(a.Kind)
	load, isMeasured := a.Job.Load()
	isAboutCores := a.Kind == job.CPUStop || a.Kind == job.CPUUnder || a.Kind == job.CPUSerial
	switch change := a.Change(a.Job); {
	case isAboutCores && isMeasured:
		r.fact("cores_then_used", fmt.Sprintf("%.1f cores", load))
		return fmt.Sprintf("%s. It had kept %.1f of its %s busy.", reason, load, r.fact("cores_then_requested", text.Count(a.Job.Cores, "core")))
	case a.Kind.IsAboutWaiting():
		return reason + ", " + a.Resizing.String() + "."
	case change != "":
		return reason + " (" + change + ")."
	}
	return reason + "."
}
