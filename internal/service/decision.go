package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/store"
)

// DecisionOf words an alert.
func DecisionOf(a job.Alert, dryRun bool) api.Decision {
	if dryRun {
		a.Delivery = job.Delivery{}
	}
	a.Delivery.At = a.Delivery.At.Truncate(time.Second)
	load, measured := a.Job.Load()
	d := api.Decision{Line: api.Line{
		At: a.At.Truncate(time.Second), Job: a.Job.ID, User: a.Job.User, Kind: a.Kind, Action: a.Action,
		SuggestedCores: a.SuggestedCores, SuggestedMem: a.SuggestedMem, SuggestedTime: a.SuggestedTime, SuggestedNodes: a.SuggestedNodes,
		SuggestedGPUs: a.SuggestedGPUs, Recommended: a.Recommended,
		Class: a.Job.Class(), By: a.By, Would: a.Would, ReasonCode: a.Why().Code, Reason: a.Why().String(),
		DryRun: dryRun, Delivery: a.Delivery, Rerun: a.Rerun, Resizing: a.Resizing,
	}, Cores: a.Job.Cores, CoresUsed: job.Maybe[float64]{Value: load, Known: measured}, Elapsed: a.Job.Elapsed, Details: describeDetails(a)}
	d.Text = describe(d)
	d.Start = a.Job.Start
	d.Mail = a.Mail
	if !a.AskConsent {
		d.Grace = a.Grace
	}
	return d
}

// decisionsOf words a log.
func (s Session) decisionsOf(log []job.Alert) []api.Decision {
	decisions := make([]api.Decision, len(log))
	for i, a := range log {
		decisions[i] = DecisionOf(a, false)
		if s.several {
			decisions[i].Cluster = a.Job.Cluster
		}
	}
	return decisions
}

// readLog joins the members' logs, oldest first.
func (s Session) readLog(ctx context.Context, q store.LogQuery) ([]job.Alert, error) {
	log, err := gather(ctx, s, func(s Session) ([]job.Alert, error) { return store.ReadLog(ctx, s.Store, q) })
	if len(s.members) > 1 {
		slices.SortStableFunc(log, func(a, b job.Alert) int { return a.At.Compare(b.At) })
	}
	return log, err
}

func describe(d api.Decision) string {
	if d.Kind == "" {
		return "no action: " + d.Reason
	}
	action := string(d.Action)
	if d.Would != "" {
		action = "would " + string(d.Would)
	} else if d.DryRun && d.Action != job.NoAction {
		action = "would " + action
	}
	return fmt.Sprintf("%s  %s  %s", d.Kind, action, d.Details)
}

func describeDetails(a job.Alert) string {
	line := a.Change(a.Job)
	if a.Kind.IsAboutWaiting() {
		line = strings.Join(append([]string{a.Resizing.String()}, a.Resizing.Notes...), "  ")
	}
	if a.By != "" {
		line += "  (asked for by " + a.By + ")"
	}
	if a.AskConsent {
		line += "  (it needs consent, because " + cmp.Or(a.Rerun.Doubt, "this site requires that") + ")"
	}
	if reason := a.Why(); !reason.IsZero() {
		line += "  (" + reason.String() + ")"
	}
	if a.Delivery.State != "" {
		line += "  (" + describeDelivery(a.Delivery) + ")"
	}
	return line
}

func describeDelivery(d job.Delivery) string {
	line := "mail " + string(d.State)
	switch d.State {
	case job.HeldForDigest:
		line = "mail held for the digest"
	case job.Sent:
		line = "mail sent " + d.At.Local().Format("2006-01-02 15:04")
	case job.SentToAdmins:
		line = "mail sent to the admins only"
	case job.Withdrawn:
		line = "mail withdrawn, because " + d.Reason
	case job.Dropped:
		line = "mail dropped by an admin"
	}
	if d.Error != "" {
		line += "; last error: " + d.Error
	}
	return line
}

// recentLog returns the monitor's log of so many days, to an admin.
func (s Session) recentLog(ctx context.Context, days int, q store.LogQuery) (Session, []job.Alert, error) {
	if err := cmp.Or(s.requireAdmin(), s.StoreErr); err != nil {
		return s, nil, err
	}
	s, err := s.resolve(ctx)
	if err != nil {
		return s, nil, err
	}
	q.Since = time.Now().AddDate(0, 0, -days)
	log, err := s.readLog(ctx, q)
	return s, log, err
}

// Actions returns the alerts of so many days, the last first.
func (s Session) Actions(ctx context.Context, days int) ([]api.Decision, error) {
	return s.ActionsOf(ctx, days, "", "")
}

// ActionsOf is Actions for one user, and for one action that was or would have been taken. Either may be "".
func (s Session) ActionsOf(ctx context.Context, days int, user string, action job.Action) ([]api.Decision, error) {
	s, log, err := s.recentLog(ctx, days, store.LogQuery{User: user, AlertsOnly: true})
	slices.Reverse(log)
	return s.decisionsOf(slices.DeleteFunc(log, func(a job.Alert) bool { return action != "" && cmp.Or(a.Would, a.Action) != action })), err
}

// Summary adds up the monitor's log of so many days.
func (s Session) Summary(ctx context.Context, days int) (report.Summary, error) {
	_, log, err := s.recentLog(ctx, days, store.LogQuery{})
	return report.Summarise(log), err
}
