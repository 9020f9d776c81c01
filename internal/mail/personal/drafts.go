package personal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/job"
	"jobcoach/internal/mail"
	"jobcoach/internal/text"
	"jobcoach/store"
)

const (
	defaultMailWait   = 30 * time.Second
	defaultDigestWait = 30 * time.Minute
	defaultOnceWait   = 10 * time.Second

	// maxConcurrent leaves a small server some room for the chat.
	maxConcurrent = 3
	// bulkGap spares the store: each round reads the whole outbox.
	bulkGap = 10 * time.Second
)

var errLate = errors.New("the model was not done in time; see llm.mail_wait, digest_wait and once_wait")

// Drafts has notes written beside the passes, each within its mail's time. They are only
// in memory: the mail itself stays in the outbox, so a crash loses at most a note.
type Drafts struct {
	author *Author
	// forAdvice and forReports say that the layouts show a note.
	forAdvice, forReports bool
	// once replaces each mail's time with waitLeft, which Finish spends.
	once     bool
	waitLeft time.Duration
	due      chan struct{}
	workers  sync.WaitGroup

	mu                  sync.Mutex
	byID                map[string]*draft
	running, unfinished int
	signalled           time.Time
}

type draft struct {
	message  store.Message
	deadline time.Time
	// timer ends it at the deadline, and cancel is set once it has been started.
	timer  *time.Timer
	cancel context.CancelFunc
	done   bool
	note   *mail.Note
	// failure is cleared once it has been reported.
	failure error
}

// NewDrafts is for a monitor on its schedule, or with once for one that calls
// Finish after each pass. It must be closed.
func NewDrafts(author *Author, once bool) *Drafts {
	return &Drafts{
		author: author, once: once, waitLeft: cmp.Or(author.Config.OnceWait, defaultOnceWait),
		forAdvice:  author.Renderer.ShowsNote(store.Message{Alerts: []job.Alert{{Advice: job.Advice{Kind: job.CPUUnder}}}}),
		forReports: author.Renderer.ShowsNote(store.Message{Month: &report.Month{}}),
		due:        make(chan struct{}, 1), byID: map[string]*draft{},
	}
}

// wants is false for what never waits: warnings, stops, answers to a request, and the admins' mail.
func (d *Drafts) wants(m store.Message) bool {
	for _, a := range m.Alerts {
		// A script's errors quote it, and a model is not sent scripts unasked.
		if a.Action != job.Mail || a.By != "" || a.Kind.FollowsRestart() || a.Kind == job.ScriptErrors {
			return false
		}
	}
	showsNote := m.Month != nil && d.forReports || len(m.Alerts) > 0 && d.forAdvice
	return m.Receipt == "" && showsNote
}

// isBulk is true of what many users get at the same time, and none is waiting for.
func isBulk(m store.Message) bool { return m.Month != nil || m.Alerts[0].At.Before(m.Queued) }

// Collect returns the messages that can go now, with their notes by id, and starts on the
// others. The error says why some go without.
func (d *Drafts) Collect(outbox []store.Message, now time.Time) (ready []store.Message, notes map[string]*mail.Note, _ error) {
	if d.author.Show != nil {
		return outbox, nil, d.show(outbox)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	var failure error
	failed := 0
	current := map[string]*draft{}
	notes = map[string]*mail.Note{}
	for _, m := range outbox {
		one := d.byID[m.ID]
		if one == nil && d.wants(m) {
			one = d.begin(m, now)
		}
		if one != nil {
			current[m.ID] = one
			notes[m.ID] = one.note
			if one.failure != nil {
				failed++
				failure = cmp.Or(failure, one.failure)
				one.failure = nil
			}
		}
		if one == nil || one.done {
			ready = append(ready, m)
		}
	}
	for id, one := range d.byID {
		if current[id] == nil {
			d.end(one, nil, nil)
		}
	}
	d.byID = current
	d.startMore()
	if failure != nil {
		failure = fmt.Errorf("the template's wording is used for %s: %w", text.Count(failed, "mail"), failure)
	}
	return ready, notes, failure
}

func (d *Drafts) show(outbox []store.Message) (err error) {
	for _, m := range outbox {
		if d.wants(m) {
			err = cmp.Or(err, d.author.preview(context.Background(), m))
		}
	}
	return err
}

// begin returns nil for a mail that is old, so that restarts cannot hold one for ever.
func (d *Drafts) begin(m store.Message, now time.Time) *draft {
	wait := cmp.Or(d.author.Config.MailWait, defaultMailWait)
	if isBulk(m) {
		wait = cmp.Or(d.author.Config.DigestWait, defaultDigestWait)
	}
	// A message bears the time at which its pass began, and a pass can take this long.
	const longPass = 5 * time.Minute
	left := min(wait, wait+longPass-now.Sub(m.Queued))
	if left <= 0 || d.waitLeft <= 0 {
		return nil
	}
	one := &draft{message: m, deadline: time.Now().Add(left)}
	d.unfinished++
	if !d.once {
		one.timer = time.AfterFunc(left, func() {
			d.mu.Lock()
			defer d.mu.Unlock()
			d.end(one, nil, errLate)
		})
	}
	return one
}

// startMore takes the earliest deadline first, so that fresh advice passes a month's reports.
func (d *Drafts) startMore() {
	for d.running < maxConcurrent {
		var next *draft
		for _, one := range d.byID {
			if !one.done && one.cancel == nil && (next == nil || one.deadline.Before(next.deadline)) {
				next = one
			}
		}
		if next == nil {
			return
		}
		ctx, cancel := context.WithCancel(context.Background())
		next.cancel = cancel
		d.running++
		d.workers.Go(func() {
			written, err := d.author.write(ctx, next.message)
			d.mu.Lock()
			defer d.mu.Unlock()
			d.running--
			d.end(next, written, err)
			d.startMore()
		})
	}
}

func (d *Drafts) end(one *draft, written *mail.Note, failure error) {
	if one.done {
		return
	}
	one.done = true
	one.note = written
	one.failure = failure
	d.unfinished--
	if one.timer != nil {
		one.timer.Stop()
	}
	if one.cancel != nil {
		one.cancel()
	}
	if d.unfinished == 0 || !isBulk(one.message) || time.Since(d.signalled) > bulkGap {
		d.signalled = time.Now()
		d.Signal()
	}
}

// Signal makes Due ready, unless it already is.
func (d *Drafts) Signal() {
	select {
	case d.due <- struct{}{}:
	default:
	}
}

// Due signals that mail which was held for the model can go.
func (d *Drafts) Due() <-chan struct{} { return d.due }

// Finish waits for the model, and reports whether mail was held for it. All calls together
// wait at most llm.once_wait, and no mail is held after that.
func (d *Drafts) Finish(ctx context.Context) bool {
	began := time.Now()
	ctx, cancel := context.WithTimeout(ctx, d.waitLeft)
	defer cancel()
	held, unfinished := d.count()
	for ; unfinished > 0 && ctx.Err() == nil; _, unfinished = d.count() {
		select {
		case <-d.due:
		case <-ctx.Done():
		}
	}
	d.waitLeft -= time.Since(began)
	d.Close()
	return held > 0
}

func (d *Drafts) count() (held, unfinished int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.byID), d.unfinished
}

// Close gives up the notes that are unwritten, and waits until nothing more is being read or sent.
func (d *Drafts) Close() {
	if d == nil {
		return
	}
	d.mu.Lock()
	for _, one := range d.byID {
		d.end(one, nil, errLate)
	}
	d.mu.Unlock()
	d.workers.Wait()
}
