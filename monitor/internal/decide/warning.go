package decide

import (
	"time"

	"jobcoach/internal/job"
)

// ConsentNeed says why a warning asks for consent, in place of naming a deadline.
type ConsentNeed int

// The needs.
const (
	NoConsentNeeded ConsentNeed = iota
	// SiteNeedsConsent is monitor.require_consent.
	SiteNeedsConsent
	// JobNeedsConsent is a script that was not shown to be repeatable.
	JobNeedsConsent
)

// Warning is the last one about a job, or about its array. It is zero if there is none.
type Warning struct {
	At time.Time
	// Delivered is zero until the mail server has accepted it. Grace counts from then.
	Delivered time.Time
	Grace     job.Seconds
	Consent   ConsentNeed
}

// Exists reports whether the job has a warning.
func (w Warning) Exists() bool { return !w.At.IsZero() }

// AsWarning turns the alert of a decision whose step is Warn into the warning.
func AsWarning(a job.Alert, p Policy) job.Alert {
	a.Action = job.Warn
	a.Grace = seconds(p.strikeGap)
	a.AskConsent = a.Rerun.Basis == ""
	return a
}

// NewWarning returns what to remember of a warning.
func NewWarning(a job.Alert, p Policy, now time.Time) Warning {
	w := Warning{At: now, Grace: a.Grace}
	switch {
	case a.AskConsent && p.site.RequireConsent:
		w.Consent = SiteNeedsConsent
	case a.AskConsent:
		w.Consent = JobNeedsConsent
	}
	return w
}

type warningStage int

const (
	unwarned warningStage = iota
	awaitingConsent
	undelivered
	inGrace
	overdue
)

// stage is overdue from the start under a policy that does not warn.
func (w Warning) stage(a *Assessment, now time.Time) warningStage {
	p := &a.Policy
	// The owner was promised the gap of that day, whatever it is now.
	promised := max(p.strikeGap, w.Grace.Duration())
	switch {
	case !w.Exists() && !p.warnFirst && !p.site.RequireConsent:
		return overdue
	case !w.Exists():
		return unwarned
	case w.Consent == SiteNeedsConsent && !p.site.RequireConsent:
		return unwarned // that request named no deadline
	case w.Consent != NoConsentNeeded:
		return awaitingConsent
	case w.Delivered.IsZero():
		return undelivered
	case !hasElapsed(promised, w.Delivered, now):
		return inGrace
	case a.Watch.Busy.After(w.At) && a.Job.Array() == "":
		return unwarned // the job did as the warning asked, so that one is spent
	case !hasElapsed(p.strikeGap, a.Watch.FirstStrike, now):
		return inGrace
	}
	return overdue
}

// UnsentState is what is remembered of a job whose warning is still in the outbox.
type UnsentState struct {
	// IsCurrent says that the warning has neither expired nor been replaced.
	IsCurrent bool
	IsKept    bool
	Watch     Watch
}

// WhyOutdated says why a warning would be false if it were sent now. The job is zero if that run has ended.
func WhyOutdated(warning job.Alert, j job.Job, p Policy, state UnsentState, now time.Time) job.Reason {
	switch {
	case j.ID == "":
		return job.ReasonRunEnded.Reason()
	case !p.site.Stops():
		return job.ReasonNotEnforcing.Reason()
	case p.site.Exempt.Cover(j):
		return job.ReasonNowExempt.Reason()
	case j.Answer != "" || j.NoRerun != warning.Job.NoRerun || state.IsKept:
		return job.ReasonAnswered.Reason()
	case !state.IsCurrent:
		return job.ReasonWarningExpired.Reason()
	case !j.CPU.Known:
		return job.Reason{}
	case warning.Kind == job.GPUIdle:
		return whyGPUWarningOutdated(warning, &j, p)
	}
	a := Assess(j, p, state.Watch, now)
	switch {
	case a.verdict == busy || a.Watch.Busy.After(warning.At):
		return job.ReasonBecameBusy.Reason()
	case j.CoresFor(a.Load) > warning.SuggestedCores:
		return job.ReasonUsesMoreCores.Reason()
	case warning.AskConsent:
		return job.Reason{}
	case p.site.RequireConsent:
		return job.ReasonNowNeedsConsent.Reason()
	}
	return p.tooOldAfter(&j, warning.Grace)
}

func whyGPUWarningOutdated(warning job.Alert, j *job.Job, p Policy) job.Reason {
	switch {
	case !p.gpuCancel:
		return job.ReasonGPUCancelOff.Reason()
	case j.GPUsSeen().Idle < max(warning.Lately, 1):
		return job.ReasonGPUsNoLongerIdle.Reason()
	}
	return job.Reason{}
}
