package predict

import (
	"math"
	"time"

	"jobcoach/internal/job"
)

// Calibration is the score of the predictor's recent suggestions on one cluster. Weights
// that were fitted elsewhere cannot know a site, so this corrects their risks. Its zero
// value says that nothing is known.
type Calibration struct {
	Time   Tally `json:"time"`
	Memory Tally `json:"memory"`
	Cores  Tally `json:"cores"`
	// Jobs counts the completed jobs that were read, and CoreHours is what they requested.
	Jobs      int     `json:"jobs"`
	CoreHours float64 `json:"core_hours"`
}

const (
	// CalibrationDays is how far back a Calibration reads.
	CalibrationDays = 90
	// talliedRuns is how many of a user's last runs are tallied. It bounds the work, and
	// keeps one busy user from speaking for the cluster.
	talliedRuns = 100
)

// AddUser adds one user's jobs, in any order, as of the last midnight in UTC before now.
// It needs their last MaxJobs jobs, and keeps none. A user with no job that ended in
// the last CalibrationDays adds nothing, and may be skipped.
func (c *Calibration) AddUser(jobs []job.Job, now time.Time) {
	h := newHistory(runsOf(jobs))
	c.add(h.calibration(h.spanOn(now.Unix() / day)))
}

func (c *Calibration) add(other Calibration) {
	for of := range resources {
		c.tally(of).add(other.tally(of))
	}
	c.Jobs += other.Jobs
	c.CoreHours += other.CoreHours
}

func (c *Calibration) tally(of Resource) *Tally {
	return [resources]*Tally{Time: &c.Time, Memory: &c.Memory, Cores: &c.Cores}[of]
}

// span is a range of indexes into a history's runs.
type span struct{ from, to int }

// spanOn returns the runs that count for the cluster on a day since 1970.
func (h *History) spanOn(date int64) span {
	to := h.endedBefore(date * day)
	return span{max(h.endedBefore((date-CalibrationDays)*day), to-talliedRuns), to}
}

func (h *History) calibration(s span) (c Calibration) {
	runs := h.runs[s.from:s.to]
	for of := range resources {
		*c.tally(of) = h.tally(runs, of)
	}
	for _, r := range runs {
		if r.isScored(Time) {
			c.Jobs++
			c.CoreHours += r.size(Time, 0) / 3600
		}
	}
	return c
}

// calibrate corrects the evidence by the cluster's score and the user's.
func (h *History) calibrate(e *evidence, v view, cluster *Calibration) {
	own := h.tally(h.runs[max(v.ended-talliedRuns, 0):v.ended], e.of)
	e.correction = honestCorrection(own.adjust(cluster.lossRatios(e.of), caution[e.of].userPrior))
	e.siteSize = cluster.meanSize()
}

// lossRatios say, for each of the corrections, how many times more often bets were lost
// than their uncorrected risks said.
type lossRatios [len(corrections)]float64

// lossRatios moves little with a few bets, and errs high until there are many.
func (c *Calibration) lossRatios(of Resource) (ratios lossRatios) {
	const prior = 2
	t := c.tally(of)
	least := caution[of].leastRatio
	for i := range ratios {
		lost := t.Lost[i] + prior
		ratios[i] = max((lost+caution[of].doubt*math.Sqrt(lost))/(t.Expected[i]+prior), least)
		// Few bets are placed under a large correction, which is no reason to trust them more.
		least = ratios[i]
	}
	return ratios
}

// adjust moves a cluster's ratios toward those of one user's tally.
func (t *Tally) adjust(cluster lossRatios, prior float64) (ratios lossRatios) {
	// A clean record earns only so much, since the next change of task may end it.
	const leastShare = 0.6
	for i, ratio := range cluster {
		ratios[i] = ratio * max((t.Lost[i]+prior)/(ratio*t.Expected[i]+prior), leastShare)
	}
	return ratios
}

// honestCorrection returns the least correction that equals the loss ratio of the bets
// placed under it. Between the corrections that were scored, it interpolates.
func honestCorrection(ratios lossRatios) float64 {
	if ratios[0] <= corrections[0] {
		return ratios[0]
	}
	for i := 1; i < len(corrections); i++ {
		if spare := corrections[i] - ratios[i]; spare >= 0 {
			lacking := ratios[i-1] - corrections[i-1]
			return corrections[i-1] + (corrections[i]-corrections[i-1])*lacking/(lacking+spare)
		}
	}
	return ratios[len(ratios)-1]
}

// meanSize is the cluster's mean request, in hundreds of core-hours, or 1 if it is not
// known. Its bounds keep a few absurd requests from silencing all advice.
func (c *Calibration) meanSize() float64 {
	const priorJobs, least, most = 20, 0.1, 100
	mean := (c.CoreHours/100 + priorJobs) / float64(c.Jobs+priorJobs)
	return min(max(mean, least), most)
}
