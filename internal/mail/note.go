package mail

import (
	"cmp"
	"strings"
	"time"

	"jobcoach/internal/job"
	"jobcoach/store"
)

// MaxExplained is how many of a digest's entries a note covers.
const MaxExplained = 4

// Note is a model's part of a mail, as layouts see it.
type Note struct {
	Paragraphs []string
	// Language is a code, such as de.
	Credit, Language string
}

// NoteSource writes notes in the background.
type NoteSource interface {
	// Collect returns the messages that can go now, with their notes by id, and starts on the
	// others. The error says why some go without.
	Collect(outbox []store.Message, now time.Time) (ready []store.Message, notes map[string]*Note, err error)
	// Signal asks for another round of delivery.
	Signal()
}

// ShowsNote is false where a site's layout would drop a note, or not say who wrote it.
func (w *Renderer) ShowsNote(sample store.Message) bool {
	n := &Note{Paragraphs: []string{"NOTE"}, Credit: "CREDIT"}
	email, err := w.write(cmp.Or(w.site, w.builtIn), sample, n, time.Time{})
	shows := func(part string) bool { return strings.Contains(part, "NOTE") && strings.Contains(part, "CREDIT") }
	return err == nil && shows(email.Text) && shows(email.HTML)
}

// Describe returns an alert's entry in the built-in wording, for a model. Its sentences are
// trusted, so they leave out what could quote the user.
func (w *Renderer) Describe(a job.Alert) Entry {
	e := w.entry(a, a.At)
	e.Name = ""
	e.Reason = ""
	e.Program = ""
	_ = w.builtIn.fill(&e) // The built-in templates are tested for every kind.
	if e.Unused == ranOut {
		e.Unused = ""
	}
	return e
}

// Scheduler names the scheduler whose commands the mails show.
func (w *Renderer) Scheduler() string { return w.config.Scheduler }
