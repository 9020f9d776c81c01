package job

import (
	"fmt"

	"jobcoach/internal/text"
)

// Resizing is a change to the request of jobs that have not started: made, announced or undone.
type Resizing struct {
	// Count is how many jobs, or tasks of an array, it is about.
	Count   int  `json:"count"`
	IsArray bool `json:"array,omitempty"`
	From    Size `json:"from"`
	To      Size `json:"to"`
	// Runs counts the finished runs that it rests on, and PeakCores is the most that one kept busy.
	Runs      int     `json:"runs,omitempty"`
	PeakCores float64 `json:"peak_cores,omitempty"`
	// Notes say what of the recommendation was left out, and why.
	Notes []string `json:"notes,omitempty"`
}

// HasChange is false where the request stays as it is.
func (r Resizing) HasChange() bool { return r.To.Against(r.From) != "" }

// Subject names the jobs under an id, as in "the 40 waiting tasks of array 7".
func (r Resizing) Subject(id string) string {
	switch {
	case r.IsArray && r.Count > 1:
		return fmt.Sprintf("the %d waiting tasks of array %s", r.Count, id)
	case r.IsArray:
		return "the waiting task of array " + id
	case r.Count > 1:
		return fmt.Sprintf("job %s and %s like it", id, text.Count(r.Count-1, "more waiting job"))
	}
	return "job " + id
}

// String is for the log, as in "2 cores in place of 8, for 40 waiting tasks".
func (r Resizing) String() string {
	noun := "waiting job"
	if r.IsArray {
		noun = "waiting task"
	}
	if !r.HasChange() {
		return "no change to " + text.Count(r.Count, noun)
	}
	return r.To.Against(r.From) + ", for " + text.Count(r.Count, noun)
}
