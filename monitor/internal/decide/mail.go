package decide

import (
	"cmp"
	"time"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
)

// Frequency is how often a user gets advice by mail. Warnings and stops always go at once.
type Frequency string

// The frequencies.
const (
	Immediately Frequency = "immediately"
	Daily       Frequency = "daily"
	Weekly      Frequency = "weekly"
	Never       Frequency = "never"
)

// Frequency returns the user's own choice if that is valid, or else the policy's.
func (p Policy) Frequency(chosen Frequency) Frequency {
	switch chosen {
	case Immediately, Daily, Weekly, Never:
		return chosen
	}
	if p.digest {
		return Daily
	}
	return Immediately
}

// Route is how advice reaches a job's owner.
type Route int

// The routes.
const (
	// Withhold sends nothing, for a reason.
	Withhold Route = iota
	// LogOnly is observe mode's.
	LogOnly
	// Urgent goes at once, in spite of the digest and of earlier advice.
	Urgent
	AtOnce
	InDigest
)

// MailState is what is remembered of a user's mail, and of one kind of advice in it.
type MailState struct {
	Frequency Frequency
	// HadUrgent says that an urgent mail went within a day.
	HadUrgent bool
	IsQueued  bool
	// LastSent is zero if there is no such mail on record. A refused one does not count.
	LastSent time.Time
	// AdminsOnly says that the admins get the mail in the user's place.
	AdminsOnly bool
}

// Mail routes advice that the owner has not had for this job.
func Mail(a job.Alert, p Policy, state MailState, now time.Time) (Route, job.Reason) {
	// News of a job that has stalled or overflows is no use tomorrow; but one a day is enough.
	isPressing := a.Job.State == job.Running && (a.Lately > 0 || a.Kind == job.CPUOver)
	isUrgent := isPressing && state.Frequency == Daily && !state.HadUrgent
	repeated := whyRepeated(p, state, now)
	switch {
	case state.Frequency == Never:
		return Withhold, job.ReasonOptedOut.Reason()
	case a.Kind == job.FailureStorm && p.site.Mails(): // It is raised once, and is no use tomorrow.
		return Urgent, job.Reason{}
	case !repeated.IsZero() && !isUrgent:
		return Withhold, repeated
	case !p.site.Mails():
		return LogOnly, job.Reason{}
	case isUrgent:
		return Urgent, job.Reason{}
	case state.Frequency == Immediately:
		return AtOnce, job.Reason{}
	}
	return InDigest, job.Reason{}
}

func whyRepeated(p Policy, state MailState, now time.Time) job.Reason {
	if p.RepeatAfter > 0 && state.IsQueued {
		return job.ReasonAlreadyQueued.Reason()
	}
	if state.LastSent.IsZero() || now.Sub(state.LastSent) >= p.RepeatAfter {
		return job.Reason{}
	}
	reason := job.Reason{Code: job.ReasonOwnerAdvised, Date: state.LastSent.In(now.Location()).Format(time.DateOnly)}
	if state.AdminsOnly {
		reason.Code = job.ReasonAdminsAdvised
	}
	return reason
}

// NextDigest returns when what is raised at t goes out, in the zone of t.
func NextDigest(site *config.Monitor, t time.Time) time.Time {
	at := cmp.Or(site.DigestAt, &config.TimeOfDay{Hour: 8})
	next := time.Date(t.Year(), t.Month(), t.Day(), at.Hour, at.Minute, 0, 0, t.Location())
	if !next.After(t) {
		next = next.AddDate(0, 0, 1)
	}
	return next
}

// IsDigestDue reports whether advice has waited long enough. A weekly digest goes out on Monday.
func IsDigestDue(site *config.Monitor, frequency Frequency, raised, now time.Time) bool {
	due := NextDigest(site, raised.In(now.Location()))
	if frequency == Weekly {
		due = due.AddDate(0, 0, int(time.Monday+7-due.Weekday())%7)
	}
	return !due.After(now)
}

// ReportPlan says what to do about the monthly reports.
type ReportPlan struct {
	// Send is for last month's.
	Send bool
	// Next is zero if the date stays as it is.
	Next time.Time
}

// MonthlyReports go with the first digest of a month. A monitor that starts in mid-month, and so
// has no due date, sends its first ones at that month's end.
func MonthlyReports(site *config.Monitor, thisMonth, due, now time.Time) ReportPlan {
	firstDigest := func(month time.Time) time.Time { return NextDigest(site, month.Add(-time.Second)) }
	current := firstDigest(thisMonth)
	next := firstDigest(thisMonth.AddDate(0, 1, 0))
	switch {
	case due.IsZero() && now.Before(current):
		return ReportPlan{Next: current}
	case due.IsZero():
		return ReportPlan{Next: next}
	case due.After(next.Add(31 * day)): // it was set by a clock that ran ahead
		return ReportPlan{Next: next}
	case due.After(now) || now.Before(current):
		return ReportPlan{}
	}
	return ReportPlan{Send: true, Next: next}
}
