package service

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"jobcoach/internal/advice/pending"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/site"
)

// Line is an alert as it is printed in JSON.
type Line struct {
	At             time.Time   `json:"at"`
	Job            string      `json:"job"`
	User           string      `json:"user"`
	Kind           job.Kind    `json:"kind,omitempty"`
	Action         job.Action  `json:"action"`
	SuggestedCores int         `json:"suggested_cores,omitempty"`
	SuggestedMem   job.Bytes   `json:"suggested_mem_bytes,omitempty"`
	SuggestedTime  job.Seconds `json:"suggested_time_seconds,omitempty"`
	SuggestedNodes int         `json:"suggested_nodes,omitempty"`
	Class          string      `json:"class,omitempty"`
	By             string      `json:"by,omitempty"`
	Would          job.Action  `json:"would,omitempty"`
	Reason         string      `json:"reason,omitempty"`
	DryRun         bool        `json:"dry_run,omitempty"`
	// Rerun says why a warning or a stop needed no answer, or why its owner is asked.
	Rerun job.Rerun `json:"rerun,omitzero"`
	// Delivery is what became of its mail. Action is only what was decided.
	Delivery job.Delivery `json:"delivery,omitzero"`
}

// Decision is an entry of the monitor's log.
type Decision struct {
	Line
	Cores     int                    `json:"cores,omitempty"`
	CoresUsed job.Maybe[float64]     `json:"cores_used,omitzero"`
	Elapsed   job.Maybe[job.Seconds] `json:"elapsed_seconds,omitzero"`
	// Grace is how long after its delivery a warning may be acted on, unless it only asks.
	Grace job.Seconds `json:"grace_seconds,omitempty"`
	Text  string      `json:"text"`
}

// DecisionOf words an alert.
func DecisionOf(a job.Alert, dryRun bool) Decision {
	if dryRun {
		a.Delivery = job.Delivery{}
	}
	a.Delivery.At = a.Delivery.At.Truncate(time.Second)
	load, measured := a.Job.Load()
	d := Decision{Line: Line{
		At: a.At.Truncate(time.Second), Job: a.Job.ID, User: a.Job.User, Kind: a.Kind, Action: a.Action,
		SuggestedCores: a.SuggestedCores, SuggestedMem: a.SuggestedMem, SuggestedTime: a.SuggestedTime, SuggestedNodes: a.SuggestedNodes,
		Class: a.Job.Class(), By: a.By, Would: a.Would, Reason: a.Reason, DryRun: dryRun, Delivery: a.Delivery, Rerun: a.Rerun,
	}, Cores: a.Job.Cores, CoresUsed: job.Maybe[float64]{Value: load, Known: measured}, Elapsed: a.Job.Elapsed, Text: describe(a, dryRun)}
	if !a.AskConsent {
		d.Grace = a.Grace
	}
	return d
}

// decisionsOf words a log.
func decisionsOf(log []job.Alert) []Decision {
	decisions := make([]Decision, len(log))
	for i, a := range log {
		decisions[i] = DecisionOf(a, false)
	}
	return decisions
}

func describe(a job.Alert, dryRun bool) string {
	if a.Kind == "" {
		return "no action: " + a.Reason
	}
	action := string(a.Action)
	if a.Would != "" {
		action = "would " + string(a.Would)
	} else if dryRun && a.Action != job.NoAction {
		action = "would " + action
	}
	line := fmt.Sprintf("%s  %s  %s", a.Kind, action, a.Change(a.Job))
	if a.By != "" {
		line += "  (asked for by " + a.By + ")"
	}
	if a.AskConsent {
		line += "  (it needs consent, because " + cmp.Or(a.Rerun.Doubt, "this site requires that") + ")"
	}
	if a.Reason != "" {
		line += "  (" + a.Reason + ")"
	}
	if a.Delivery.State != "" {
		line += "  (" + describeDelivery(a.Delivery) + ")"
	}
	return line
}

func describeDelivery(d job.Delivery) string {
	words := "mail " + string(d.State)
	switch d.State {
	case job.HeldForDigest:
		words = "mail held for the digest"
	case job.Sent:
		words = "mail sent " + d.At.Local().Format("2006-01-02 15:04")
	case job.SentToAdmins:
		words = "mail sent to the admins only"
	case job.Withdrawn:
		words = "mail withdrawn, because " + d.Reason
	case job.Dropped:
		words = "mail dropped by an admin"
	}
	if d.Error != "" {
		words += "; last error: " + d.Error
	}
	return words
}

// Why is why a job waits, and what the monitor made of it.
type Why struct {
	Job     string    `json:"job"`
	State   job.State `json:"state,omitempty"`
	Waiting string    `json:"waiting,omitempty"`
	Summary string    `json:"summary,omitempty"`
	*pending.Advice
	Decisions []Decision `json:"decisions"`
}

// WhyOf takes a zero job for one that the scheduler has forgotten.
func WhyOf(id string, j job.Job, advice *pending.Advice, log []job.Alert) Why {
	why := Why{Job: id, State: j.State, Waiting: j.Waiting, Advice: advice, Decisions: decisionsOf(log)}
	if j.ID == "" {
		return why
	}
	why.Summary = fmt.Sprintf("Job %s is %s", j.ID, strings.ReplaceAll(string(j.State), "_", " "))
	load, measured := j.Load()
	if j.Waiting != "" {
		why.Summary += "; the scheduler says: " + strings.TrimSuffix(j.Waiting, ".")
	} else if measured {
		why.Summary += fmt.Sprintf(", with %.1f of %d cores busy on average", load, j.CoresChosen())
	}
	why.Summary += "."
	return why
}

// Standing returns a job as it is now, with advice if it waits. It finds the job only if
// the scheduler has nothing waiting under the id.
func Standing(ctx context.Context, live scheduler.Waiter, d directive.Dialect, policy site.Policy, id string, find func() (job.Job, error)) (job.Job, *pending.Advice, error) {
	w, err := live.Wait(ctx, id)
	if err != nil {
		j, err := find()
		if err != nil || j.State != job.Pending || j.Waiting == "" {
			return j, nil, err
		}
		w = scheduler.Wait{Dialect: d, Job: j, Target: j.ID}
	}
	return w.Job, new(pending.Advise(w, policy, time.Now())), nil
}

// Why explains a job.
func (v Session) Why(ctx context.Context, id string) (Why, error) {
	j, err := v.find(ctx, id)
	if err != nil {
		return Why{}, err
	}
	log, err := v.decisions(ctx, j)
	var advice *pending.Advice
	found := j
	if j.State == job.Pending {
		j, advice, _ = Standing(ctx, v.Live, v.Scheduler, v.Site().Additions.Policy, job.ShortID(arrayOfRange(id)), func() (job.Job, error) { return found, nil })
		if !v.maySee(j) {
			return Why{}, ErrNotFound
		}
	}
	return WhyOf(id, j, advice, log), err
}
