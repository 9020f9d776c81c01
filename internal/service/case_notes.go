package service

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"jobcoach/store"
)

// The limits of what an admin writes.
const (
	MaxWrittenLength = 2000
	MaxExemptDays    = 366
	maxNotes         = 500
)

// written checks an admin's own words, and gives them Unix line ends.
func written(what, words string) (string, error) {
	words = strings.TrimSpace(strings.ReplaceAll(strings.ToValidUTF8(words, "\uFFFD"), "\r\n", "\n"))
	if length := utf8.RuneCountInString(words); length > MaxWrittenLength {
		return "", invalid("the %s has %d characters; shorten it to %d", what, length, MaxWrittenLength)
	}
	return words, nil
}

func (s Session) notesOn(ctx context.Context, user string) ([]store.Note, error) {
	all, err := store.NotesOn(user).All(ctx, s.Store)
	return slices.SortedFunc(maps.Values(all), func(a, b store.Note) int { return cmp.Or(b.At.Compare(a.At), cmp.Compare(a.ID, b.ID)) }), err
}

// putNote names a note by its day, author and words, so that a double click stores it once.
func (s Session) putNote(b *store.Batch, user string, note store.Note) {
	note.By = s.caller.User
	note.At = time.Now()
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %q %t %s", note.At.Format(time.DateOnly), note.By, note.IsEvent, note.Text))
	note.ID = fmt.Sprintf("%x", sum[:8])
	store.NotesOn(user).Put(b, note.ID, note)
}

// AddNote adds to a user's case. Only admins see it.
func (s Session) AddNote(ctx context.Context, named, words string) error {
	s, user, err := s.about(ctx, named)
	if err != nil {
		return err
	}
	if words, err = written("note", words); err != nil {
		return err
	}
	notes, err := s.notesOn(ctx, user)
	notes = slices.DeleteFunc(notes, func(n store.Note) bool { return n.IsEvent })
	switch {
	case err != nil:
		return err
	case words == "":
		return invalid("the note is empty")
	case len(notes) >= maxNotes:
		return invalid("a case holds %d notes; remove an old one first", maxNotes)
	}
	var b store.Batch
	s.putNote(&b, user, store.Note{Text: words})
	return s.Store.Apply(ctx, b)
}

// RemoveNote does nothing for one that is gone.
func (s Session) RemoveNote(ctx context.Context, named, id string) error {
	s, user, err := s.about(ctx, named)
	if err != nil {
		return err
	}
	note, err := store.NotesOn(user).Get(ctx, s.Store, id)
	if err != nil || note.ID == "" {
		return err
	}
	if note.IsEvent {
		return invalid("the record of an exemption cannot be removed")
	}
	var b store.Batch
	store.NotesOn(user).Delete(&b, id)
	return s.Store.Apply(ctx, b)
}

// Exempt has every cluster's monitor leave a user's jobs alone for so many days from now.
func (s Session) Exempt(ctx context.Context, named string, days int, why string) error {
	s, user, err := s.about(ctx, named)
	if err != nil {
		return err
	}
	if days < 1 || days > MaxExemptDays {
		return invalid("an exemption lasts from 1 to %d days; monitor.exempt in the settings has those without an end", MaxExemptDays)
	}
	if why, err = written("reason", why); err != nil {
		return err
	}
	e := store.Exemption{By: s.caller.User, Why: why, Until: time.Now().AddDate(0, 0, days).Truncate(time.Minute)}
	var b store.Batch
	store.Exemptions.Put(&b, user, e)
	s.putNote(&b, user, store.Note{IsEvent: true, Text: strings.TrimSpace("Exempted until " + e.Until.Format("2 Jan 2006 15:04") + ". " + why)})
	return s.Store.Apply(ctx, b)
}

// EndExemption ends one early.
func (s Session) EndExemption(ctx context.Context, named string) error {
	s, user, err := s.about(ctx, named)
	if err != nil {
		return err
	}
	e, err := store.Exemptions.Get(ctx, s.Store, user)
	if err != nil || !e.Until.After(time.Now()) {
		return err
	}
	var b store.Batch
	store.Exemptions.Delete(&b, user)
	s.putNote(&b, user, store.Note{IsEvent: true, Text: "Ended the exemption that was to last until " + e.Until.Local().Format("2 Jan 2006 15:04") + "."})
	return s.Store.Apply(ctx, b)
}

// Exemptions returns those in force, by user.
func (s Session) Exemptions(ctx context.Context) (map[string]store.Exemption, error) {
	if err := s.requireAdmin(); err != nil {
		return nil, err
	}
	all, err := store.Exemptions.All(ctx, s.Store)
	maps.DeleteFunc(all, func(_ string, e store.Exemption) bool { return !e.Until.After(time.Now()) })
	return all, err
}
