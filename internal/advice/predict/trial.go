package predict

import (
	"math"
	"sort"
)

// trial is a bold time limit that was worked out for a run at its submission, and is
// judged once it has ended. Trials show whose jobs are less regular than they look.
type trial struct{ risk, seconds float64 }

const trialRisk = 0.1

// try finds the shortest limit within the trial's risk.
func (e *evidence) try() (t trial) {
	s := e.jobSigns()
	sort.Search(e.lowestRung(), func(above int) bool {
		risk := e.riskAt(&s, above+1)
		if risk <= trialRisk {
			t = trial{risk, e.next.of[Time].asked * share(above+1)}
		}
		return risk > trialRisk
	})
	return t
}

// surprise multiplies a user's risks, by how often their last runs have passed their
// trials. A clean record earns little, since a flood of like jobs makes one cheaply.
func surprise(window []*run) float64 {
	const leastShare, emphasis = 0.8, 1.5
	expected, missed := 1.0, 1.0
	for _, r := range window[:min(len(window), recentRuns)] {
		if took := r.of[Time]; r.trial.risk > 0 && r.completed && took.used <= took.asked {
			expected += r.trial.risk
			if took.used > r.trial.seconds {
				missed++
			}
		}
	}
	return math.Pow(max(missed/expected, leastShare), emphasis)
}
