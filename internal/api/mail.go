package api

import (
	"time"

	"jobcoach/internal/job"
)

// MailChoice is how often a user wants advice, and the language of a model's explanations.
type MailChoice struct {
	Frequency string `json:"frequency,omitempty"`
	Language  string `json:"language,omitempty"`
}

// OutboxEntry is a message that has not been delivered.
type OutboxEntry struct {
	ID     string    `json:"id"`
	Queued time.Time `json:"queued"`
	// Cluster is set where there are several.
	Cluster string `json:"cluster,omitempty"`
	// User is "" for the admins.
	User      string            `json:"user,omitempty"`
	About     string            `json:"about"`
	State     job.DeliveryState `json:"state"`
	LastError string            `json:"last_error,omitempty"`
	// Refused repeats the last error of a message that was refused for good, at Address.
	Refused string `json:"refused,omitempty"`
	Address string `json:"address,omitempty"`
	// Decision is for the pages, where the message has a single alert.
	Decision *Decision `json:"-"`
}
