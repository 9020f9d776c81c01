package site

import (
	"math"
	"strconv"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// Account is a Slurm account.
type Account struct {
	// Parent is the account above it, whose cap holds too.
	Parent string `yaml:"parent"`
	// RunningCoreHours caps the cores times remaining time of all its running jobs.
	RunningCoreHours float64 `yaml:"running_core_hours"`
	// DefaultQOS is set where all its users have the same.
	DefaultQOS string `yaml:"default_qos"`
	// Together limits all its running jobs.
	Together Amounts `yaml:"together"`
}

// Cap is a limit on the cores times remaining time of some running jobs.
type Cap struct {
	// Either Account or QOS is set. User narrows an account to one of its users.
	Account, User, QOS string
	Limit              CoreTime
}

// Holder names whose jobs share the cap.
func (c Cap) Holder() string {
	switch {
	case c.QOS != "":
		return "QOS " + c.QOS
	case c.User != "":
		return "user " + c.User + " in account " + c.Account
	}
	return "account " + c.Account
}

// CoreTime is cores times seconds.
type CoreTime float64

// CoreTimeOf returns what a job of that size holds as it starts.
func CoreTimeOf(cores int, length job.Seconds) CoreTime {
	return CoreTime(cores) * CoreTime(length)
}

// String writes core-hours, or core-minutes for less than one.
func (t CoreTime) String() string {
	if t > 0 && t < 3600 {
		return text.Count(int(math.Ceil(float64(t)/60)), "core-minute")
	}
	hours := math.Round(float64(t)/360) / 10
	if hours == 1 {
		return "1 core-hour"
	}
	return strconv.FormatFloat(hours, 'f', -1, 64) + " core-hours"
}

func coreHours(hours float64) CoreTime { return CoreTime(math.Round(hours * 3600)) }

// Factor returns what a running job's time is multiplied by in a cap.
func (q QOS) Factor() float64 {
	if q.UsageFactor == nil {
		return 1
	}
	return *q.UsageFactor
}

// WaitingFactor is Factor for a job that asks whether it fits.
func (q QOS) WaitingFactor() float64 {
	if q.UsageFactorSafe {
		return q.Factor()
	}
	return 1
}

// QOSCap returns the cap that a job has from its own QOS or its queue's. Such a
// cap takes the place of all those on accounts.
func (l Limits) QOSCap(qos, queue string) (Cap, bool) {
	for _, name := range l.QOSOrder(queue, qos) {
		if hours := l.QOS[name].RunningCoreHours; hours > 0 {
			return Cap{QOS: name, Limit: coreHours(hours)}, true
		}
	}
	return Cap{}, false
}

// AccountCap returns the lowest cap on an account and those above it.
func (l Limits) AccountCap(account string) (lowest Cap, found bool) {
	// The count stops a cycle of parents.
	for range len(l.Accounts) {
		a, known := l.Accounts[account]
		if !known {
			break
		}
		if limit := coreHours(a.RunningCoreHours); limit > 0 && (!found || limit < lowest.Limit) {
			lowest = Cap{Account: account, Limit: limit}
			found = true
		}
		account = a.Parent
	}
	return lowest, found
}
