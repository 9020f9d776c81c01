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
}

// Survey adds up the cluster one user at a time, so that no more is held at once.
type Survey struct {
	policy     advice.Policy
	month, now time.Time
	trend      *trend
	// by holds users, accounts, queues and classes.
	by       [4]map[string]*Usage
	tallies  map[string]*profile.Tally
	advice   map[string][]job.Alert
	outcomes map[job.Kind]*Outcome
}

// NewSurvey takes the monitor's log from the start of the month.
func NewSurvey(policy advice.Policy, month, now time.Time, log []job.Alert) *Survey {
	s := &Survey{
		policy: policy, month: month, now: now, trend: newTrend(month), by: [4]map[string]*Usage{{}, {}, {}, {}},
		tallies: map[string]*profile.Tally{}, advice: map[string][]job.Alert{}, outcomes: map[job.Kind]*Outcome{},
	}
	for _, a := range log {
		wasSent := a.Action != job.NoAction && a.Action != "" && !a.Delivery.MissedOwner()
		if wasSent && spanOf(month).holds(a.At) {
			s.advice[a.Job.User] = append(s.advice[a.Job.User], a)
		}
	}
	return s
}

// Add takes all of a user's jobs since Since(month), in the order in which they ended.
func (s *Survey) Add(user string, jobs []job.Job) {
	s.trend.add(jobs)
	in := spanOf(s.month)
	for i := range jobs {
		j := &jobs[i]
		if in.part(j) == 0 {
			continue
		}
		for by, name := range [...]string{user, j.Account, j.Queue, cmp.Or(j.Class(), "unmeasured")} {
			if s.by[by][name] == nil {
				s.by[by][name] = &Usage{Name: name}
			}
			s.by[by][name].add(j, in)
		}
	}
	s.tallies[user] = profile.Count(s.policy, jobs, asOf(s.month, s.now))
	s.follow(s.advice[user], jobs)
	delete(s.advice, user)
}

// Prior is what the users so far say of any user.
func (s *Survey) Prior() profile.Prior {
	var tallies []*profile.Tally
	for _, user := range slices.Sorted(maps.Keys(s.tallies)) {
		tallies = append(tallies, s.tallies[user])
	}
	return profile.PriorOf(tallies, s.now)
}

// Cluster ends the survey.
func (s *Survey) Cluster() Cluster {
	for _, unanswered := range s.advice {
		s.follow(unanswered, nil)
	}
	c := Cluster{
		Heading: s.trend.heading(s.now), Users: ranked(s.by[0]), Accounts: ranked(s.by[1]), Queues: ranked(s.by[2]), Classes: ranked(s.by[3]),
		Advice: []Outcome{}, Groups: profile.Groups(s.tallies, s.Prior()),
	}
	for _, kind := range job.Kinds {
		if outcome := s.outcomes[kind]; outcome != nil {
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
