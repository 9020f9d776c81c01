package predict

import "math"

// signs describe a rung to the network, each scaled to about 1. A change to them,
// or to the evidence, needs new weights: see the train command.
type signs [signsPerCircle*circles + signsOfJob]float64

const (
	signsPerCircle = 7
	signsOfJob     = 12
	// risingSigns come first. The risk never falls as one of them grows, so that
	// more runs, or more room above them, can only make a request safer.
	risingSigns = signsPerCircle*circles + 5
)

// jobSigns are those that no rung changes.
func (e *evidence) jobSigns() (s signs) {
	is := func(holds bool) float64 {
		if holds {
			return 1
		}
		return 0
	}
	var quietHours, length float64
	twin := e.newestTwin
	if twin != nil {
		quietHours = float64(max(e.next.submit-twin.submit, 0)) / 3600
	}
	if e.of == Time {
		// Few of the training jobs asked for days, so a longer limit earns no more trust.
		length = math.Log(min(e.next.of[Time].asked, day)/(4*3600)) / 2
	}
	copy(s[risingSigns:], []float64{
		1, is(e.of == Memory), is(e.of == Cores), is(twin == nil),
		math.Log1p(quietHours) / 2, math.Log1p(e.pace) / 3, length,
	})
	return s
}

// setRung fills in the rest.
func (e *evidence) setRung(s *signs, rung int) {
	halvings := float64(rung) / stepsPerHalving
	for i := range e.circles {
		c := &e.circles[i]
		if c.count == 0 {
			continue
		}
		shareOver := func(rung int) float64 { return math.Log((c.over[rung]+0.1)/(c.shown[rung]+0.2)) / 2 }
		room := func(to int) float64 { return math.Log1p(float64(max(to-rung, 0))) / 2 }
		deviations := 0.0
		if c.weight > 0 {
			mean := c.sum / c.weight
			deviations = (mean - halvings) / math.Sqrt((max(c.squares-mean*c.sum, 0)+0.1)/c.weight)
		}
		copy(s[signsPerCircle*i:], []float64{
			shareOver(rung), shareOver(rung + stepsPerHalving/4), shareOver(rung + stepsPerHalving),
			-math.Log1p(c.shown[rung]) / 2, -room(c.highest), -room(c.latest), -math.Asinh(deviations) / 2,
		})
	}
	rest := s[signsPerCircle*circles:]
	rest[0], rest[1] = math.Log(float64(rung))/2-1, halvings/3
	// Runs that share a script or a name say more than those that share a request.
	if e.newestTwin != nil && e.newestTwin.likeness(e.next) > mayBeAlike {
		const shown, room = 3, 4
		rest[2], rest[3], rest[4] = -1, s[shown], -s[shown]*s[room]
	}
}

const units = 24

// network turns signs into a risk, through one layer of rectified units. Its last
// row weighs the units, and then a constant.
type network [units + 1]signs

// dot keeps three sums, which a processor can work on at once.
func dot(a, b *signs) float64 {
	var first, second, third float64
	for i := 0; i < len(a); i += 3 {
		first += a[i] * b[i]
		second += a[i+1] * b[i+1]
		third += a[i+2] * b[i+2]
	}
	return first + second + third
}

// risk leaves the units' values in inner, for training.
func (n *network) risk(s, inner *signs) float64 {
	for u := range units {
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

// riskAt takes the job's signs, and sets those of the rung in them.
func (e *evidence) riskAt(s *signs, rung int) float64 {
	var inner signs
	e.setRung(s, rung)
	return trained.risk(s, &inner)
}
