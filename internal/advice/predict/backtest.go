package predict

import (
	"cmp"
	"slices"
)

// Score judges one way of choosing a request. All but N are fractions of 1.
type Score struct {
	N int `json:"n"`
	// Short counts the jobs that fitted their own request, and not the suggestion.
	// ShortWeighted is their share of all use.
	Short         float64 `json:"short"`
	ShortWeighted float64 `json:"short_weighted"`
	// WasteRemoved charges a short job all its waste.
	WasteRemoved float64 `json:"waste_removed"`
	Accuracy     float64 `json:"accuracy"`

	use, waste float64
}

// Result is the predictor's score for one resource.
type Result struct {
	Score
	// Suggested is the share of jobs that were told to ask for less, and StatedShort
	// the Short that their stated risks add up to.
	Suggested   float64 `json:"suggested"`
	StatedShort float64 `json:"stated_short"`
	// Overran is the share of jobs that used more than their own request.
	Overran   float64              `json:"overran"`
	Baselines [len(rules)]Baseline `json:"baselines"`
}

// Baseline is the score of a simple rule.
type Baseline struct {
	Name string `json:"name"`
	Score
}

// rules read the uses of the last jobs to end, newest first.
var rules = [...]struct {
	name    string
	suggest func(uses []float64) float64
}{
	{"request", func([]float64) float64 { return 0 }},
	{"mean 11", mean},
	{"mean 11 x1.2", func(uses []float64) float64 { return 1.2 * mean(uses) }},
	{"mean 2", func(uses []float64) float64 { return mean(uses[:min(len(uses), 2)]) }},
	{"max 10 x1.2", func(uses []float64) float64 { return 1.2 * slices.Max(uses[:min(len(uses), 10)]) }},
}

const rulesRead = 11

// shares makes the rules count memory by the core.
func (r *run) shares(of Resource) float64 {
	if of == Memory {
		return float64(r.cores)
	}
	return 1
}

func mean(values []float64) (sum float64) {
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}

// Backtest scores each resource that the history measures; the others are nil.
func (p *Replay) Backtest(accepted Risk) (results [resources]*Result) {
	users := p.histories()
	sums := make([][resources]Result, len(users))
	recent := make([]lastUses, len(users))
	each(users, func(user int, r *run, e *evidence) {
		h := users[user]
		sums[user][e.of].addSuggestion(r, e.of, e.suggest(accepted))
		sums[user][e.of].addBaselines(r, e.of, recent[user].of(e.of, h.runs[:h.endedBefore(r.submit)]))
	})
	for of := range resources {
		var total Result
		for i := range sums {
			total.include(&sums[i][of])
		}
		if total.N > 0 {
			total.finish()
			results[of] = &total
		}
	}
	return results
}

func (r *Result) addSuggestion(scored *run, of Resource, s Suggestion) {
	r.add(scored, of, s.Amount)
	if scored.scoredUse(of) > s.Asked {
		r.Overran++
	} else {
		r.StatedShort += s.Risk
	}
	if s.Verdict == Less {
		r.Suggested++
	}
}

func (r *Result) addBaselines(scored *run, of Resource, uses []float64) {
	for i, rule := range rules {
		amount := 0.0
		if len(uses) > 0 {
			amount = rule.suggest(uses) * scored.shares(of)
		}
		if of == Cores {
			amount = roundUp(Cores, amount)
		}
		r.Baselines[i].add(scored, of, amount)
	}
}

// lastUses follows one user's growing history, so that a long row of failed jobs is
// not searched again for each job.
type lastUses [resources]struct {
	read int
	uses []float64
}

func (l *lastUses) of(of Resource, earlier []*run) []float64 {
	last := &l[of]
	for _, r := range earlier[last.read:] {
		if r.isScored(of) {
			last.uses = slices.Insert(last.uses[:min(len(last.uses), rulesRead-1)], 0, r.scoredUse(of)/r.shares(of))
		}
	}
	last.read = len(earlier)
	return last.uses
}

// add takes 0 for no suggestion, and caps any at the request.
func (s *Score) add(r *run, of Resource, suggested float64) {
	asked := r.of[of].asked
	used := r.scoredUse(of)
	weight := r.weight(of)
	suggested = min(cmp.Or(suggested, asked), asked)
	s.N++
	s.use += used * weight
	s.waste += max(asked-used, 0) * weight
	s.Accuracy += min(suggested, used) / max(suggested, used)
	if used <= suggested {
		s.WasteRemoved += (asked - suggested) * weight
	} else if used <= asked {
		s.Short++
		s.ShortWeighted += used * weight
	}
}

func (s *Score) include(other Score) {
	s.N += other.N
	s.Short += other.Short
	s.ShortWeighted += other.ShortWeighted
	s.WasteRemoved += other.WasteRemoved
	s.Accuracy += other.Accuracy
	s.use += other.use
	s.waste += other.waste
}

func (r *Result) include(other *Result) {
	r.Score.include(other.Score)
	r.Suggested += other.Suggested
	r.StatedShort += other.StatedShort
	r.Overran += other.Overran
	for i := range r.Baselines {
		r.Baselines[i].include(other.Baselines[i].Score)
	}
}

func (s *Score) finish() {
	n := float64(s.N)
	s.Short /= n
	s.ShortWeighted /= s.use
	s.Accuracy /= n
	s.WasteRemoved /= cmp.Or(s.waste, 1)
}

func (r *Result) finish() {
	r.Score.finish()
	n := float64(r.N)
	r.Suggested /= n
	r.StatedShort /= n
	r.Overran /= n
	for i := range r.Baselines {
		r.Baselines[i].Name = rules[i].name
		r.Baselines[i].finish()
	}
}
