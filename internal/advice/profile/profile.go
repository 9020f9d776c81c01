package profile

import (
	"math"
	"time"

	"gonum.org/v1/gonum/mathext"

	"jobcoach/internal/advice"
	"jobcoach/internal/job"
)

const (
	day = 24 * time.Hour
	// halfLife is the age at which a job counts half.
	halfLife = 60 * day
	// recentPeriod is compared with all before it, to notice a change.
	recentPeriod = 30 * day
)

// votes are for and against a habit: the two parameters of a beta distribution.
type votes struct{ yes, no float64 }

func (v votes) plus(other votes) votes { return votes{v.yes + other.yes, v.no + other.no} }
func (v votes) total() float64         { return v.yes + v.no }
func (v votes) mean() float64          { return v.yes / v.total() }
func (v votes) variance() float64      { return v.mean() * (1 - v.mean()) / (v.total() + 1) }

// Tally is one user's evidence on each habit.
type Tally [habits]struct {
	recent, earlier votes
	jobs            int
	// loss fades as the votes do.
	loss float64
}

// Count reads the jobs that had ended by a time. A thousand similar jobs in one day are
// one decision, so together they have one vote.
func Count(policy advice.Policy, jobs []job.Job, at time.Time) *Tally {
	type decision struct {
		day, cores int64
		mem        job.Bytes
		limit      job.Seconds
	}
	var t Tally
	var decisions []decision
	shown := map[decision]*[habits]votes{}
	for i := range jobs {
		j := &jobs[i]
		labels := policy.Label(j)
		if labels == (advice.Labels{}) || j.End.After(at) {
			continue
		}
		d := decision{int64(at.Sub(j.End) / day), int64(j.Cores), j.Mem, j.TimeLimit}
		of := shown[d]
		if of == nil {
			of = &[habits]votes{}
			shown[d] = of
			decisions = append(decisions, d)
		}
		weight := fade(d.day)
		losses := labels.Losses(j)
		for h := range habits {
			if label, miss, loss := h.in(labels, losses); label == miss {
				of[h].yes++
				t[h].jobs, t[h].loss = t[h].jobs+1, t[h].loss+weight*loss
			} else if label != "" {
				of[h].no++
				t[h].jobs++
			}
		}
	}
	for _, d := range decisions {
		t.vote(shown[d], d.day)
	}
	return &t
}

func fade(days int64) float64 { return math.Exp2(-float64(days) * float64(day) / float64(halfLife)) }

func (t *Tally) vote(shown *[habits]votes, daysAgo int64) {
	for h, v := range shown {
		if v.total() == 0 {
			continue
		}
		period := &t[h].earlier
		if time.Duration(daysAgo)*day < recentPeriod {
			period = &t[h].recent
		}
		*period = period.plus(votes{fade(daysAgo) * v.mean(), fade(daysAgo) * (1 - v.mean())})
	}
}

// Prior is what to expect of a user of whom nothing is known. Its zero value expects
// little, and weakly.
type Prior struct {
	At    time.Time        `json:"at"`
	Rates map[Habit]Belief `json:"rates,omitempty"`
}

// Belief is the cluster's mean share of jobs with a habit, and how many of a user's
// own votes that is worth.
type Belief struct {
	Share float64 `json:"share"`
	Votes float64 `json:"votes"`
}

const minPriorVotes, maxPriorVotes = 2, 10

// PriorOf fits a beta distribution to the users' shares, each user counting once. The
// more they differ, the less the cluster says of any one.
func PriorOf(users []*Tally, at time.Time) Prior {
	const minUsers = 5
	prior := Prior{At: at, Rates: map[Habit]Belief{}}
	for h := range habits {
		var n, sum, squares float64
		for _, t := range users {
			if v := t[h].recent.plus(t[h].earlier); v.total() >= 1 {
				n++
				sum += v.mean()
				squares += v.mean() * v.mean()
			}
		}
		if n >= minUsers {
			// Half a user each way keeps a habit that nobody has from being impossible.
			share := (sum + 0.5) / (n + 1)
			variance := max(squares/n-sum*sum/n/n, 1e-9)
			prior.Rates[h] = Belief{share, min(max(share*(1-share)/variance-1, minPriorVotes), maxPriorVotes)}
		}
	}
	return prior
}

func (p Prior) of(h Habit) votes {
	belief, known := p.Rates[h]
	if !known {
		belief = Belief{about[h].notable / 2, minPriorVotes}
	}
	return votes{belief.Share * belief.Votes, (1 - belief.Share) * belief.Votes}
}

// Profile is a user's habits, of those that their jobs could show.
type Profile struct {
	Habits []Estimate `json:"habits"`
	// Focus is the habit most worth changing, if one is sure enough.
	Focus *Estimate `json:"focus,omitempty"`
}

// Estimate is the share of a user's requests that have a habit.
type Estimate struct {
	Habit Habit   `json:"habit"`
	Share float64 `json:"share"`
	// Low and High hold the share with a probability of 90%.
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	Jobs int     `json:"jobs"`
	// ClusterShare is the prior, where the cluster's is known.
	ClusterShare float64 `json:"cluster_share,omitempty"`
	// Improved is set where the last 30 days are surely better than those before.
	Improved *Change `json:"improved,omitempty"`
}

// Change is a share before and lately.
type Change struct {
	Before float64 `json:"before"`
	Lately float64 `json:"lately"`
}

// Profile picks, of the habits that are sure and not already fixed, the one that has cost most.
func (t *Tally) Profile(prior Prior) Profile {
	p := Profile{Habits: []Estimate{}}
	maxLoss := 0.0
	for h := range habits {
		if t[h].jobs == 0 {
			continue
		}
		v := t.posterior(h, prior)
		e := Estimate{
			Habit: h, Share: v.mean(), Low: mathext.InvRegIncBeta(v.yes, v.no, 0.05), High: mathext.InvRegIncBeta(v.yes, v.no, 0.95),
			Jobs: t[h].jobs, ClusterShare: prior.Rates[h].Share, Improved: improvement(t[h].earlier, t[h].recent),
		}
		isFixed := e.Improved != nil && e.Improved.Lately < about[h].notable
		p.Habits = append(p.Habits, e)
		if e.Low >= about[h].notable && !isFixed && t[h].loss > maxLoss {
			p.Focus = &e
			maxLoss = t[h].loss
		}
	}
	return p
}

func (t *Tally) posterior(h Habit, prior Prior) votes {
	return prior.of(h).plus(t[h].recent).plus(t[h].earlier)
}

// improvement wants a fall that is large, and 97.5% likely to be no chance.
func improvement(earlier, recent votes) *Change {
	const minVotes, minFall, deviations = 2, 0.15, 1.96
	before := earlier.plus(votes{1, 1})
	after := recent.plus(votes{1, 1})
	if min(earlier.total(), recent.total()) < minVotes || earlier.mean()-recent.mean() < minFall ||
		before.mean()-after.mean() < deviations*math.Sqrt(before.variance()+after.variance()) {
		return nil
	}
	return &Change{earlier.mean(), recent.mean()}
}
