package mail

import (
	"fmt"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// Resizing is what templates see of a change to waiting jobs.
type Resizing struct {
	// Jobs names them, as in "the 40 waiting tasks of array 7".
	Jobs  string
	Count int
	// Change is as in "2 cores in place of 8", and "" where nothing was changed.
	Change string
	// Runs is as in "5 finished runs".
	Runs    string
	IsArray bool
	Notes   []string
}

// addResizing replaces the facts and commands of a job that has run.
func (e *Entry) addResizing(a job.Alert, title string) {
	if !a.Kind.IsAboutWaiting() {
		return
	}
	r := a.Resizing
	e.Resizing = Resizing{Jobs: r.Subject(e.ID), Count: r.Count, Change: r.To.Against(r.From), Runs: text.Count(r.Runs, "finished run"), IsArray: r.IsArray}
	for _, note := range r.Notes {
		e.Resizing.Notes = append(e.Resizing.Notes, shown(note))
	}
	e.RequestedCores = r.From.Cores
	e.Requested, e.Suggested = text.Count(r.From.Cores, "core"), text.Count(r.To.Cores, "core")
	e.Used = fmt.Sprintf("%.1f", r.PeakCores)
	e.Facts = []fact{{"Job", title}, {"Owner", e.User}}
	id := text.ShellWord(e.ID)
	e.Commands = []fact{{"What was decided about it", "jobcoach why " + id}}
	e.Answers = nil
	switch {
	case e.AskConsent:
		e.Answers = []fact{{"To have it changed", "jobcoach resize " + id}}
	case e.Warning:
		e.Answers = []fact{{"To keep the request as it is", "jobcoach keep " + id}}
	case a.Action == job.Restore:
		e.Answers = []fact{{"To have a script's jobs always left as they are, add this line to it", "# jobcoach restart=no"}}
	case a.Action == job.Change:
		e.Answers = []fact{{"To put the old request back for what still waits", "jobcoach keep " + id}}
	}
}
