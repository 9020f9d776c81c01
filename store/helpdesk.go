package store

import (
	"net/url"
	"time"

	"jobcoach/internal/job"
)

// What admins record about users. All clusters share it.
const (
	// Exemptions are by user.
	Exemptions Bucket[Exemption] = "exemptions"
	// Drafts are letters that were previewed, under the id that their message will have.
	Drafts Bucket[Letter] = "drafts"

	notesPrefix = "notes-on-"
)

// NotesOn returns the bucket of one user's notes.
func NotesOn(user string) Bucket[Note] { return Bucket[Note](notesPrefix + url.QueryEscape(user)) }

// Exemption has the monitor leave a user's jobs alone for a time.
type Exemption struct {
	By    string    `json:"by"`
	Why   string    `json:"why,omitempty"`
	Until time.Time `json:"until"`
}

// Note is an admin's, on a user.
type Note struct {
	ID   string    `json:"id"`
	By   string    `json:"by"`
	At   time.Time `json:"at"`
	Text string    `json:"text"`
	// IsEvent marks the record of an exemption, which cannot be removed.
	IsEvent bool `json:"event,omitempty"`
}

// DraftsKept is how long a preview can be sent.
const DraftsKept = 24 * time.Hour

// Letter is advice that an admin sends to the Owner of some workloads.
type Letter struct {
	Owner   string    `json:"owner"`
	By      string    `json:"by"`
	Written time.Time `json:"written"`
	// Message is in the admin's own words.
	Message string         `json:"message,omitempty"`
	Changes []LetterChange `json:"changes,omitempty"`
	// CopyTo are the leaders who get a copy.
	CopyTo []string `json:"copy_to,omitempty"`
}

// LetterChange is the recommendation for one workload.
type LetterChange struct {
	Name string `json:"name"`
	// Cluster is set where there are several.
	Cluster     string          `json:"cluster,omitempty"`
	LastJob     string          `json:"last_job"`
	Runs        int             `json:"runs"`
	CoreHours   float64         `json:"core_hours"`
	Recommended job.Recommended `json:"recommended"`
	Edits       []job.Edit      `json:"edits,omitempty"`
	Notes       []string        `json:"notes,omitempty"`
}
