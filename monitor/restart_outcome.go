package monitor

import (
	"context"
	"errors"
	"fmt"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/text"
	"jobcoach/store"
)

// confirm follows the job until it runs again.
func (p *pass) confirm(ctx context.Context, r store.Restart, now scheduler.Status) outcome {
	j := r.Alert.Job
	switch {
	case now.Impossible && !now.Shape.Same(r.From):
		err := errors.Join(p.Controller.Reshape(ctx, j, r.From, r.Alert.Output), p.Controller.Release(ctx, j))
		if err != nil {
			p.trouble(j, "restoring its size", err)
			return nextPass
		}
		r.Failure = "the scheduler would not start it at the smaller size"
		p.tellOfProblem(r, r.Failure+". It has its "+text.Count(j.CoresChosen(), "core")+" back, and waits for its turn")
		p.journal(r)
	case now.HeldByStop:
		if err := p.Controller.Release(ctx, j); err != nil {
			p.trouble(j, "releasing it", err)
		}
	case now.Impossible && r.Failure == "" || now.Delayed:
		p.tellOfProblem(r, "it cannot start at present, and may wait for long. The scheduler's reason is "+now.Waiting)
	case now.State != job.Pending && !p.mayBeForgotten(now):
		if r.Failure == "" && now.CoresChosen() > r.To.Cores() {
			p.tellOfProblem(r, "the scheduler gave it "+text.Count(now.Cores, "core")+", and it runs with those")
		}
		return p.finish(r)
	}
	return nextPass
}

// neverStarted is true of a waiting job that the scheduler has given up on.
func neverStarted(now scheduler.Status) bool {
	return now.State == "deadline" || now.State == "boot_fail"
}

// leaveHeld hands the job to its owner, who alone can tell whether its work is done.
func (p *pass) leaveHeld(r store.Restart, now scheduler.Status) outcome {
	if r.Sent || r.Stopped {
		p.announceOnce(r)
	}
	j := r.Alert.Job
	j.Waiting = now.Waiting
	p.tellAtOnce(job.Alert{Advice: job.Advice{Kind: job.RestartHeld}, Job: j, Rerun: r.Alert.Rerun}, fmt.Errorf(
		"job %s of %s is held after its restart (%s), and may have run already. If its work is not done, release it with "+
			"scontrol release %[1]s or qrls %[1]s; if it is, cancel it. See also whether its node was drained", j.ID, j.User, now.Waiting))
	return p.finish(r)
}

// tellOfProblem corrects the mail about the stop.
func (p *pass) tellOfProblem(r store.Restart, problem string) {
	j := r.Alert.Job
	if key, remember := p.subjectKey("problem/"+problem, j); p.firstTime(key, remember) {
		p.tellAtOnce(job.Alert{Advice: job.Advice{Kind: job.RestartProblem}, Job: j, Reason: problem},
			fmt.Errorf("job %s of %s was stopped for a restart, but %s", j.ID, j.User, problem))
	}
}

// tellAtOnce follows up on a restart, in any mode: the owner was told not to submit the job again.
func (p *pass) tellAtOnce(a job.Alert, forAdmins error) {
	a.At, a.Action = p.now, job.Mail
	// Each held task needs its own release, and each problem is told once already.
	if p.firstTelling(a) || a.Kind == job.RestartHeld || a.Kind == job.RestartProblem {
		p.queue(store.Message{Alerts: []job.Alert{a}})
	}
	p.batch.Log = append(p.batch.Log, a)
	topic := string(a.Kind) + "/" + a.Job.User
	if a.Kind == job.RestartHeld {
		topic += "/" + a.Job.ID
	}
	p.tellAdmins(topic, forAdmins)
}

// judgeRerun reports a restarted job's new run, if it failed or was over too soon to have done
// the work. The restart's mark has the stopped run's cores and seconds.
func (p *pass) judgeRerun(j job.Job) (told bool) {
	restarted, _ := p.mark(p.restartedKey(j))
	isRerun := restarted.Count > 0 && (j.Cores > 0 && j.Cores < restarted.Count || j.Start.After(restarted.At))
	a := job.Alert{Job: j, Rerun: job.Rerun{StoppedAfter: job.Seconds(restarted.Value)}}
	switch {
	case !isRerun:
		return false
	case j.State == job.Failed || j.State == job.Timeout || j.State == job.OutOfMemory:
		a.Kind = job.RestartFailed
		p.tellAtOnce(a, fmt.Errorf("job %s of %s was restarted, and then ended as %s; the restart may be the cause", j.ID, j.User, j.State))
		return true
	case j.State == job.Completed && j.Elapsed.Known && j.Elapsed.Value < a.Rerun.StoppedAfter/2:
		a.Kind = job.RestartShort
		p.tellAtOnce(a, fmt.Errorf("job %s of %s was restarted after %s, and then ended after only %s; it may have skipped work",
			j.ID, j.User, a.Rerun.StoppedAfter, j.Elapsed.Value))
		return true
	}
	return false
}
