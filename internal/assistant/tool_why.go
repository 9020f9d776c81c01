package assistant

import (
	"context"
	"fmt"
	"slices"

	"jobcoach/internal/api"
	"jobcoach/internal/assistant/router"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// whyOfOne prefers a job that waits, where nothing else is said.
func (q *questionState) whyOfOne(ctx context.Context, args router.Arguments) (*result, error) {
	isPuzzling := func(j *job.Job) bool { return j.State == job.Pending || hasFailed(j) }
	return onOneJob(isPuzzling, (*questionState).why)(q, ctx, args)
}

func (q *questionState) why(ctx context.Context, args router.Arguments) (*result, error) {
	d, r, err := q.jobDetails(ctx, args.Job)
	if err != nil {
		return nil, err
	}
	if hasFailedTasks(d) {
		return q.whyArray(ctx, d, args.Cause)
	}
	if d.Array != nil && d.Array.IsOver() {
		r.arrayCounts(d.Array, d.Job.Job)
		r.add("None of them failed.")
		return r, nil
	}
	j := d.Job.Job
	r.say("Job %s %s%s.", r.title(j), j.State.Phrase(), onDay(&j))
	r.suspicion(args.Suspected, j)
	acted := r.decisions(d)
	if j.State != job.Pending {
		r.ending(d, acted)
		return r, nil
	}
	why, err := q.sessionFor(string(args.Job)).Why(ctx, string(args.Job))
	r.waiting(why)
	return r, err
}

func (r *result) waiting(why api.Why) {
	if why.Waiting != "" {
		r.add("The scheduler's reason is: %s.", text.Clip(why.Waiting, 200))
	}
	if why.Advice == nil {
		return
	}
	for _, paragraph := range why.Explanation {
		r.say("%s", paragraph)
	}
	for _, remedy := range why.Remedies {
		r.say("%s", remedy.Text)
		if remedy.Command != "" {
			r.code(remedy.Command, false)
		}
	}
}

// decisions describes the monitor's last stop, or else its last warning, and reports whether it stopped the job.
func (r *result) decisions(d api.JobDetails) (stopped bool) {
	use := func(entry api.Decision) string {
		if entry.Kind == job.GPUIdle {
			return "its GPUs were idle"
		}
		r.fact("cores_then_used", fmt.Sprintf("%.1f cores", entry.CoresUsed.Value))
		return fmt.Sprintf("it had kept only %.1f of its %s busy over %s", entry.CoresUsed.Value,
			r.fact("cores_then_requested", text.Count(entry.Cores, "core")), r.fact("time_then_used", entry.Elapsed.Value))
	}
	for _, entry := range slices.Backward(d.Decisions) {
		if entry.Action != job.Resize && entry.Action != job.Cancel {
			continue
		}
		r.say("On %s, jobcoach stopped it because %s.", entry.At.Local().Format("2006-01-02 at 15:04"), use(entry))
		if entry.By == job.ByOwner {
			r.add("Its owner had agreed to that after a warning, with jobcoach resize or the button on its page.")
		} else if entry.By != "" {
			r.add("That was asked for by %s.", entry.By)
		}
		if entry.Action == job.Resize && entry.ReasonCode != "" {
			r.add("It was restarted from the top at its old size, because %s.", entry.Reason)
		} else if entry.Action == job.Resize {
			r.add("It was restarted from the top with %s, under the same id and with the same memory. To avoid that, ask for %[1]s from the start.",
				r.fact("cores_then_suggested", text.Count(entry.SuggestedCores, "core")))
			r.add("The work of those %s was done again, unless the program goes on from a checkpoint.", entry.Elapsed.Value)
		}
		return true
	}
	if d.Warning != nil && d.Warning.Kind.IsAboutWaiting() {
		r.say("jobcoach has warned that it may get %s before it starts. To keep it as it is, run:", r.fact("waiting_change", d.Warning.Resizing.To.Against(d.Warning.Resizing.From)))
		r.code("jobcoach keep "+text.ShellWord(d.Warning.Job), false)
	} else if d.Warning != nil {
		r.say("jobcoach has raised a warning about it, because %s. %s", use(*d.Warning), whatFollows(d))
		r.offerKeep(d)
	}
	return false
}

// offerKeep is silent where nothing will be done to the job anyway.
func (r *result) offerKeep(d api.JobDetails) {
	needsConsent := d.Warning.Grace == 0 && d.Job.Answer != job.Consent
	if d.Job.Answer == job.Keep || needsConsent {
		return
	}
	r.add("To keep it as it is, run:")
	r.code("jobcoach keep "+text.ShellWord(d.Warning.Job), false)
}

// whatFollows says what a warning on a running job will lead to.
func whatFollows(d api.JobDetails) string {
	switch w := d.Warning; {
	case d.Job.Answer == job.Keep:
		return "It has been kept, and will not be stopped."
	case d.Job.Answer == job.Consent:
		return "A restart has been agreed to, and comes at the monitor's next pass."
	case w.Grace == 0:
		return "You need do nothing: it will not be stopped unless you agree, with jobcoach resize."
	case w.Delivery.State == job.Sent:
		return "If it stays idle, it may be stopped from " + w.Delivery.At.Add(w.Grace.Duration()).Local().Format("15:04 on 2006-01-02") + "."
	}
	return "If it stays idle, it may be stopped " + d.Warning.Grace.String() + " after the mail has gone."
}

func (r *result) ending(d api.JobDetails, byMonitor bool) {
	switch j := d.Job.Job; {
	case byMonitor && j.State != job.Failed:
	case d.Diagnosis != nil && j.SchedulersCause() == "":
		r.failure(d)
	case j.RanOutOfCPUTime():
		r.say("The scheduler ends a job when its cores together have used up its cput, and this one had %s. How much more it needs is not known.", r.fact("time_requested", j.CPULimit))
		r.advice(d)
	case j.State == job.Timeout && j.TimeLimit > 0:
		r.say("The scheduler ends a job when its limit is up, and this one asked for %s. How much more it needs is not known.", r.fact("time_requested", j.TimeLimit))
		r.advice(d)
	case j.State == job.OutOfMemory:
		if j.Mem > 0 {
			r.say("It needed more than the %s that it requested.", r.fact("memory_requested", j.Mem))
		}
		r.advice(d)
	case j.State == job.Cancelled:
		r.say("I have no record of jobcoach stopping it, so you or an admin probably cancelled it.")
	case j.Restarts > 0:
		r.say("It was stopped and started again. I have no record of why: if jobcoach did it, its mail to you gives the reason. A node's failure or pre-emption does the same.")
	case j.State == job.Running && j.TimeLimit > j.Elapsed.Value:
		r.say("It is not waiting, and has not been stopped. It has %s of its time limit left.", r.fact("time_left", j.TimeLimit-j.Elapsed.Value))
	case j.State == job.Completed || j.State == job.Running:
		r.add("I have no record that it was stopped, and it is not waiting.")
	case d.Diagnosis != nil:
		r.say("%s %s", d.Diagnosis.Meaning, d.Diagnosis.Fix)
	}
	if d.Job.SchedulersCause() != "" && !byMonitor {
		r.evidence(d.Diagnosis)
	}
}
