package predict

import (
	"cmp"
	"math"
	"slices"
)

// Candidate requests lie at levels that go down in equal ratios from the present
// request, which is level 0.
const (
	stepsPerHalving = 12
	// lowestLevel is 1/128 of the request.
	lowestLevel = 7 * stepsPerHalving
	levels      = lowestLevel + stepsPerHalving + 1
)

func step(amount float64) float64 { return stepsPerHalving * math.Log2(amount) }

// shareAt is each level's share of the request.
var shareAt = tabulate(func(level float64) float64 { return math.Exp2(-level / stepsPerHalving) })

func tabulate(f func(level float64) float64) (table [levels + 1]float64) {
	for level := range table {
		table[level] = f(float64(level))
	}
	return table
}

// levelBelow returns the first level below an amount that is so many steps down.
func levelBelow(stepsDown float64) int { return int(min(max(stepsDown+1, 0), levels)) }

// cohort is a recency-weighted histogram of past runs' use. It takes them newest first.
type cohort struct {
	// over is, for each level, the weight of the runs that needed more, and observed
	// that of the runs that could have shown such a need.
	over, observed [levels + 1]float64
	// highest is the first level that any run was over, and latest that of the newest.
	count, highest, latest int
	// weight, sum and squares describe the whole runs, in halvings.
	weight, sum, squares float64

	nextWeight float64
	lastSubmit int64
}

// The cohorts, from the narrowest.
const (
	// sameTask are similar runs whose request says that they did the same task.
	sameTask = iota
	// similarRuns are all similar runs.
	similarRuns
	// allRuns is every run, as a share of its own request.
	allRuns
	cohorts
)

// decay is the weight that a run loses to each newer one of its cohort.
var decay = [cohorts]float64{0.07, 0.03, 0.015}

// Jobs submitted together behave alike, so each adds less than a job of its own.
const (
	burstGap    = 300
	burstWeight = 0.3
	// unfinishedWeight is for a run that shows only the least that it needed.
	unfinishedWeight = 0.5
)

func (c *cohort) add(r *run, atLeast bool, decay float64, over, observed int) {
	worth := 1.0
	gap := r.submit - c.lastSubmit
	if c.count == 0 {
		c.nextWeight = 1
		c.highest = over
		c.latest = over
	} else if max(gap, -gap) < burstGap {
		worth = burstWeight
	}
	weight := c.nextWeight * worth
	c.nextWeight *= 1 - decay*worth
	if atLeast {
		observed = over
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
	c.observed[min(observed, over)] += weight
}

// accumulate carries each run's weight down to the levels below its own.
func (c *cohort) accumulate() {
	for level := 1; level <= levels; level++ {
		c.over[level] += c.over[level-1]
		c.observed[level] += c.observed[level-1]
	}
}

// evidence is all that a history says of one resource of the next job.
type evidence struct {
	of      Resource
	next    *run
	cohorts [cohorts]cohort
	// basis holds the newest runs of the closest similarity that has enough. No
	// suggestion goes below their use.
	basis, newestSimilar []*run
	// newestSameTask is nil without one.
	newestSameTask *run
	// pace counts the user's runs of the last three days, and usualSize is the mean
	// size of all.
	pace, usualSize float64
	// correction multiplies the network's risks, and siteSize is the cluster's mean
	// request. Both are 1 until the evidence is calibrated.
	correction, siteSize float64
	// risks caches the network's risk for each level; 0 is not yet known.
	risks [levels]float64
}

const (
	// FewestRuns is the number of completed similar runs below which history is too thin.
	FewestRuns = 3
	basisRuns  = 6
	day        = 24 * 3600
	paceWithin = 3 * day
)

func (e *evidence) gather(v view, of Resource) {
	next, window := v.next, v.window
	*e = evidence{of: of, next: next, correction: 1, siteSize: 1}
	// These are the bases to choose from, the best first.
	var ofSameTask, ofSimilar, ofRequest []*run
	for _, r := range window {
		e.usualSize += r.size(of, r.of[Time].used)
		if next.submit-r.submit < paceWithin {
			e.pace++
		}
		if r.of[of].used == 0 {
			continue
		}
		e.addToCohort(allRuns, r)
		if r.isSimilar(next, of) {
			e.addToCohort(similarRuns, r)
			ofSimilar = extend(ofSimilar, r, of)
			if r.isSameTask(next) {
				e.addToCohort(sameTask, r)
				ofSameTask = extend(ofSameTask, r, of)
				e.newestSameTask = cmp.Or(e.newestSameTask, r)
			}
		}
		sameRequest := r.cores == next.cores && r.of[of].asked == next.of[of].asked
		// Runs that only share the request matter only while the similar ones are too few.
		if sameRequest && len(ofSimilar) < FewestRuns && r.similarity(next) != otherWork {
			ofRequest = extend(ofRequest, r, of)
		}
	}
	e.usualSize /= float64(max(len(window), 1))
	e.basis = ofSimilar
	for _, basis := range [][]*run{ofSameTask, ofSimilar, ofRequest} {
		if len(basis) >= FewestRuns {
			e.basis = basis
			break
		}
	}
	e.newestSimilar = ofSimilar
	for i := range e.cohorts {
		e.cohorts[i].accumulate()
	}
}

// extend passes over runs that ended early for some other reason. An array's tasks share
// one request, so a full basis still takes one that needed more than all in it.
func extend(basis []*run, r *run, of Resource) []*run {
	a := &r.of[of]
	if a.atLeast && !a.killed {
		return basis
	}
	neededAsMuch := func(other *run) bool { return other.of[of].used >= a.used }
	isLargestTask := r.array != "" && !slices.ContainsFunc(basis, neededAsMuch) && slices.ContainsFunc(basis, r.sharesArray)
	if len(basis) < basisRuns || isLargestTask {
		return append(basis, r)
	}
	return basis
}

func (e *evidence) addToCohort(in int, r *run) {
	a := &r.of[e.of]
	top := &e.next.of[e.of]
	if in == allRuns {
		top = a
	}
	if top.asked == 0 {
		return
	}
	// Of jobs that began together the short ones end first. So a run says nothing of
	// times longer than has passed since its start.
	observed := 0
	since := float64(e.next.submit - r.start)
	if e.of == Time && since < top.asked {
		observed = levelBelow(top.askedStep - step(max(since, 1)))
	}
	e.cohorts[in].add(r, a.atLeast, decay[in], levelBelow(top.askedStep-a.usedStep), observed)
}

// lastUsefulLevel is where so many runs would have fallen short that no risk needs
// working out.
func (e *evidence) lastUsefulLevel() (level int) {
	const hopeless = 0.3
	for i := range e.cohorts {
		if c := &e.cohorts[i]; c.count > 0 {
			for level < lowestLevel && c.over[level+1] <= hopeless*c.observed[level+1] {
				level++
			}
			break
		}
	}
	return level
}
