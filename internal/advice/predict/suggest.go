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
	// Thin says that too few similar runs were measured.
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
	// Runs are the ids of the similar runs, newest first, and Most is their greatest use.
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
		e.basis = e.newestSimilar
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
		s.Verdict = More
		s.Amount = withHeadroom(e.of, s.Most)
	case len(e.basis)-s.Killed < FewestRuns:
	case s.Asked == 0:
		s.Verdict = Less
		s.Amount = withHeadroom(e.of, s.Most)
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

// outgrown reports whether the newest similar run, a task of its array, or more than one
// run, needed more than the request.
func (e *evidence) outgrown() bool {
	asked := e.next.of[e.of].asked
	tooLarge := func(r *run) bool {
		a := r.of[e.of]
		neededMore := a.used > asked || a.killed && a.used == asked
		// A run on fewer cores says nothing of the time on more.
		applies := e.of != Time || r.cores >= e.next.cores
		return asked > 0 && neededMore && applies
	}
	runs := e.newestSimilar
	first := slices.IndexFunc(runs, tooLarge)
	if first < 0 {
		return false
	}
	inNewest := first == 0 || runs[first].sharesArray(runs[0])
	return inNewest || slices.ContainsFunc(runs[first+1:], tooLarge)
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
	// maxDefaultRisk bounds the risk of a suggestion that nobody asked to be bold.
	maxDefaultRisk = 0.1
	// worthwhile is the share of a request below which a change is worth the bother.
	worthwhile = 0.9
	// cheapHeadroom is the share of the saving that is always given up for headroom.
	cheapHeadroom = 0.02
	// A run further than this below the greatest did another task.
	scatter = 0.3
)

// smaller returns the best request that is still above what the similar runs used.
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
	bound := cmp.Or(float64(accepted), min(maxDefaultRisk, 1/perJob))
	amount = asked
	best := 0.0
	tried := worthwhile * asked
	chance := 0.0
	s := e.jobFeatures()
	for level := range min(e.lastUsefulLevel(), int(step(asked/least))) {
		rounded := roundUp(e.of, shareAt[level+1]*asked)
		if e.of == Cores {
			// Use is counted in whole cores, so whatever fits 2.9 fits 2.
			rounded = max(math.Floor(shareAt[level+1]*asked), most)
		}
		if rounded >= tried {
			continue
		}
		// A smaller request is never safer.
		tried = rounded
		chance = max(chance, e.correction*(e.riskAt(&s, level+1)+caution[e.of].unforeseen))
		if chance > bound {
			break
		}
		worth := (1-chance)*(1-rounded/asked) - chance*(perJob+perShare*math.Sqrt(shareAt[level+1]))
		if accepted > 0 || worth > best {
			amount = rounded
			risk = chance
			best = worth
		}
	}
	return amount, risk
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
