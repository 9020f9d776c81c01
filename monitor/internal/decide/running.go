package decide

import (
	"cmp"
	"time"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
)

// RunningState is what is remembered of a job that may be stopped.
type RunningState struct {
	IsKept bool
	// IsSettled says that this attempt was stopped or left running, at the request of the same Requester.
	IsSettled    bool
	WasRestarted bool
	Warning      Warning
}

// Decision is what to do about a running job's cores.
type Decision struct {
	Step Step
	// Reason says why the step is Wait or LeaveRunning. It is zero where there is nothing new to log.
	Reason job.Reason
	// Findings are raised whatever the step is.
	Findings []Finding
	// By is who asked for the restart, or "".
	By    string
	stage warningStage
}

// minResizeAge keeps an owner's request from sizing a job by its start-up.
const minResizeAge job.Seconds = 5 * 60

func wait(code job.ReasonCode) Decision { return Decision{Reason: code.Reason()} }

// NeedsState reports whether Running would read the job's state. For most jobs it does not.
func (a *Assessment) NeedsState() bool { return a.verdict == idle || a.Requester() != "" }

// Requester returns who has asked for a restart that could be made, or "".
func (a *Assessment) Requester() string {
	j := &a.Job
	if j.Answer != job.Consent || a.Policy.site.Mode == config.Notify || j.SpareCores(a.Load) <= 0 {
		return ""
	}
	return cmp.Or(j.AnsweredBy, job.ByOwner)
}

// Unmeasured says why a running job was not measured.
func Unmeasured(j *job.Job, site *config.Monitor) job.Reason {
	if site.Exempt.Cover(*j) {
		return job.ReasonExempt.Reason()
	}
	return job.ReasonTooYoung.Reason()
}

// IsNews reports whether a reason is worth an entry in the log after the last one. A pass that
// comes too soon for a new sample decides nothing, and so leaves the last decision standing.
func IsNews(reason, logged job.Reason) bool {
	if reason.Code == job.ReasonNeedsSecondSample {
		return logged.IsZero() || logged.Code == job.ReasonTooYoung || logged.Code == job.ReasonExempt
	}
	return !reason.IsZero() && reason != logged
}

// Running decides on a job that this pass has measured.
func Running(a *Assessment, state RunningState, pass Pass, now time.Time) Decision {
	j := &a.Job
	switch {
	case !j.CPU.Known || isUnusable(j):
		return wait(job.ReasonUnmeasured)
	case j.Answer == job.Consent && j.Elapsed.Value < min(a.Policy.MinRuntime, minResizeAge):
		return wait(job.ReasonTooYoungToResize)
	case a.Requester() != "":
		return beforeCheck(a, state, pass, overdue)
	case a.verdict == unjudged && j.Elapsed.Value < a.Policy.MinRuntime:
		return wait(job.ReasonTooYoung)
	case a.verdict == unjudged:
		return wait(job.ReasonNeedsSecondSample)
	case pass.TooManyIdle && a.verdict == idle:
		return wait(job.ReasonTooManyIdle)
	case pass.TooManyIdle:
		return Decision{}
	}
	d := escalate(a, state, pass, now)
	d.Findings = phaseFindings(a)
	return d
}

// escalate takes an idle job one step further: to a strike, a warning or a stop.
func escalate(a *Assessment, state RunningState, pass Pass, now time.Time) Decision {
	switch {
	case a.verdict == busy:
		return wait(job.ReasonBusy)
	case a.nodesContradict(a.Load):
		return wait(job.ReasonNodesBusy)
	case !a.Policy.warnFirst && !hasElapsed(a.Policy.strikeGap, a.Watch.FirstStrike, now):
		return wait(job.ReasonFirstStrike)
	case a.Policy.site.Mode == config.Notify:
		return Decision{Step: Advise}
	case state.IsKept:
		return wait(job.ReasonKept)
	}
	stage := state.Warning.stage(a, now)
	switch stage {
	case awaitingConsent:
		return wait(job.ReasonAwaitingConsent)
	case undelivered:
		return wait(job.ReasonWarningUndelivered)
	case inGrace:
		return wait(job.ReasonInGrace)
	}
	return beforeCheck(a, state, pass, stage)
}
