package personal

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"jobcoach/internal/advice/profile"
	"jobcoach/internal/job"
	"jobcoach/internal/logging"
	"jobcoach/internal/mail"
	"jobcoach/internal/service/history"
	"jobcoach/llm"
	"jobcoach/store"
)

const (
	// expertDays is on how many days of the last year an expert has had a job end.
	expertDays = 30
	adviceDays = 90
)

// reader is what is known of a mail's user. Any of it may be missing.
type reader struct {
	language llm.Language
	expert   bool
	profile  profile.Profile
	// advised counts the earlier advice of each kind.
	advised map[job.Kind]int
	// script is that of the message's first job.
	script string
}

// readerOf goes on without whatever cannot be read, which only makes a note less personal.
func (a *Author) readerOf(ctx context.Context, m store.Message) reader {
	const maxJobs = 5000
	var past []job.Job
	if m.User != "" {
		period := store.JobQuery{User: m.User, Since: m.Queued.AddDate(-1, 0, 0), Last: maxJobs}
		err := a.Store.VisitJobs(ctx, period, func(_ string, own []job.Job) error { past = own; return nil })
		a.logFailure(ctx, "reading past jobs for a mail", m.User, err)
	}
	days := map[int64]bool{}
	for i := range past {
		days[past[i].End.Unix()/(24*60*60)] = true
	}
	r := reader{language: a.languageOf(ctx, m.User), expert: len(days) >= expertDays, advised: a.advised.before(ctx, a.Store, m)}
	if m.Month == nil {
		prior, err := a.Store.Prior(ctx)
		a.logFailure(ctx, "reading the cluster's profile for a mail", m.User, err)
		r.profile = profile.Count(a.Policy, past, m.Queued).Profile(prior)
	}
	if !a.Config.WithholdScripts {
		r.script = a.scriptOf(ctx, m, past)
	}
	return r
}

func (a *Author) logFailure(ctx context.Context, doing, user string, err error) {
	if err != nil && ctx.Err() == nil {
		a.Logger.Warn(doing, logging.User(user), logging.Error(err), logging.Rationed())
	}
}

func (a *Author) languageOf(ctx context.Context, user string) llm.Language {
	written, err := store.Languages.Get(ctx, a.Store, user)
	a.logFailure(ctx, "reading the language for a mail", user, err)
	if written == "" && a.Language != nil {
		written = a.Language(ctx, user)
	}
	chosen, _ := llm.FindLanguage(written)
	fallback, _ := llm.FindLanguage(cmp.Or(a.Config.Language, "English"))
	return cmp.Or(chosen, fallback)
}

// scriptOf does not ask the scheduler for reports, of which there are thousands.
func (a *Author) scriptOf(ctx context.Context, m store.Message, past []job.Job) string {
	if m.Month != nil {
		if len(m.Month.Changes) == 0 {
			return ""
		}
		return a.lookUpScript(ctx, nil, m.Month.Changes[0].Last)
	}
	j := mail.Digest(m.Alerts)[0].Job
	if i := slices.IndexFunc(past, func(p job.Job) bool { return p.ID == j.ID && p.Start.Equal(j.Start) }); i >= 0 {
		j.Script = past[i].Script
	}
	return a.lookUpScript(ctx, a.Scripts, j)
}

// adviceIndex follows the log, which cannot be read by user and is too long to read for each mail.
type adviceIndex struct {
	mu     sync.Mutex
	upTo   time.Time
	byUser map[string][]pastAdvice
}

type pastAdvice struct {
	kind job.Kind
	at   time.Time
	// delivery is its key among the deliveries, which change after the log was read.
	delivery string
}

// before counts the advice that was mailed earlier than any in a message.
func (t *adviceIndex) before(ctx context.Context, db store.LogReader, m store.Message) map[job.Kind]int {
	t.mu.Lock()
	defer t.mu.Unlock()
	if m.Queued.After(t.upTo) {
		t.update(ctx, db, m.Queued)
	}
	first := m.Queued
	counts := map[job.Kind]int{}
	if len(m.Alerts) > 0 {
		first = m.Alerts[0].At
	}
	for _, earlier := range t.byUser[m.User] {
		if !earlier.at.Before(first) {
			continue
		}
		delivery, err := store.Deliveries.Get(ctx, db, earlier.delivery)
		if err == nil && !delivery.MissedOwner() {
			counts[earlier.kind]++
		}
	}
	return counts
}

func (t *adviceIndex) update(ctx context.Context, db store.LogReader, now time.Time) {
	oldest := now.AddDate(0, 0, -adviceDays)
	log, err := db.Log(ctx, store.LogQuery{Since: slices.MaxFunc([]time.Time{oldest, t.upTo}, time.Time.Compare)})
	if err != nil {
		return
	}
	recent := map[string][]pastAdvice{}
	for user, all := range t.byUser {
		all = slices.DeleteFunc(all, func(one pastAdvice) bool { return one.at.Before(oldest) })
		if len(all) > 0 {
			recent[user] = all
		}
	}
	for _, a := range log {
		if a.Kind != "" && a.Action != job.NoAction && !a.At.Before(t.upTo) && a.At.Before(now) {
			recent[a.Job.User] = append(recent[a.Job.User], pastAdvice{a.Kind, a.At, store.DeliveryKey(a)})
		}
	}
	t.byUser, t.upTo = recent, now
}

func (a *Author) lookUpScript(ctx context.Context, live history.Details, j job.Job) string {
	detail, err := history.ScriptOf(ctx, a.Store, live, j)
	history.LogLookUp(ctx, a.Logger, err, logging.Job(j))
	return detail.Script
}
