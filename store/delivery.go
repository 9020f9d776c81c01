package store

import (
	"context"
	"fmt"
	"time"

	"jobcoach/internal/job"
)

// Deliveries say what became of each alert's mail, under its DeliveryKey. They are kept
// apart from the log, whose entries never change.
const Deliveries Bucket[DeliveryRecord] = "deliveries"

// DeliveryRecord is a delivery with the id of its message, which is "" before there is one.
type DeliveryRecord struct {
	job.Delivery
	Mail string `json:"mail,omitempty"`
}

// DeliveryKey is the same for an alert in the log, in a digest and in a message.
func DeliveryKey(a job.Alert) string {
	return fmt.Sprintf("%d/%s/%s/%s", a.At.Unix(), a.Job.Attempt(), a.Kind, a.Action)
}

// PutDelivery records what became of the mail of some alerts.
func (b *Batch) PutDelivery(d job.Delivery, alerts ...job.Alert) {
	b.putDeliveryOf(Message{Alerts: alerts}, d)
}

func (b *Batch) putDeliveryOf(m Message, d job.Delivery) {
	for _, a := range m.Alerts {
		Deliveries.Put(b, DeliveryKey(a), DeliveryRecord{d, m.ID})
	}
}

// Delivery returns what the batch records of an alert's mail.
func (b *Batch) Delivery(a job.Alert) job.Delivery {
	return batched(b, Deliveries, DeliveryKey(a)).Delivery
}

// PutMessage writes a message that is waiting or was refused, and records that for its alerts.
func (b *Batch) PutMessage(m Message, now time.Time) {
	b.Outbox.Put(m.ID, m)
	b.putDeliveryOf(m, job.Delivery{State: m.State(), At: now, Error: m.LastError()})
}

// RemoveMessage takes a message out of the outbox, and records why, also for its alerts.
func (b *Batch) RemoveMessage(m Message, outcome job.Delivery) {
	b.Outbox.Delete(m.ID)
	b.putDeliveryOf(m, outcome)
	Mails.Put(b, m.ID, m.Record(outcome))
}

// MarkSent records that a message was handed over for its user. A warning's grace
// and the pause before the same advice both start now.
func (b *Batch) MarkSent(m Message, now time.Time) {
	const receiptKept = 2 * 24 * time.Hour
	b.RemoveMessage(m, job.Delivery{State: job.Sent, At: now})
	b.startPauses(m, "", now)
	if m.Receipt != "" {
		b.Marks.Put(m.Receipt, Mark{At: now, Expires: now.Add(receiptKept + m.Alerts[0].Grace.Duration())})
	}
}

// AdminsOnlyPrefix keeps the marks of mail that the admins got apart from the users' own.
const AdminsOnlyPrefix = "admins-only/"

// MarkSentToAdmins records that the admins got a message in its user's place.
func (b *Batch) MarkSentToAdmins(m Message, now time.Time) {
	b.RemoveMessage(m, job.Delivery{State: job.SentToAdmins, At: now})
	b.startPauses(m, AdminsOnlyPrefix, now)
}

func (b *Batch) startPauses(m Message, prefix string, now time.Time) {
	for key, pause := range m.Pauses {
		b.Marks.Put(prefix+key, Mark{At: now, Expires: now.Add(pause.Duration())})
	}
}

// ReadLog returns entries of the log, each with what became of its mail.
func ReadLog(ctx context.Context, s LogReader, q LogQuery) ([]job.Alert, error) {
	log, err := s.Log(ctx, q)
	if err != nil {
		return nil, err
	}
	var mailed []*job.Alert
	for i := range log {
		if log[i].Kind != "" && log[i].Action != job.NoAction {
			mailed = append(mailed, &log[i])
		}
	}
	// Up to this many, a read for each costs less than reading the whole bucket.
	const few = 200
	if len(mailed) <= few {
		for _, a := range mailed {
			record, err := Deliveries.Get(ctx, s, DeliveryKey(*a))
			if err != nil {
				return nil, err
			}
			a.Delivery, a.Mail = record.Delivery, record.Mail
		}
		return log, nil
	}
	all, err := Deliveries.All(ctx, s)
	if err != nil {
		return nil, err
	}
	for _, a := range mailed {
		record := all[DeliveryKey(*a)]
		a.Delivery, a.Mail = record.Delivery, record.Mail
	}
	return log, nil
}
