package pending

import (
	"cmp"
	"regexp"

	"jobcoach/internal/scheduler"
	"jobcoach/internal/script/directive"
)

// Cause is the kind of thing that a job waits for, alike under every scheduler.
type Cause string

const (
	unknown          Cause = "unknown"
	starting         Cause = "starting"
	priority         Cause = "priority"
	resources        Cause = "resources"
	dependency       Cause = "dependency"
	beginTime        Cause = "begin_time"
	held             Cause = "held"
	arrayLimit       Cause = "array_limit"
	maintenance      Cause = "maintenance"
	nodesUnavailable Cause = "nodes_unavailable"
	reservation      Cause = "reservation"
	queueClosed      Cause = "queue_closed"
	licenses         Cause = "licenses"
	impossible       Cause = "impossible"
	jobLimit         Cause = "job_limit"
	sharedLimit      Cause = "shared_limit"
	allocationSpent  Cause = "allocation_spent"
	runningTimeCap   Cause = "running_time_cap"
	usageThreshold   Cause = "usage_threshold"
)

// reason is one entry of a scheduler's vocabulary.
type reason struct {
	// pattern is searched for in the scheduler's words. Its groups fill $1 and so on in meaning.
	pattern string
	cause   Cause
	meaning string
	stuck   bool
	// noBackfill says that free cores and others' plans do not tell what would start.
	noBackfill bool
	// remedy and its command are optional. The command has {id} for the job.
	remedy, command string
}

const (
	askAdmins      = "Ask the admins."
	submitLess     = "Submit it again with a request within the limit, or to a queue that allows it, and cancel this job."
	startsByItself = "It starts by itself when some of those end."
)

func (a *adviser) explainReason() {
	r := a.lookUp()
	// Slurm does not always name the maintenance, as for a job that names its nodes.
	if r.cause == nodesUnavailable && a.meetsMaintenance() {
		r = match(slurmReasons, "ReqNodeNotAvail, Reserved for maintenance")
	}
	a.advice.Cause = r.cause
	a.advice.Stuck = a.advice.Stuck || r.stuck
	a.Backfills = a.Backfills && !r.noBackfill
	if r.meaning != "" {
		a.explain("%s", r.meaning)
	} else if a.advice.Stuck {
		a.explain("It does not start unless someone acts.")
	}
	if r.remedy != "" {
		kind := "other"
		if r.cause == held && r.command != "" {
			kind = "release"
		}
		a.offer(Remedy{Kind: kind, Text: r.remedy, Command: a.command(r.command, r.command)})
	}
}

func (a *adviser) lookUp() reason {
	if a.Dialect == directive.Slurm {
		return cmp.Or(match(slurmReasons, a.Job.Waiting), slurmLimit(a.Job.Waiting), reason{cause: unknown})
	}
	// PBS leaves an old comment on a job that has since been held or put off.
	r := match(pbsComments, a.Job.Waiting)
	switch {
	case a.Hold == scheduler.HeldByOwner:
		return pbsOwnHold
	case a.Hold == scheduler.HeldByAdmin && r.cause != held:
		return pbsAdminHold
	case !a.NotBefore.IsZero():
		return pbsExecutionTime
	}
	return cmp.Or(r, reason{cause: unknown})
}

// match returns the first entry that fits, or the zero reason.
func match(table []reason, words string) reason {
	for _, r := range table {
		pattern := regexp.MustCompile(r.pattern)
		if at := pattern.FindStringSubmatchIndex(words); at != nil {
			r.meaning = string(pattern.ExpandString(nil, r.meaning, words, at))
			return r
		}
	}
	return reason{}
}
