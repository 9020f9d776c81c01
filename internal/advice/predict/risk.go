package predict

import "math"

// features is the network's input for one candidate request, each scaled to about 1. A change to them,
// or to the evidence, needs new weights: see the train command.
type features [featuresPerCohort*cohorts + featuresOfJob]float64

const (
	featuresPerCohort = 7
	featuresOfJob     = 12
	// risingFeatures come first. The risk never falls as one of them grows, so that
	// more runs, or more room above them, can only make a request safer.
	risingFeatures = featuresPerCohort*cohorts + 5
)

// jobFeatures are those that no level changes.
func (e *evidence) jobFeatures() (s features) {
	is := func(holds bool) float64 {
		if holds {
			return 1
		}
		return 0
	}
	var turnaroundHours, length float64
	last := e.newestSameTask
	if last != nil {
		turnaroundHours = float64(max(e.next.submit-last.submit, 0)) / 3600
	}
	if e.of == Time {
		// Few of the training jobs asked for more than a week.
		length = math.Log(min(e.next.of[Time].asked, 7*day)/(4*3600)) / 2
	}
	copy(s[risingFeatures:], []float64{
		1, is(e.of == Memory), is(e.of == Cores), is(last == nil),
		math.Log1p(turnaroundHours) / 2, math.Log1p(e.pace) / 3, length,
	})
	return s
}

var roomFeature = tabulate(func(levels float64) float64 { return math.Log1p(levels) / 2 })

// setLevel fills in the rest.
func (e *evidence) setLevel(s *features, level int) {
	halvings := float64(level) / stepsPerHalving
	for i := range e.cohorts {
		c := &e.cohorts[i]
		if c.count == 0 {
			continue
		}
		shareOver := func(level int) float64 { return math.Log((c.over[level]+0.1)/(c.observed[level]+0.2)) / 2 }
		room := func(to int) float64 { return roomFeature[max(to-level, 0)] }
		deviations := 0.0
		if c.weight > 0 {
			mean := c.sum / c.weight
			deviations = (mean - halvings) / math.Sqrt((max(c.squares-mean*c.sum, 0)+0.1)/c.weight)
		}
		copy(s[featuresPerCohort*i:], []float64{
			shareOver(level), shareOver(level + stepsPerHalving/4), shareOver(level + stepsPerHalving),
			-math.Log1p(c.observed[level]) / 2, -room(c.highest), -room(c.latest), -math.Asinh(deviations) / 2,
		})
	}
	rest := s[featuresPerCohort*cohorts:]
	rest[0] = math.Log(float64(level))/2 - 1
	rest[1] = halvings / 3
	// Runs that share a script or a name say more than those that share a request.
	if e.newestSameTask != nil && e.newestSameTask.similarity(e.next) > maybeSimilar {
		const observed, room = 3, 4
		rest[2] = -1
		rest[3] = s[observed]
		rest[4] = -s[observed] * s[room]
	}
}

const units = 24

// network turns features into a risk, through one layer of rectified units. Its last
// row weighs the units, and then a constant.
type network [units + 1]features

// dot keeps three sums, which a processor can work on at once.
func dot(a, b *features) float64 {
	var first, second, third float64
	for i := 0; i < len(a); i += 3 {
		first += a[i] * b[i]
		second += a[i+1] * b[i+1]
		third += a[i+2] * b[i+2]
	}
	return first + second + third
}

// unitsFrom lists the units whose weight in the result is at least so much.
func (n *network) unitsFrom(weight float64) (list []int) {
	for u := range units {
		if n[units][u] >= weight {
			list = append(list, u)
		}
	}
	return list
}

// Training leaves about half of the units with next to no weight, and predictions skip those.
var (
	allUnits  = trained.unitsFrom(0)
	liveUnits = trained.unitsFrom(0.01)
)

// risk reads the listed units, and leaves their values in inner, for training.
func (n *network) risk(s, inner *features, list []int) float64 {
	for _, u := range list {
		// Half of the units bend the other way, as positive weights alone could not.
		sum := dot(&n[u], s)
		if u%2 == 0 {
			inner[u] = max(sum, 0)
		} else {
			inner[u] = min(sum, 0)
		}
	}
	inner[units] = 1
	return 1 / (1 + math.Exp(-dot(&n[units], inner)))
}

// riskAt returns the network's risk, uncorrected. It takes the job's features, and sets
// those of the level in them.
func (e *evidence) riskAt(s *features, level int) float64 {
	if e.risks[level] == 0 {
		var inner features
		e.setLevel(s, level)
		e.risks[level] = trained.risk(s, &inner, liveUnits)
	}
	return e.risks[level]
}
