package metrics

import (
	"context"

	"jobcoach/store"
)

type mailRecord struct {
	// OutboxSeen says that a sender has seen the outbox.
	OutboxSeen bool        `json:"looked"`
	Outbox     int         `json:"outbox"`
	Sent       int         `json:"sent"`
	Refused    int         `json:"refused"`
	Server     serverState `json:"server,omitempty"`
}

// Round counts one attempt at the outbox.
type Round struct {
	db      Store
	record  mailRecord
	waiting map[string]bool
}

// StartRound stores the size of the outbox, if that has changed.
func StartRound(ctx context.Context, db Store, outbox []store.Message) (*Round, error) {
	record, err := read[mailRecord](ctx, db, mailKey)
	if err != nil {
		return nil, err
	}
	r := &Round{db: db, record: record, waiting: map[string]bool{}}
	for _, m := range outbox {
		r.waiting[m.ID] = true
	}
	record.OutboxSeen = true
	record.Outbox = len(r.waiting)
	return r, r.save(ctx, record)
}

// Answered adds to a batch the count of what it takes from the outbox.
func (r *Round) Answered(b *store.Batch) {
	for id, m := range b.Outbox {
		switch {
		case m == nil:
			r.record.Sent++
			delete(r.waiting, id)
		case m.Refused != "":
			r.record.Refused++
			delete(r.waiting, id)
		default:
			r.waiting[id] = true
		}
	}
	r.record.Server = up
	r.record.Outbox = len(r.waiting)
	bucket.Put(b, mailKey, r.record)
}

// Unanswered stores that the mail server is down, unless it was we who hung up.
func (r *Round) Unanswered(ctx context.Context) error {
	record := r.record
	if ctx.Err() == nil {
		record.Server = down
	}
	return r.save(ctx, record)
}

func (r *Round) save(ctx context.Context, record mailRecord) error {
	if record == r.record {
		return nil
	}
	var b store.Batch
	r.record = record
	bucket.Put(&b, mailKey, record)
	return r.db.Apply(ctx, b)
}

// Store holds the counters.
type Store interface {
	store.Buckets
	store.Writer
}
