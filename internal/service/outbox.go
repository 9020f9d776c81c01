package service

import (
	"cmp"
	"context"
	"slices"

	"jobcoach/internal/api"
	"jobcoach/store"
)

// OutboxEntryOf describes a message.
func OutboxEntryOf(m store.Message) api.OutboxEntry {
	about := m.About()
	var decision *api.Decision
	if len(m.Alerts) == 1 {
		decision = new(DecisionOf(m.Alerts[0], false))
		about = "job " + decision.Job + ": " + decision.Text
	}
	return api.OutboxEntry{
		ID: m.ID, Queued: m.Queued, Cluster: m.Origin, User: m.User, About: about, Decision: decision,
		State: m.State(), LastError: m.LastError(), Refused: m.Refused, Address: m.Address,
	}
}

// Unsent returns the mail that waits, and then what was refused for good.
func Unsent(ctx context.Context, db store.OutboxReader) ([]api.OutboxEntry, error) {
	waiting, waitingErr := db.Outbox(ctx)
	refused, refusedErr := db.Refused(ctx)
	entries := []api.OutboxEntry{}
	for _, m := range slices.Concat(waiting, refused) {
		entries = append(entries, OutboxEntryOf(m))
	}
	return entries, cmp.Or(waitingErr, refusedErr)
}

// Outbox returns the unsent mail.
func (s Session) Outbox(ctx context.Context) ([]api.OutboxEntry, error) {
	if err := cmp.Or(s.requireAdmin(), s.StoreErr); err != nil {
		return nil, err
	}
	s, err := s.resolve(ctx)
	if err != nil {
		return nil, err
	}
	entries, err := gather(ctx, s, func(s Session) ([]api.OutboxEntry, error) { return Unsent(ctx, s.Store) })
	return append([]api.OutboxEntry{}, entries...), err
}
