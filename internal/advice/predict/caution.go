package predict

import "math"

// caution holds the constants that were tuned on the histories that the weights were
// trained on.
var caution = [resources]struct {
	// These scale the losses, or are their exponents.
	job, pace, size, site, usual, flood, work float64
	// unforeseen is added to every risk, for changes of which no history gives warning.
	unforeseen float64
	// A cluster's count of lost bets is raised by doubt standard deviations, and its
	// loss ratio is at least leastRatio.
	doubt, leastRatio float64
	// userPrior is the number of lost bets at which a user's score weighs as much as the cluster's.
	userPrior float64
}{
	Time:   {job: 0.2, pace: 0.6, size: 0.6, site: 0.6, usual: 0.8, flood: 0.006, work: 1.9, unforeseen: 0.0075, doubt: 1, leastRatio: 1, userPrior: 1},
	Memory: {job: 0.15, pace: 0.5, size: 0.4, usual: 0.5, flood: 0.005, work: 0.1, leastRatio: 0.6, userPrior: 4},
	Cores:  {job: 0.1, pace: 1, size: 0.3, usual: 1, flood: 0.045, work: 1, leastRatio: 1, userPrior: 1},
}

// losses say what a job that falls short costs, in units of its own request.
// Spoiling a job costs the same whatever its size, so a saving that is small for its
// user or its cluster is worth less risk, and less still to someone who submits so fast
// that a mistake repeats. The work that is thrown away costs more than in proportion, so
// that no vast job, and none of many days, is gambled.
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
	perJob = c.job * math.Pow(1+e.pace, c.pace) * math.Pow(e.siteSize, c.site)
	perJob /= math.Pow(hundredCoreHours, c.size) * math.Pow(againstUsual, c.usual)
	return perJob + c.flood*e.pace, c.work * math.Pow(hundredCoreHours, 0.25) * max(seconds/(2*day), 1)
}
