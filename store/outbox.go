package store

import (
	"time"

	"jobcoach/internal/advise/report"
	"jobcoach/internal/job"
)

// Message is a mail to send. It is worded at delivery, so that a deadline in
// it counts from then.
type Message struct {
	ID     string      `json:"id"`
	Queued time.Time   `json:"queued"`
	User   string      `json:"user"`
	Alerts []job.Alert `json:"alerts"`
	// Notice is for the admins, in place of User and Alerts.
	Notice string `json:"notice,omitempty"`
	// Month is a user's monthly report, and Cluster the one for the admins.
	Month   *report.Month   `json:"month,omitempty"`
	Cluster *report.Cluster `json:"cluster,omitempty"`
	// SignIn asks for a link to the pages, and nothing else.
	SignIn bool `json:"sign_in,omitempty"`
	// Receipt names a mark that delivery sets.
	Receipt string `json:"receipt,omitempty"`
	// Refused is the server's reason for rejecting the mail for good. Such a
	// message is kept, but is no longer part of the outbox.
	Refused string `json:"refused,omitempty"`
}
