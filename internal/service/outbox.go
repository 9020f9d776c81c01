package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"jobcoach/internal/job"
	"jobcoach/store"
)

// OutboxEntry is a message that has not been delivered.
type OutboxEntry struct {
	ID     string    `json:"id"`
	Queued time.Time `json:"queued"`
	// User is "" for the admins.
	User      string            `json:"user,omitempty"`
	About     string            `json:"about"`
	State     job.DeliveryState `json:"state"`
	LastError string            `json:"last_error,omitempty"`
	// Refused repeats the last error of a message that was refused for good, at Address.
	Refused string `json:"refused,omitempty"`
	Address string `json:"address,omitempty"`
}

// OutboxEntryOf describes a message.
func OutboxEntryOf(m store.Message) OutboxEntry {
	about := m.Notice
	switch {
	case m.Month != nil || m.Cluster != nil:
		about = "a monthly report"
	case m.SignIn:
		about = "a link to sign in"
	case len(m.Alerts) > 1:
		about = fmt.Sprintf("a digest of %d alerts", len(m.Alerts))
	case len(m.Alerts) == 1:
		about = "job " + m.Alerts[0].Job.ID + ": " + describe(m.Alerts[0], false)
	}
	return OutboxEntry{
		ID: m.ID, Queued: m.Queued, User: m.User, About: about,
		State: m.State(), LastError: m.LastError(), Refused: m.Refused, Address: m.Address,
	}
}

// Unsent returns the mail that waits, and then what was refused for good.
func Unsent(ctx context.Context, kept store.OutboxReader) ([]OutboxEntry, error) {
	waiting, waitingErr := kept.Outbox(ctx)
	refused, refusedErr := kept.Refused(ctx)
	letters := []OutboxEntry{}
	for _, m := range slices.Concat(waiting, refused) {
		letters = append(letters, OutboxEntryOf(m))
	}
	return letters, cmp.Or(waitingErr, refusedErr)
}

// Outbox returns the unsent mail.
func (a Admin) Outbox(ctx context.Context) ([]OutboxEntry, error) { return Unsent(ctx, a.Store) }
