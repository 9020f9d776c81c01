package service

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"jobcoach/internal/mail"
	"jobcoach/internal/text"
	"jobcoach/store"
)

// maxLetterChanges keeps a letter short enough to be read.
const maxLetterChanges = 5

// LetterChoices are what an admin composes a letter from.
type LetterChoices struct {
	User    string
	Changes []store.LetterChange
	// Leaders are those of the user's accounts, and of the accounts above them.
	Leaders []string
	// WantsNoAdvice is the user's choice on the pages, which an admin's letter overrides.
	WantsNoAdvice bool
}

// LetterChoices returns what a letter to a user would advise now, and who can get a copy.
func (s Session) LetterChoices(ctx context.Context, named string) (l LetterChoices, err error) {
	if s, l.User, err = s.about(ctx, named); err != nil {
		return l, err
	}
	overview, err := s.Overview(ctx, l.User)
	if err != nil {
		return l, err
	}
	changes := worthChanging(overview.Workloads)
	for _, w := range changes[:min(len(changes), maxLetterChanges)] {
		l.Changes = append(l.Changes, s.letterChange(w))
	}
	l.Leaders = slices.DeleteFunc(s.leadersOf(ctx, overview.Workloads), func(name string) bool { return name == l.User })
	frequency, err := store.Frequencies.Get(ctx, s.Store, l.User)
	l.WantsNoAdvice = frequency == "never"
	return l, err
}

func (s Session) letterChange(w Evaluated) store.LetterChange {
	c := store.LetterChange{
		Name: cmp.Or(w.Name, "job "+w.LastJob), LastJob: w.LastJob, Runs: w.Runs, CoreHours: w.CoreHours,
		Recommended: w.Recommended, Edits: w.Edits, Notes: w.Notes,
	}
	if s.several {
		c.Cluster = w.Cluster
	}
	// An engine writes the script anew for each job.
	if w.Rule != nil {
		c.Edits = nil
		c.Notes = []string{fmt.Sprintf("For the pipeline's settings, run: jobcoach workloads --emit %s", w.Kind)}
	}
	return c
}

// leadersOf goes by the settings alone while the scheduler cannot name its coordinators.
func (s Session) leadersOf(ctx context.Context, workloads []Evaluated) (names []string) {
	view, err := s.viewAccount(ctx, "")
	if err != nil {
		s.warn(err)
		return nil
	}
	for _, w := range workloads {
		cluster := w.Cluster
		if s.ofCluster(ctx, cluster).current.isOwn {
			cluster = view.tree.Own
		}
		_, isKnownThere := view.tree.Parents[cluster][w.Last.Account]
		for _, account := range view.tree.Lineage(cluster, w.Last.Account) {
			names = append(names, s.Accounts[account].Leaders...)
			if isKnownThere {
				names = append(names, view.tree.Coordinators[account]...)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// DraftLetter stores a letter for its preview, so that what is sent is what was seen. It returns the id.
func (s Session) DraftLetter(ctx context.Context, named, message string, copyTo []string) (string, error) {
	choices, err := s.LetterChoices(ctx, named)
	if err != nil {
		return "", err
	}
	if message, err = written("message", message); err != nil {
		return "", err
	}
	if message == "" && len(choices.Changes) == 0 {
		return "", invalid("no request of %s is worth changing, so the mail needs a message", choices.User)
	}
	for _, name := range copyTo {
		if !slices.Contains(choices.Leaders, name) {
			return "", invalid("%q leads no group of %s, and so gets no copy", text.Clip(name, 40), choices.User)
		}
	}
	letter := store.Letter{Owner: choices.User, By: s.caller.User, Written: time.Now(), Message: message, Changes: choices.Changes}
	letter.CopyTo = slices.Compact(slices.Sorted(slices.Values(copyTo)))
	id := letter.Written.UTC().Format("20060102T150405") + "-advice-" + rand.Text()[:10]
	var b store.Batch
	store.Drafts.Put(&b, id, letter)
	return id, s.Store.Apply(ctx, b)
}

// Draft is a letter with its wording. Email is zero once it has been sent.
type Draft struct {
	store.Letter
	ID    string
	Email mail.Email
}

// Draft returns a preview.
func (s Session) Draft(ctx context.Context, id string) (d Draft, err error) {
	if err := s.requireAdmin(); err != nil {
		return d, err
	}
	d.ID = id
	if d.Letter, err = store.Drafts.Get(ctx, s.Store, id); err != nil {
		return d, err
	}
	if !isCurrent(d.Letter) {
		return d, s.requireSent(ctx, id)
	}
	d.Email = s.preview(store.Message{User: d.Owner, Letter: &d.Letter})
	return d, nil
}

func isCurrent(draft store.Letter) bool { return time.Since(draft.Written) < store.DraftsKept }

func (s Session) requireSent(ctx context.Context, id string) error {
	m, err := s.On(everyCluster).findMail(ctx, id)
	if err == nil && m.ID == "" {
		return notFound("this preview is over a day old, or there is none; preview the mail again")
	}
	return err
}

// SendLetter puts a draft and its copies into the outbox. A second call does nothing.
func (s Session) SendLetter(ctx context.Context, id string) error {
	if err := s.requireAdmin(); err != nil {
		return err
	}
	s, err := s.resolve(ctx)
	if err != nil {
		return err
	}
	// A double click hangs up on its first request, whose outcome the second must wait for.
	ctx = context.WithoutCancel(ctx)
	s.Mailer.sending.Lock()
	defer s.Mailer.sending.Unlock()
	letter, err := store.Drafts.Take(ctx, s.Store, id)
	if err != nil {
		return err
	}
	if !isCurrent(letter) {
		return s.requireSent(ctx, id)
	}
	var b store.Batch
	now := time.Now()
	b.PutMessage(store.Message{ID: id, Queued: now, User: letter.Owner, Letter: &letter}, now)
	for i, leader := range letter.CopyTo {
		b.PutMessage(store.Message{ID: fmt.Sprintf("%s-copy%d", id, i+1), Queued: now, User: leader, Letter: &letter}, now)
	}
	defer s.Mailer.signal()
	return s.Store.Apply(ctx, b)
}
