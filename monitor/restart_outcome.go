package monitor

import (
	"context"
	"errors"
	"fmt"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/monitor/internal/decide"
	"jobcoach/store"
)

// confirm follows the job until it runs again.
func (p *pass) confirm(ctx context.Context, r store.Restart, now scheduler.Status) outcome {
	j := r.Alert.Job
	switch {
	case now.Impossible && !now.Shape.Same(r.From):
		err := errors.Join(p.Controller.Reshape(ctx, j, r.From, r.Alert.Output), p.Controller.Release(ctx, j))
		if err != nil {
			p.reportJobError(j, "restoring its size", err)
			return nextPass
		}
		r.SetFailure(job.ReasonWouldNotStart.Reason())
		p.reportProblem(r, job.Reason{Code: job.ReasonSizeRestored, Cores: j.CoresChosen()})
		p.journal(r)
	case now.HeldByStop:
		if err := p.Controller.Release(ctx, j); err != nil {
			p.reportJobError(j, "releasing it", err)
		}
	case now.Impossible && r.Failure == "" || now.Delayed:
		p.reportProblem(r, job.Reason{Code: job.ReasonStartDelayed, Detail: now.Waiting})
	case now.State != job.Pending && !p.mayBeForgotten(now):
		if r.Failure == "" && now.CoresChosen() > r.To.Cores() {
			p.reportProblem(r, job.Reason{Code: job.ReasonGotMoreCores, Cores: now.Cores})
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
	p.followUp(job.Alert{Advice: job.Advice{Kind: job.RestartHeld}, Job: j, Rerun: r.Alert.Rerun}, fmt.Sprintf(
		"job %s of %s is held after its restart (%s), and may have run already. If its work is not done, release it with "+
			"scontrol release %[1]s or qrls %[1]s; if it is, cancel it. See also whether its node was drained", j.ID, j.User, now.Waiting))
	return p.finish(r)
}

// reportProblem corrects the mail about the stop.
func (p *pass) reportProblem(r store.Restart, problem job.Reason) {
	j := r.Alert.Job
	if p.firstProblem(&j, problem) {
		p.followUp(job.Alert{Advice: job.Advice{Kind: job.RestartProblem}, Job: j}.WithReason(problem),
			fmt.Sprintf("job %s of %s was stopped for a restart, but %s", j.ID, j.User, problem))
	}
}

// followUp mails what came of a restart, in any mode: the owner was told not to submit the job again.
func (p *pass) followUp(a job.Alert, forAdmins string) {
	a.At = p.now
	a.Action = job.Mail
	// Each held task needs its own release, and each problem is told once already.
	if p.firstRaise(&a) || a.Kind == job.RestartHeld || a.Kind == job.RestartProblem {
		p.queue(store.Message{Alerts: []job.Alert{a}})
	}
	p.batch.Log = append(p.batch.Log, a)
	topic := string(a.Kind) + "/" + a.Job.User
	if a.Kind == job.RestartHeld {
		topic += "/" + a.Job.ID
	}
	p.notifyAdminsOfJob(topic, a.Job, forAdmins)
}

// judgeNewRun reports a restarted job whose new run went wrong, and returns whether it did.
func (p *pass) judgeNewRun(j *job.Job) bool {
	stopped := p.stoppedRun(j)
	a := job.Alert{Job: *j, Rerun: job.Rerun{StoppedAfter: stopped.Elapsed}}
	a.Kind = decide.AfterRestart(j, stopped)
	switch a.Kind {
	case job.RestartFailed:
		p.followUp(a, fmt.Sprintf("job %s of %s was restarted, and then ended as %s; the restart may be the cause", j.ID, j.User, j.State))
	case job.RestartShort:
		p.followUp(a, fmt.Sprintf("job %s of %s was restarted after %s, and then ended after only %s; it may have skipped work",
			j.ID, j.User, stopped.Elapsed, j.Elapsed.Value))
	}
	return a.Kind != ""
}
