package store

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/job"
)

// What has left the outbox is kept for as long as the log, by the message's id.
// The texts are apart, so that a list of mails need not read them.
const (
	Mails     Bucket[Mail]   = "mails"
	MailTexts Bucket[string] = "mail-texts"
)

// The most bytes that are kept of a mail's plain text, and of its subject.
const (
	MaxMailText = 32 << 10
	maxSubject  = 1 << 10
)

// Mail is the record of one message.
type Mail struct {
	ID string `json:"id"`
	// User is whom it is for, or "" for the admins. CopyOf is set on a copy, and is who got the original.
	User   string `json:"user,omitempty"`
	CopyOf string `json:"copy_of,omitempty"`
	// By is the admin who sent it, or "".
	By string `json:"by,omitempty"`
	// About stands in for the Subject of a mail that was never worded.
	About    string       `json:"about"`
	Subject  string       `json:"subject,omitempty"`
	To       []string     `json:"to,omitempty"`
	Queued   time.Time    `json:"queued"`
	Delivery job.Delivery `json:"delivery"`
	// Jobs are the first maxMailJobs runs that it tells of.
	Jobs []MailJob `json:"jobs,omitempty"`
}

const maxMailJobs = 12

// MailJob names a run. Its cluster is set where there are several.
type MailJob struct {
	ID      string    `json:"id"`
	Cluster string    `json:"cluster,omitempty"`
	Start   time.Time `json:"start,omitzero"`
}

// Record returns what is kept of a message, without its words.
func (m Message) Record(outcome job.Delivery) Mail {
	record := Mail{ID: m.ID, User: m.User, About: m.About(), Queued: m.Queued, Delivery: outcome}
	for _, a := range m.Alerts {
		isListed := slices.ContainsFunc(record.Jobs, func(j MailJob) bool { return j.ID == a.Job.ID })
		if !isListed && len(record.Jobs) < maxMailJobs {
			record.Jobs = append(record.Jobs, MailJob{a.Job.ID, m.Origin, a.Job.Start})
		}
	}
	if m.Letter != nil {
		record.By = m.Letter.By
	}
	if m.IsCopy() {
		record.CopyOf = m.Letter.Owner
	}
	return record
}

// About says what sort of message it is.
func (m Message) About() string {
	switch {
	case m.Month != nil || m.Cluster != nil:
		return "a monthly report"
	case m.SignIn:
		return "a link to sign in"
	case m.IsCopy():
		return "a copy of " + m.Letter.By + "'s advice to " + m.Letter.Owner
	case m.Letter != nil:
		return "advice from " + m.Letter.By
	case len(m.Alerts) > 1:
		return fmt.Sprintf("a digest of %d alerts", len(m.Alerts))
	case m.IsWarning():
		return "a warning about job " + m.Alerts[0].Job.ID
	case len(m.Alerts) == 1:
		return "a mail about job " + m.Alerts[0].Job.ID
	}
	return m.Notice
}

// PutMailText adds the words of a message to the record that the batch has of it, once that
// is marked as sent. They must hold no link that signs in.
func (b *Batch) PutMailText(m Message, to []string, subject, plain string) {
	record := batched(b, Mails, m.ID)
	record.To = to
	record.Subject = cutTo(subject, maxSubject)
	Mails.Put(b, m.ID, record)
	MailTexts.Put(b, m.ID, cutTo(plain, MaxMailText))
}

func cutTo(s string, bytes int) string {
	const mark = " [cut]"
	if len(s) <= bytes {
		return s
	}
	return strings.ToValidUTF8(s[:bytes-len(mark)], "") + mark
}

// batched returns what a batch writes under a key, or the zero value.
func batched[T any](b *Batch, bucket Bucket[T], key string) (record T) {
	changes := b.Buckets[string(bucket)]
	if changes != nil && changes.Records[key] != nil {
		record, _ = (*changes.Records[key]).(T)
	}
	return record
}
