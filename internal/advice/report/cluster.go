package report

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/profile"
	"jobcoach/internal/job"
)

// Cluster is the admins' report. Its lists begin with the most idle core-hours.
type Cluster struct {
	Heading
	Users    []Usage `json:"users"`
	Accounts []Usage `json:"accounts"`
	Queues   []Usage `json:"queues"`
	Classes  []Usage `json:"classes"`
	// Advice is what was mailed in the month, by kind.
	Advice []Outcome       `json:"advice"`
	Groups []profile.Group `json:"groups"`
	// GPUUsers and GPUAccounts begin with the most idle GPU-hours.
	GPUUsers    []Usage `json:"gpu_users,omitempty"`
	GPUAccounts []Usage `json:"gpu_accounts,omitempty"`
}

// ClusterBuilder adds up the cluster one user at a time, so that no more is held at once.
type ClusterBuilder struct {
	policy advice.Policy
	period Period
	now    time.Time
	trend  *trend
	// by holds users, accounts, queues and classes.
	by       [4]map[string]*Usage
	clusters byCluster
	queues   map[queueKey]*Usage
	tallies  map[string]*profile.Tally
	advice   map[string][]job.Alert
	outcomes map[job.Kind]*Outcome
}

// NewClusterBuilder takes the monitor's log from the start of the month.
func NewClusterBuilder(policy advice.Policy, month, now time.Time, log []job.Alert) *ClusterBuilder {
	return NewPeriodBuilder(policy, MonthPeriod(month), now, log)
}

// NewPeriodBuilder is NewClusterBuilder for any period.
func NewPeriodBuilder(policy advice.Policy, period Period, now time.Time, log []job.Alert) *ClusterBuilder {
	b := &ClusterBuilder{
		policy: policy, period: period, now: now, trend: newTrend(period, now, policy.Prices), by: [4]map[string]*Usage{{}, {}, {}, {}},
		clusters: byCluster{}, queues: map[queueKey]*Usage{},
		tallies: map[string]*profile.Tally{}, advice: map[string][]job.Alert{}, outcomes: map[job.Kind]*Outcome{},
	}
	for _, a := range log {
		wasSent := a.Action != job.NoAction && a.Action != "" && !a.Delivery.MissedOwner()
		if wasSent && period.span().contains(a.At) {
			b.advice[a.Job.User] = append(b.advice[a.Job.User], a)
		}
	}
	return b
}

// Add takes all of a user's jobs since the period's Since, in the order in which they ended.
func (b *ClusterBuilder) Add(user string, jobs []job.Job) {
	b.trend.add(jobs)
	in := b.trend.whole
	b.clusters.add(jobs, in)
	for i := range jobs {
		j := &jobs[i]
		if in.part(j) == 0 {
			continue
		}
		for by, name := range [...]string{user, j.Account, j.Queue, cmp.Or(j.Class(), "unmeasured")} {
			if b.by[by][name] == nil {
				b.by[by][name] = &Usage{Name: name}
			}
			b.by[by][name].add(j, in)
		}
		queue := queueKey{j.Cluster, j.Queue}
		if b.queues[queue] == nil {
			b.queues[queue] = &Usage{}
		}
		b.queues[queue].add(j, in)
	}
	b.tallies[user] = profile.Count(b.policy, jobs, asOf(b.period, b.now))
	b.follow(b.advice[user], jobs)
	delete(b.advice, user)
}

// Prior is what the users so far say of any user.
func (b *ClusterBuilder) Prior() profile.Prior {
	var tallies []*profile.Tally
	for _, user := range slices.Sorted(maps.Keys(b.tallies)) {
		tallies = append(tallies, b.tallies[user])
	}
	return profile.PriorOf(tallies, b.now)
}

// Cluster returns the report, once every user has been added.
func (b *ClusterBuilder) Cluster() Cluster {
	for _, unanswered := range b.advice {
		b.follow(unanswered, nil)
	}
	c := Cluster{
		Heading: b.trend.heading(b.now), Users: ranked(b.by[0]), Accounts: ranked(b.by[1]), Classes: ranked(b.by[3]),
		Advice: []Outcome{}, Groups: profile.Groups(b.tallies, b.Prior()),
	}
	c.GPUUsers, c.GPUAccounts = byGPUHours(c.Users), byGPUHours(c.Accounts)
	c.Clusters = b.clusters.rows()
	c.Queues = queueRows(b.queues, c.Clusters != nil, b.by[2])
	for _, kind := range job.Kinds {
		if outcome := b.outcomes[kind]; outcome != nil {
			c.Advice = append(c.Advice, *outcome)
		}
	}
	return c
}

func ranked(byName map[string]*Usage) []Usage {
	list := []Usage{}
	for _, u := range byName {
		list = append(list, *u)
	}
	slices.SortFunc(list, func(a, b Usage) int {
		return cmp.Or(cmp.Compare(b.Cores.Unused(), a.Cores.Unused()), cmp.Compare(b.CoreHours, a.CoreHours), cmp.Compare(a.Name, b.Name))
	})
	return list
}
