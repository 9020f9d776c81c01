package predict

import (
	"maps"
	"math"
	"slices"
	"strings"

	"jobcoach/internal/job"
)

// Replay is a cluster's history, to be lived through again in time order. Its zero
// value is empty.
type Replay struct {
	byUser map[string][]*run
}

// Add takes jobs in any order. It leaves out those that never ran, or have no owner.
func (p *Replay) Add(j job.Job) {
	if !hasRun(j) || j.User == "" || j.Cores == 0 {
		return
	}
	if p.byUser == nil {
		p.byUser = map[string][]*run{}
	}
	// A reader's texts may be cut from whole lines, which must not be kept.
	r := runOf(j)
	r.id = strings.Clone(r.id)
	r.name = strings.Clone(r.name)
	j.User = strings.Clone(j.User)
	p.byUser[j.User] = append(p.byUser[j.User], r)
}

// truth is the use that a run is scored by. Its cores are rounded up with no allowance.
func (r *run) truth(of Resource) float64 {
	if of == Cores {
		return min(math.Ceil(r.load), r.of[Cores].asked)
	}
	return r.of[of].used
}

func (r *run) isScored(of Resource) bool { return r.completed && r.of[of].asked > 0 && r.truth(of) > 0 }

// weight is what one unit of a resource cost in a run.
func (r *run) weight(of Resource) float64 {
	if of == Time {
		return float64(r.cores)
	}
	return r.of[Time].used
}

// asSubmitted hides all that was not known at submission.
func (r *run) asSubmitted() *run {
	next := &run{work: r.work, name: r.name, submit: r.submit, cores: r.cores}
	for i, a := range r.of {
		next.of[i] = amount{asked: a.asked, askedStep: a.askedStep}
	}
	return next
}

// users returns each user's runs in the order in which they ended.
func (p *Replay) users() (users [][]*run) {
	for _, user := range slices.Sorted(maps.Keys(p.byUser)) {
		slices.SortStableFunc(p.byUser[user], byEnd)
		users = append(users, p.byUser[user])
	}
	return users
}

// each visits every scored resource of a user's runs, with the evidence of those that had
// ended before it was submitted. Those come oldest first.
func each(runs []*run, visit func(r *run, e *evidence, earlier []*run)) {
	var e evidence
	relive(runs, func(r *run, before *History, earlier []*run) {
		next := r.asSubmitted()
		window := before.window(next)
		for of := range resources {
			if !r.isScored(of) {
				continue
			}
			e.gather(next, window, of)
			if of == Time {
				r.trial = e.try()
			}
			visit(r, &e, earlier)
		}
	})
}
