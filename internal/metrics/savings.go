package metrics

// Savings are the core-hours that finished jobs did not hold, and would have held idle without jobcoach.
type Savings struct {
	// Advised is for the runs that asked for less after a mail, Changed for those that were
	// changed while they waited, and Restarted for the new runs after a stop.
	Advised   Saving `json:"advised,omitzero"`
	Changed   Saving `json:"changed,omitzero"`
	Restarted Saving `json:"restarted,omitzero"`
	// Stopped is what the stopped runs had held in vain, and counts against the rest.
	Stopped Saving `json:"stopped,omitzero"`
}

// Saving is that of some runs.
type Saving struct {
	Runs      int     `json:"runs"`
	CoreHours float64 `json:"core_hours"`
}

// Add counts a run, if it saved anything.
func (s *Saving) Add(coreHours float64) {
	if coreHours > 0 {
		s.Runs++
		s.CoreHours += coreHours
	}
}

func (s Saving) plus(more Saving) Saving {
	return Saving{s.Runs + more.Runs, s.CoreHours + more.CoreHours}
}

// Plus returns the sum.
func (s Savings) Plus(more Savings) Savings {
	return Savings{s.Advised.plus(more.Advised), s.Changed.plus(more.Changed), s.Restarted.plus(more.Restarted), s.Stopped.plus(more.Stopped)}
}

// Net is negative where restarts have cost more than all has saved.
func (s Savings) Net() float64 {
	return s.Advised.CoreHours + s.Changed.CoreHours + s.Restarted.CoreHours - s.Stopped.CoreHours
}

// Loss is Net, the other way round.
func (s Savings) Loss() float64 { return -s.Net() }
