package job

import "time"

// DeliveryState says how far an alert's mail has got.
type DeliveryState string

// The states of a mail. Only Sent means that it was handed over for the job's owner.
const (
	// HeldForDigest waits for the owner's next digest.
	HeldForDigest DeliveryState = "digest"
	// Queued is in the outbox, and is tried at every pass.
	Queued DeliveryState = "queued"
	Sent   DeliveryState = "sent"
	// SentToAdmins went to the admins in the owner's place.
	SentToAdmins DeliveryState = "sent_to_admins"
	// Refused is kept until it is retried or dropped.
	Refused DeliveryState = "refused"
	// Withdrawn is a warning that stopped being true before it could be sent.
	Withdrawn DeliveryState = "withdrawn"
	// Dropped was deleted by an admin.
	Dropped DeliveryState = "dropped"
)

// Delivery is what became of an alert's mail. It is zero if no mail is on record.
type Delivery struct {
	State DeliveryState `json:"state"`
	At    time.Time     `json:"at"`
	// Error is why the last attempt failed, if the mail has not been sent since.
	Error string `json:"error,omitempty"`
	// ReasonCode is why it was withdrawn, and Reason the sentence.
	ReasonCode ReasonCode `json:"reason_code,omitempty"`
	Reason     string     `json:"reason,omitempty"`
}

// MissedOwner reports whether the mail is known not to have reached the owner so far.
func (d Delivery) MissedOwner() bool { return d.State != "" && d.State != Sent }
