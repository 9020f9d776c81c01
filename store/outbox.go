package store

import (
	"cmp"
	"time"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/job"
)

// Message is a mail to send. It is worded at delivery, so that a deadline in
// it counts from then.
type Message struct {
	ID     string      `json:"id"`
	Queued time.Time   `json:"queued"`
	User   string      `json:"user"`
	Alerts []job.Alert `json:"alerts"`
	// Origin is the cluster whose monitor sends it, and which the mail names. It is "" at a site with one.
	Origin string `json:"origin,omitempty"`
	// Notice is for the admins, in place of User and Alerts.
	Notice string `json:"notice,omitempty"`
	// Month is a user's monthly report, and Cluster the one for the admins.
	Month   *report.Month   `json:"month,omitempty"`
	Cluster *report.Cluster `json:"cluster,omitempty"`
	// SignIn asks for a link to the pages, and nothing else. It leads to Page, if that is set.
	SignIn bool   `json:"sign_in,omitempty"`
	Page   string `json:"page,omitempty"`
	// Letter is an admin's advice. User is its owner, or a leader who gets a copy.
	Letter *Letter `json:"letter,omitempty"`
	// Receipt names a mark that delivery sets.
	Receipt string `json:"receipt,omitempty"`
	// Pauses are the marks that delivery sets to hold back the same advice, each with its length.
	Pauses map[string]job.Seconds `json:"pauses,omitempty"`
	// Checked is when a pass last found a warning to be true. A failed attempt clears it.
	Checked time.Time `json:"checked,omitzero"`
	// Error is why the last attempt failed, for a message that will be tried again.
	Error string `json:"error,omitempty"`
	// Refused is the server's reason for rejecting the mail for good. Such a
	// message is kept, but is no longer part of the outbox.
	Refused string `json:"refused,omitempty"`
	// Address is where it was refused, or "" if its user had none.
	Address string `json:"address,omitempty"`
}

// State is queued or refused: a message that was sent is not kept.
func (m Message) State() job.DeliveryState {
	if m.Refused != "" {
		return job.Refused
	}
	return job.Queued
}

// LastError is why the message has not gone, or "" if it has not been tried.
func (m Message) LastError() string { return cmp.Or(m.Refused, m.Error) }

// IsWarning reports whether the message says what will happen to a running job.
func (m Message) IsWarning() bool { return len(m.Alerts) == 1 && m.Alerts[0].Action == job.Warn }

// IsCopy reports whether the message is a letter for someone other than its owner.
func (m Message) IsCopy() bool { return m.Letter != nil && m.Letter.Owner != m.User }

// Requeued returns the message ready for another attempt.
func (m Message) Requeued() Message {
	m.Error = m.LastError()
	m.Refused, m.Address = "", ""
	return m
}
