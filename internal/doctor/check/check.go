// Package check is the vocabulary of jobcoach doctor.
package check

import (
	"fmt"
	"time"
)

// Status is how a check came out.
type Status string

// A Failed check stops something that the settings ask for; a Warning only limits it.
const (
	OK      Status = "ok"
	Warning Status = "warning"
	Failed  Status = "failed"
	Skipped Status = "skipped"
)

// Finding is the result of one check.
type Finding struct {
	Check  string `json:"check"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy,omitempty"`
}

// Check names what findings are about.
type Check string

// Passes says what was found.
func (c Check) Passes(format string, args ...any) Finding {
	return Finding{string(c), OK, fmt.Sprintf(format, args...), ""}
}

// Limits passes, but says what cannot be seen and which setting would show it. It is no
// warning, since a cluster may well be meant to run so.
func (c Check) Limits(what, remedy string) Finding { return Finding{string(c), OK, what, remedy} }

// Skips says why there is nothing to check.
func (c Check) Skips(why string) Finding { return Finding{string(c), Skipped, why, ""} }

// Warns takes an error or a string.
func (c Check) Warns(problem any, remedy string) Finding {
	return Finding{string(c), Warning, fmt.Sprint(problem), remedy}
}

// Fails takes an error or a string.
func (c Check) Fails(problem any, remedy string) Finding {
	return Finding{string(c), Failed, fmt.Sprint(problem), remedy}
}

// The checks that every scheduler makes.
const (
	Scheduler  Check = "scheduler"
	Rights     Check = "rights"
	Accounting Check = "accounting"
	Scripts    Check = "scripts"
	Restarts   Check = "restarts"
)

// Needs are what the settings ask of the scheduler, and of whom.
type Needs struct {
	User   string
	IsRoot bool
	// Acts says that this user's monitor would mail or stop, and Stops that it would stop.
	Acts, Stops bool
	// PassGap is the most time between two passes of the monitor.
	PassGap time.Duration
}

// OrdinaryRights is the finding for a user who cannot watch others' jobs.
func (n Needs) OrdinaryRights() Finding {
	if n.Acts {
		return Rights.Fails(n.User+" cannot measure or restart other users' jobs", "run the monitor as root")
	}
	return Rights.Passes("those of an ordinary user, enough for your own jobs; the monitor needs root")
}
