package monitor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
	"jobcoach/store"
)

// ErrNoMessage is an id that the outbox does not have.
var ErrNoMessage = errors.New("the outbox has no message")

// RetryMail puts refused messages back into the outbox, all of them if no id is given, and
// delivers it. It returns what the outbox then held. Warnings wait until a pass has checked their jobs.
func (m *Monitor) RetryMail(ctx context.Context, ids []string) ([]store.Message, error) {
	ctx, release, err := m.hold(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	messages, err := m.pickMail(ctx, ids)
	if err != nil {
		return nil, err
	}
	var b store.Batch
	for _, message := range messages {
		b.PutMessage(message.Requeued(), m.Now())
	}
	if err := m.Store.Apply(ctx, b); err != nil {
		return nil, err
	}
	waiting, err := m.Store.Outbox(ctx)
	if err != nil {
		return nil, err
	}
	m.send(ctx, m.Deliver)
	return waiting, nil
}

// DropMail deletes unsent messages, all the refused ones if no id is given, and returns them.
func (m *Monitor) DropMail(ctx context.Context, ids []string) ([]store.Message, error) {
	ctx, release, err := m.hold(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	messages, err := m.pickMail(ctx, ids)
	if err != nil {
		return nil, err
	}
	var b store.Batch
	for _, message := range messages {
		b.RemoveMessage(message, job.Delivery{State: job.Dropped, At: m.Now(), Error: message.LastError()})
	}
	return messages, m.Store.Apply(ctx, b)
}

// pickMail returns the unsent messages with some ids, or else the refused ones.
func (m *Monitor) pickMail(ctx context.Context, ids []string) ([]store.Message, error) {
	refused, refusedErr := m.Store.Refused(ctx)
	if len(ids) == 0 {
		return refused, refusedErr
	}
	waiting, waitingErr := m.Store.Outbox(ctx)
	if err := cmp.Or(refusedErr, waitingErr); err != nil {
		return nil, err
	}
	unsent := slices.Concat(waiting, refused)
	for _, id := range ids {
		if !slices.ContainsFunc(unsent, func(message store.Message) bool { return message.ID == id }) {
			return nil, fmt.Errorf("%w %q, so nothing was changed; jobcoach outbox lists the ids", ErrNoMessage, text.Clip(id, 60))
		}
	}
	return slices.DeleteFunc(unsent, func(message store.Message) bool { return !slices.Contains(ids, message.ID) }), nil
}
