package predict

import (
	"cmp"
	"math"
	"slices"
)

// Requests are weighed on a ladder that goes down from the one in hand, which is
// rung 0.
const (
	stepsPerHalving = 12
	// deepest is 1/128 of the request.
	deepest = 7 * stepsPerHalving
	rungs   = deepest + stepsPerHalving + 1
)

func step(amount float64) float64 { return stepsPerHalving * math.Log2(amount) }

func share(rung int) float64 { return math.Exp2(-float64(rung) / stepsPerHalving) }

// rungBelow returns the first rung below an amount that is so many steps down.
func rungBelow(stepsDown float64) int { return int(min(max(stepsDown+1, 0), rungs)) }

// circle is the weighted word of some past runs, which it takes newest first.
type circle struct {
	// over is, for each rung, the weight of the runs that needed more, and shown
	// that of the runs that could have shown such a need.
	over, shown [rungs + 1]float64
	// highest is the first rung that any run was over, and latest that of the newest.
	count, highest, latest int
	// weight, sum and squares describe the whole runs, in halvings.
	weight, sum, squares float64

	faded      float64
	lastSubmit int64
}

// The circles, from the narrowest.
const (
	// twins are like runs whose request says that they did the same task.
	twins = iota
	// kin are all like runs.
	kin
	// habit is every run, as a share of its own request.
	habit
	circles
)

// fading is the weight that a run loses to each newer one of its circle.
var fading = [circles]float64{0.07, 0.03, 0.015}

// Jobs submitted together behave alike, so each adds less than a job of its own.
const (
	burstGap    = 300
	burstWeight = 0.3
	// unfinishedWeight is for a run that shows only the least that it needed.
	unfinishedWeight = 0.5
)

func (c *circle) add(r *run, atLeast bool, fading float64, over, shown int) {
	worth := 1.0
	gap := r.submit - c.lastSubmit
	if c.count == 0 {
		c.faded = 1
		c.highest = over
		c.latest = over
	} else if max(gap, -gap) < burstGap {
		worth = burstWeight
	}
	weight := c.faded * worth
	c.faded *= 1 - fading*worth
	if atLeast {
		shown = over
		weight *= unfinishedWeight
	} else {
		halvings := float64(over) / stepsPerHalving
		c.weight += weight
		c.sum += weight * halvings
		c.squares += weight * halvings * halvings
	}
	c.count++
	c.lastSubmit = r.submit
	c.highest = min(c.highest, over)
	c.over[over] += weight
	c.shown[min(shown, over)] += weight
}

// accumulate carries each run's weight down to the rungs below its own.
func (c *circle) accumulate() {
	for rung := 1; rung <= rungs; rung++ {
		c.over[rung] += c.over[rung-1]
		c.shown[rung] += c.shown[rung-1]
	}
}

// evidence is all that a history says of one resource of the next job.
type evidence struct {
	of      Resource
	next    *run
	circles [circles]circle
	// basis holds the newest runs of the closest likeness that has enough. No
	// suggestion goes below their use.
	basis, newestKin []*run
	// newestTwin is nil without one.
	newestTwin *run
	// pace counts the user's runs of the last three days, and usualSize is the mean
	// size of all.
	pace, usualSize float64
	surprise        float64
}

const (
	// FewestRuns is the number of whole like runs below which history is too thin.
	FewestRuns = 3
	basisRuns  = 6
	day        = 24 * 3600
	paceWithin = 3 * day
)

func (e *evidence) gather(next *run, window []*run, of Resource) {
	*e = evidence{of: of, next: next, surprise: 1}
	if of == Time {
		e.surprise = surprise(window)
	}
	// These are the bases to choose from, the best first.
	var ofTwins, ofKin, ofRequest []*run
	for _, r := range window {
		e.usualSize += r.size(of, r.of[Time].used) / float64(len(window))
		if next.submit-r.submit < paceWithin {
			e.pace++
		}
		if r.of[of].used == 0 {
			continue
		}
		e.weigh(habit, r)
		if r.isLike(next, of) {
			e.weigh(kin, r)
			ofKin = extend(ofKin, r, of)
			if r.isTwin(next) {
				e.weigh(twins, r)
				ofTwins = extend(ofTwins, r, of)
				e.newestTwin = cmp.Or(e.newestTwin, r)
			}
		}
		if r.cores == next.cores && r.of[of].asked == next.of[of].asked && r.likeness(next) != otherWork {
			ofRequest = extend(ofRequest, r, of)
		}
	}
	e.basis = ofKin
	for _, basis := range [][]*run{ofTwins, ofKin, ofRequest} {
		if len(basis) >= FewestRuns {
			e.basis = basis
			break
		}
	}
	e.newestKin = ofKin
	for i := range e.circles {
		e.circles[i].accumulate()
	}
}

// extend passes over runs that ended early for some other reason. An array's tasks share
// one request, so a full basis still takes one that needed more than all in it.
func extend(basis []*run, r *run, of Resource) []*run {
	a := r.of[of]
	if a.atLeast && !a.killed {
		return basis
	}
	neededAsMuch := func(other *run) bool { return other.of[of].used >= a.used }
	if len(basis) < basisRuns || r.array != "" && !slices.ContainsFunc(basis, neededAsMuch) && slices.ContainsFunc(basis, r.sharesArray) {
		return append(basis, r)
	}
	return basis
}

func (e *evidence) weigh(in int, r *run) {
	a, request := r.of[e.of], e.next.of[e.of]
	top := request
	if in == habit {
		top = a
	}
	if top.asked == 0 {
		return
	}
	// Of jobs that began together the short ones end first. So a run says nothing of
	// times longer than has passed since its start.
	shown := 0
	if since := float64(e.next.submit - r.start); e.of == Time && since < top.asked {
		shown = rungBelow(top.askedStep - step(max(since, 1)))
	}
	e.circles[in].add(r, a.atLeast, fading[in], rungBelow(top.askedStep-a.usedStep), shown)
}

// lowestRung is where so many runs would have fallen short that no risk needs
// working out.
func (e *evidence) lowestRung() (rung int) {
	const hopeless = 0.3
	for i := range e.circles {
		if c := &e.circles[i]; c.count > 0 {
			for rung < deepest && c.over[rung+1] <= hopeless*c.shown[rung+1] {
				rung++
			}
			break
		}
	}
	return rung
}
