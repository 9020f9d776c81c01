package report

import "jobcoach/internal/job"

// AddWhole adds all of a job's run so far, for the totals of a list.
func (u *Usage) AddWhole(j *job.Job, cost job.Maybe[float64]) {
	u.Jobs++
	u.addHours(j, 1)
	u.addCost(cost, false)
	if j.State == job.Timeout || j.State == job.OutOfMemory {
		u.Killed++
	}
}

// JobCharge says what one job was charged. It is "" where there is no price, and a billing unit is just a core.
func JobCharge(j *job.Job, cost job.Maybe[float64], currency string) string {
	if !cost.Known && j.Billing == j.Cores {
		return ""
	}
	var u Usage
	u.AddWhole(j, cost)
	return u.ChargeSentence(currency)
}

// Count is text.Count with commas in the number.
func Count(n int, noun string) string { return count(n, noun) }
