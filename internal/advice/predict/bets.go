package predict

import "slices"

// corrections are the factors under which bets are placed. A larger one moves the advice
// to requests that look safer, and those may be no safer in fact, so each has a score
// of its own.
var corrections = [...]float64{1, 2, 4, 8}

// Tally compares, for each of the corrections 1, 2, 4 and 8, the number of bets that were
// lost with the sum of their uncorrected risks.
type Tally struct {
	Expected [len(corrections)]float64 `json:"expected"`
	Lost     [len(corrections)]float64 `json:"lost"`
}

func (t *Tally) add(other *Tally) {
	for i := range corrections {
		t.Expected[i] += other.Expected[i]
		t.Lost[i] += other.Lost[i]
	}
}

// bets are the default suggestions that a run would have had at its submission, under
// each of the corrections, and their outcomes. They depend on no calibration, so each
// user's can be worked out alone, and the score goes on where it has silenced the advice.
type bets struct {
	// risks are uncorrected, and 0 where nothing was suggested.
	risks [len(corrections)]float32
	lost  [len(corrections)]bool
}

// betsOn takes the evidence of a run that has ended, and changes its correction.
func (e *evidence) betsOn(r *run) (b bets) {
	used := r.of[e.of].used
	if used == 0 {
		return b
	}
	for i, correction := range corrections {
		e.correction = correction
		s := e.suggest(0)
		if s.Verdict != Less || used > s.Asked {
			break
		}
		b.risks[i] = float32(s.Risk / correction)
		b.lost[i] = used > s.Amount
	}
	return b
}

func (h *History) placeBets(r *run) {
	var e evidence
	h.eachScored(r, &e, func(view) { r.bets[e.of] = e.betsOn(r) })
	r.hasBets = true
}

// burst sums the bets of the jobs that a user submitted in one clock hour.
type burst struct {
	hour           int64
	jobs           [len(corrections)]float32
	expected, lost [len(corrections)]float32
}

func (b *burst) add(job *bets) {
	for i, risk := range job.risks {
		if risk > 0 {
			b.jobs[i]++
			b.expected[i] += risk
		}
		if job.lost[i] {
			b.lost[i]++
		}
	}
}

// tally counts a burst as one bet, of which each job has an equal share. Its jobs win or
// lose together, so a thousand that fit prove no more than one does.
func (h *History) tally(runs []*run, of Resource) (total Tally) {
	bursts := make([]burst, 0, talliedRuns)
	for _, r := range runs {
		if !r.hasBets {
			h.placeBets(r)
		}
		if r.bets[of].risks[0] == 0 {
			continue
		}
		// Runs end in about the order of their submission, so the search is from the back.
		hour := r.submit / 3600
		at := len(bursts) - 1
		for at >= 0 && bursts[at].hour > hour {
			at--
		}
		if at < 0 || bursts[at].hour != hour {
			at++
			bursts = slices.Insert(bursts, at, burst{hour: hour})
		}
		bursts[at].add(&r.bets[of])
	}
	for at := range bursts {
		b := &bursts[at]
		for i, jobs := range b.jobs {
			if jobs > 0 {
				total.Expected[i] += float64(b.expected[i] / jobs)
				total.Lost[i] += float64(b.lost[i] / jobs)
			}
		}
	}
	return total
}
