// Package pending explains why a job waits, and what would start it sooner. All
// of it is pure: the facts and the time are given.
package pending

import (
	"fmt"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/site"
	"jobcoach/internal/text"
)

// Advice is all that can be said of a waiting job. Its texts may quote users.
type Advice struct {
	Cause Cause `json:"cause"`
	// Explanation is a list of paragraphs.
	Explanation []string `json:"explanation,omitempty"`
	// Stuck says that the job never starts unless someone acts.
	Stuck    bool           `json:"stuck,omitempty"`
	Tasks    int            `json:"waiting_tasks,omitempty"`
	Submit   time.Time      `json:"submit,omitzero"`
	Estimate time.Time      `json:"estimated_start,omitzero"`
	Ahead    job.Maybe[int] `json:"jobs_ahead,omitzero"`
	Cap      *Cap           `json:"cap,omitempty"`
	Windows  []Window       `json:"windows,omitempty"`
	Width    *site.Width    `json:"width,omitempty"`
	Remedies []Remedy       `json:"remedies,omitempty"`
	// Short is what the nodes lack for it now, and Limits are the shared ones that have no room for it.
	Short     []Shortage    `json:"short,omitempty"`
	Limits    []SharedLimit `json:"limits,omitempty"`
	FairShare *FairShare    `json:"fair_share,omitempty"`
	// Hidden names what the scheduler does not show, in the words of Slurm's PrivateData.
	Hidden []string `json:"hidden,omitempty"`
}

// Remedy is one thing that the owner can do. Each stands alone.
type Remedy struct {
	Kind    string `json:"kind"`
	Text    string `json:"text"`
	Command string `json:"command,omitempty"`
	// Cores, Mem and TimeLimit are set where it changes them.
	Mem       job.Bytes   `json:"mem_bytes,omitempty"`
	Cores     int         `json:"cores,omitempty"`
	TimeLimit job.Seconds `json:"time_limit_seconds,omitempty"`
}

// adviser holds the facts while advice is added up.
type adviser struct {
	scheduler.Wait
	policy site.Policy
	now    time.Time
	advice Advice
}

// Advise writes its times in the zone of now.
func Advise(w scheduler.Wait, policy site.Policy, now time.Time) Advice {
	a := &adviser{Wait: w, policy: policy, now: now}
	a.advice = Advice{Stuck: w.Job.Stuck, Tasks: w.Tasks, Submit: w.Job.Submit}
	a.explainReason()
	a.explainShared()
	if a.advice.Cause != runningTimeCap {
		a.explainOtherCap()
	}
	switch a.advice.Cause {
	case sharedLimit:
		a.explainSharedRemedies()
	case runningTimeCap:
		a.explainCap()
	case usageThreshold:
		a.explainThreshold()
	case jobLimit:
		a.explainJobLimit()
	case beginTime:
		if !w.NotBefore.IsZero() {
			a.explain("That time is %s.", a.when(w.NotBefore))
		}
	case dependency:
		if w.Dependency != "" {
			a.explain("Its dependency is %s.", text.Clip(w.Dependency, 200))
		}
	case priority, resources, maintenance, nodesUnavailable:
		a.explainTurn()
	}
	a.explainHidden()
	if w.Estimate.After(now) && !a.advice.Stuck && a.advice.Cause != beginTime {
		a.advice.Estimate = w.Estimate
		a.explain("The scheduler estimates a start at %s. That is not a promise: "+
			"jobs that end early bring it forward, and new jobs of higher priority push it back.", a.when(w.Estimate))
	}
	return a.advice
}

// explainTurn is for a job that, by the scheduler's reason, lacks nothing but nodes.
func (a *adviser) explainTurn() {
	if a.advice.Stuck {
		a.explainSharedRemedies()
		return
	}
	if a.advice.Cause == priority && a.Ahead.Value > 0 {
		a.advice.Ahead = a.Ahead
		a.explain("Ahead of it in its queue: %s.", text.Count(a.Ahead.Value, "job"))
	}
	a.explainPriority()
	a.explainBackfill()
	if a.advice.Cause == maintenance {
		a.explainMaintenance()
	} else {
		a.offerDevelopment()
	}
	a.explainWidth()
}

func (a *adviser) explain(format string, args ...any) {
	a.advice.Explanation = append(a.advice.Explanation, fmt.Sprintf(format, args...))
}

func (a *adviser) offer(r Remedy) { a.advice.Remedies = append(a.advice.Remedies, r) }

// when writes a time to come, as in "Tue 3 Mar 14:05 (in 2 h 5 min)".
func (a *adviser) when(t time.Time) string {
	clock := t.In(a.now.Location()).Format("Mon 2 Jan 15:04")
	if left := t.Sub(a.now).Truncate(time.Minute); left > 0 {
		return fmt.Sprintf("%s (in %s)", clock, seconds(left))
	}
	return clock
}

func seconds(d time.Duration) job.Seconds { return job.Seconds(d.Seconds()) }
