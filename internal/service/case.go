package service

import (
	"cmp"
	"context"
	"slices"
	"time"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/advice/workload"
	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/store"
)

// Case is all that a help desk needs to know of one user. Its lists begin with the latest.
type Case struct {
	User     string
	Accounts []string
	// Month is the last in which they had a job.
	Month report.Month
	// Changes are the workloads that are worth changing, the costliest first.
	Changes  []Evaluated
	Failures []FailedRuns
	Advice   []FollowedAdvice
	Actions  []api.Decision
	Mails    []store.Mail
	Notes    []store.Note
	// Exemption is nil unless one is in force. IsAlwaysExempt says that the settings name them.
	Exemption      *store.Exemption
	IsAlwaysExempt bool
	// Frequency is their choice of mail on the pages, or "".
	Frequency string
}

// FollowedAdvice is what came of the first advice of one kind on one workload. Outcome counts it alone.
type FollowedAdvice struct {
	report.Outcome
	Decision api.Decision
	Job      job.Job
}

// about begins a question of an admin about a user, over the chosen clusters.
func (s Session) about(ctx context.Context, named string) (_ Session, user string, err error) {
	const maxName = 128
	if err := cmp.Or(s.requireAdmin(), s.StoreErr); err != nil {
		return s, "", err
	}
	if named == "" || len(named) > maxName {
		return s, "", invalid("a user's name has 1 to %d bytes", maxName)
	}
	user, _ = s.subject(named) // An admin may name anyone.
	s, err = s.resolve(ctx)
	return s, user, err
}

// Case returns a user's, also for one who has no job.
func (s Session) Case(ctx context.Context, named string) (c Case, err error) {
	if s, c.User, err = s.about(ctx, named); err != nil {
		return c, err
	}
	if c.Month, err = s.Month(ctx, c.User, "", ""); err != nil {
		return c, err
	}
	overview, err := s.Overview(ctx, c.User)
	if err != nil {
		return c, err
	}
	c.Changes = worthChanging(overview.Workloads)
	c.Failures = overview.Failures
	c.Accounts = accountsOf(overview.Workloads)
	h, historyErr := s.history(ctx, c.User)
	log, logErr := s.readLog(ctx, store.LogQuery{User: c.User, AlertsOnly: true})
	c.Advice = s.followed(log, append(h.Ended, h.Open...))
	slices.Reverse(log)
	c.Actions = s.decisionsOf(log)
	return c, cmp.Or(historyErr, logErr, s.addRecords(ctx, &c))
}

func (s Session) addRecords(ctx context.Context, c *Case) error {
	mails, mailsErr := s.mailsOf(ctx, c.User)
	notes, notesErr := s.notesOn(ctx, c.User)
	frequency, frequencyErr := store.Frequencies.Get(ctx, s.Store, c.User)
	exemption, exemptionErr := store.Exemptions.Get(ctx, s.Store, c.User)
	c.Mails, c.Notes, c.Frequency = mails, notes, frequency
	if exemption.Until.After(time.Now()) {
		c.Exemption = &exemption
	}
	c.IsAlwaysExempt = s.Monitor.Exempt.Cover(job.Job{User: c.User})
	return cmp.Or(mailsErr, notesErr, frequencyErr, exemptionErr)
}

func worthChanging(all []Evaluated) []Evaluated {
	return slices.DeleteFunc(slices.Clone(all), func(w Evaluated) bool { return !w.IsWorthChanging })
}

func accountsOf(workloads []Evaluated) (names []string) {
	for _, w := range workloads {
		if w.Last.Account != "" && !slices.Contains(names, w.Last.Account) {
			names = append(names, w.Last.Account)
		}
	}
	return names
}

// followed asks the cluster's report about each piece of advice alone, so that both judge alike.
func (s Session) followed(log []job.Alert, jobs []job.Job) (all []FollowedAdvice) {
	type topic struct {
		workload workload.Key
		kind     job.Kind
	}
	index := workload.NewIndex(jobs)
	// A job is large, so only one workload's are copied at a time.
	places := map[workload.Key][]int{}
	for i := range jobs {
		key := index.Key(&jobs[i])
		places[key] = append(places[key], i)
	}
	runsOf := func(key workload.Key) []job.Job {
		runs := make([]job.Job, len(places[key]))
		for i, at := range places[key] {
			runs[i] = jobs[at]
		}
		return runs
	}
	now := time.Now()
	seen := map[topic]bool{}
	for _, a := range log {
		key := index.Key(&a.Job)
		if a.Action == job.NoAction || a.Delivery.MissedOwner() || seen[topic{key, a.Kind}] {
			continue
		}
		builder := report.NewClusterBuilder(s.Thresholds(), report.MonthOf(a.At), now, []job.Alert{a})
		builder.Add(a.Job.User, runsOf(key))
		for _, outcome := range builder.Cluster().Advice {
			// The report counts several kinds as one.
			if !seen[topic{key, outcome.Kind}] {
				all = append(all, FollowedAdvice{outcome, s.decisionsOf([]job.Alert{a})[0], a.Job})
			}
			seen[topic{key, outcome.Kind}] = true
			seen[topic{key, a.Kind}] = true
		}
	}
	slices.Reverse(all)
	return all
}

// UsersIn returns a month's users, the most idle core-hours first. The month "" is the latest.
func (s Session) UsersIn(ctx context.Context, month string) (report.Heading, []report.UserProfile, error) {
	cluster, profiles, err := s.clusterReport(ctx, month)
	return cluster.Heading, profiles, err
}
