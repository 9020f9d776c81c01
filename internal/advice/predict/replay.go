package predict

import (
	"cmp"
	"maps"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"jobcoach/internal/job"
)

// Replay is a cluster's history, to be replayed in time order. Its zero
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

// histories returns one for each user, always in the same order.
func (p *Replay) histories() (users []*History) {
	for _, user := range slices.Sorted(maps.Keys(p.byUser)) {
		users = append(users, newHistory(p.byUser[user]))
	}
	return users
}

// replayed is one user's part in a replay.
type replayed struct {
	*History
	// waiting holds the runs that are still to be predicted, in the order of their submission.
	waiting []*run
	// share is the user's share of the cluster's calibration, from the runs in tallied.
	share   Calibration
	tallied span
}

// each visits every scored resource of every run, with the calibrated evidence that there
// was at its submission. It goes day by day, since the cluster's calibration is renewed
// daily. Different users are visited at once, each in the order of their submissions.
func each(histories []*History, visit func(user int, r *run, e *evidence)) {
	users := make([]replayed, len(histories))
	dates := map[int64]bool{}
	for i, h := range histories {
		bySubmit := func(a, b *run) int { return cmp.Compare(a.submit, b.submit) }
		users[i] = replayed{History: h, waiting: slices.SortedStableFunc(slices.Values(h.runs), bySubmit)}
		for _, r := range h.runs {
			dates[r.submit/day] = true
		}
	}
	for _, date := range slices.Sorted(maps.Keys(dates)) {
		var cluster Calibration
		for i := range users {
			cluster.add(users[i].shareOn(date))
		}
		var workers errgroup.Group
		workers.SetLimit(runtime.GOMAXPROCS(0))
		for i := range users {
			if runs := users[i].takeSubmittedOn(date); len(runs) > 0 {
				workers.Go(func() error {
					users[i].predict(runs, &cluster, func(r *run, e *evidence) { visit(i, r, e) })
					return nil
				})
			}
		}
		_ = workers.Wait()
	}
}

func (u *replayed) shareOn(date int64) Calibration {
	if s := u.spanOn(date); s != u.tallied {
		u.tallied = s
		u.share = u.calibration(s)
	}
	return u.share
}

func (u *replayed) takeSubmittedOn(date int64) []*run {
	count := 0
	for count < len(u.waiting) && u.waiting[count].submit/day == date {
		count++
	}
	runs := u.waiting[:count]
	u.waiting = u.waiting[count:]
	return runs
}

// predict also places the runs' bets, while it has their evidence at hand.
func (u *replayed) predict(runs []*run, cluster *Calibration, visit func(r *run, e *evidence)) {
	var e evidence
	for _, r := range runs {
		u.eachScored(r, &e, func(v view) {
			r.bets[e.of] = e.betsOn(r)
			u.calibrate(&e, v, cluster)
			visit(r, &e)
		})
		r.hasBets = true
	}
}

// eachScored visits every scored resource of a run, with the evidence that there was at
// its submission. It overwrites e for each.
func (h *History) eachScored(r *run, e *evidence, visit func(v view)) {
	if !r.completed {
		return
	}
	v := h.viewAtSubmission(r)
	for of := range resources {
		if r.isScored(of) {
			e.gather(v, of)
			visit(v)
		}
	}
}
