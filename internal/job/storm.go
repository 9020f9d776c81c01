package job

// Storm is a row of a workload's runs, up to its latest, that all failed for one cause.
type Storm struct {
	Jobs  int   `json:"jobs"`
	Cause Cause `json:"cause"`
	// Example is the id of the latest of them whose cause is known, or else of the latest.
	Example   string  `json:"example"`
	CoreHours float64 `json:"core_hours"`
	// Longest is the longest that one of them ran.
	Longest Seconds `json:"longest_seconds"`
	// Recent is the time in which the last few of them ended.
	Recent Seconds `json:"-"`
}

// IsOutlivedBy reports whether a job has run so long that it is past the storm's failure.
func (s *Storm) IsOutlivedBy(elapsed Seconds) bool {
	const slack = 60
	return elapsed > 2*s.Longest+slack
}
