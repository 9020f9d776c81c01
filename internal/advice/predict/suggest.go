package predict

import (
	"cmp"
	"math"
	"slices"

	"jobcoach/internal/advice/measure"
	"jobcoach/internal/job"
)

// Risk is the chance of falling short that someone will accept for each part of a
// request. Zero is the default, which weighs each risk against its gain.
type Risk float64

// Verdict says what to do about one part of a request.
type Verdict string

// The verdicts.
const (
	Less Verdict = "less"
	More Verdict = "more"
	// Keep says that nothing smaller is worth its risk.
	Keep Verdict = "keep"
	// Thin says that too few like runs were measured.
	Thin Verdict = "thin_history"
)

// Suggestion is for one resource, in seconds, bytes or cores.
type Suggestion struct {
	Verdict Verdict `json:"verdict"`
	Asked   float64 `json:"requested,omitempty"`
	// Amount is set with Less and More.
	Amount float64 `json:"suggested,omitempty"`
	// Risk is the chance that a job which would fit its request does not fit Amount.
	Risk float64 `json:"risk,omitempty"`
	// Runs are the ids of the like runs, newest first, and Most is their greatest use.
	Runs []string `json:"runs,omitempty"`
	Most float64  `json:"most_used,omitempty"`
	// Match says how they are alike: by "script", "name" or "request".
	Match string `json:"match,omitempty"`
	// Bolder goes with Keep, where more risk would buy a smaller request.
	Bolder *Suggestion `json:"bolder,omitempty"`
	// Killed counts those that this limit ended, which makes Most a lower bound.
	Killed int `json:"killed,omitempty"`
}

// suggest leaves Runs to its caller, and in basis the runs to name.
func (e *evidence) suggest(accepted Risk) Suggestion {
	outgrown := e.outgrown()
	if outgrown {
		e.basis = e.newestKin
	}
	s := Suggestion{Verdict: Thin, Asked: e.next.of[e.of].asked}
	for _, r := range e.basis {
		s.Most = max(s.Most, r.of[e.of].used)
		if r.of[e.of].killed {
			s.Killed++
		}
	}
	switch {
	case outgrown:
		s.Verdict, s.Amount = More, withHeadroom(e.of, s.Most)
	case len(e.basis)-s.Killed < FewestRuns:
	case s.Asked == 0:
		s.Verdict, s.Amount = Less, withHeadroom(e.of, s.Most)
	default:
		s.Verdict = Keep
		if amount, risk := e.smaller(s.Most, accepted); amount < s.Asked {
			s.Verdict = Less
			s.Amount = amount
			s.Risk = risk
		}
	}
	return s
}

// outgrown reports whether the newest like run, a task of its array, or more than one
// run, needed more than the request.
func (e *evidence) outgrown() bool {
	asked := e.next.of[e.of].asked
	tooLarge := func(r *run) bool {
		a := r.of[e.of]
		// A run on fewer cores says nothing of the time on more.
		return asked > 0 && (a.used > asked || a.killed && a.used == asked) && (e.of != Time || r.cores >= e.next.cores)
	}
	first := slices.IndexFunc(e.newestKin, tooLarge)
	return first == 0 || first > 0 && (e.newestKin[first].sharesArray(e.newestKin[0]) || slices.ContainsFunc(e.newestKin[first+1:], tooLarge))
}

func withHeadroom(of Resource, used float64) float64 {
	switch of {
	case Time:
		return float64(measure.Time(job.Seconds(used)))
	case Memory:
		return float64(measure.Memory(job.Bytes(used)))
	}
	return used
}

const (
	// mostByDefault bounds the risk of a suggestion that nobody asked to be bold.
	mostByDefault = 0.1
	// worthwhile is the share of a request below which a change is worth the bother.
	worthwhile = 0.9
	// cheapHeadroom is the share of the saving that is always given up for headroom.
	cheapHeadroom = 0.02
	// A run further than this below the greatest did another task.
	scatter = 0.3
)

// smaller returns the best request that is still above what the like runs used.
func (e *evidence) smaller(most float64, accepted Risk) (amount, risk float64) {
	asked := e.next.of[e.of].asked
	// Runs that vary need more room than runs that repeat exactly.
	lower := most
	for _, r := range e.basis {
		if used := r.of[e.of].used; used > (1-scatter)*most {
			lower = min(lower, used)
		}
	}
	least := min(withHeadroom(e.of, most), most+max(cheapHeadroom*(asked-most), (most-lower)/4))
	if e.of == Cores {
		least = most
	}
	perJob, perShare := e.losses()
	bound := cmp.Or(float64(accepted), min(mostByDefault, 1/perJob))
	amount = asked
	best := 0.0
	tried := worthwhile * asked
	chance := 0.0
	s := e.jobSigns()
	for rung := range min(e.lowestRung(), int(step(asked/least))) {
		rounded := roundUp(e.of, share(rung+1)*asked)
		if e.of == Cores {
			// Use is counted in whole cores, so whatever fits 2.9 fits 2.
			rounded = max(math.Floor(share(rung+1)*asked), most)
		}
		if rounded >= tried {
			continue
		}
		// A smaller request is never safer.
		tried = rounded
		chance = max(chance, e.surprise*e.riskAt(&s, rung+1))
		if chance > bound {
			break
		}
		if worth := (1-chance)*(1-rounded/asked) - chance*(perJob+perShare*math.Sqrt(share(rung+1))); accepted > 0 || worth > best {
			amount = rounded
			risk = chance
			best = worth
		}
	}
	return amount, risk
}

// caution holds the constants of losses, which were tuned on the histories that the
// weights were trained on.
var caution = [resources]struct{ job, pace, size, usual, flood, work float64 }{
	Time:   {job: 0.1, pace: 1.1, size: 0.3, usual: 1.5, flood: 0.02, work: 2},
	Memory: {job: 0.15, pace: 0.5, size: 0.4, usual: 0.5, flood: 0.005, work: 0.1},
	Cores:  {job: 0.1, pace: 1, size: 0.3, usual: 1, flood: 0.045, work: 1},
}

// losses say what a job that falls short costs, in units of its own request.
// Spoiling a job costs the same whatever its size, so a small saving is worth less
// risk, and less still to someone who submits so fast that a mistake repeats. The
// work that is thrown away costs more than in proportion, so that no vast job, and
// none of many days, is gambled.
func (e *evidence) losses() (perJob, perShare float64) {
	seconds := e.next.of[Time].asked
	if e.of != Time {
		seconds = 0
		for _, r := range e.basis {
			seconds += r.of[Time].used / float64(len(e.basis))
		}
	}
	c := caution[e.of]
	hundredCoreHours := float64(max(e.next.cores, 1)) * seconds / (100 * 3600)
	againstUsual := e.next.size(e.of, seconds) / e.usualSize
	perJob = c.job * math.Pow(1+e.pace, c.pace) / math.Pow(hundredCoreHours, c.size) / math.Pow(againstUsual, c.usual)
	return perJob + c.flood*e.pace, c.work * math.Pow(hundredCoreHours, 0.25) * max(seconds/(2*day), 1)
}

// roundUp gives an amount that a person would write.
func roundUp(of Resource, amount float64) float64 {
	const minute, hour, mib, gib = 60, 3600, float64(job.MiB), float64(job.GiB)
	unit := 1.0
	switch {
	case of == Time && amount > 8*hour:
		unit = hour
	case of == Time && amount > hour:
		unit = 15 * minute
	case of == Time:
		unit = 5 * minute
	case of == Memory && amount > 16*gib:
		unit = gib
	case of == Memory && amount > 2*gib:
		unit = 100 * mib
	case of == Memory:
		unit = 10 * mib
	}
	return math.Ceil(amount/unit) * unit
}
