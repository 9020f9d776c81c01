package mail

import (
	"cmp"
	"fmt"
	"html"
	"strings"
	"time"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
	"jobcoach/store"
)

// Email is a rendered message.
type Email struct {
	Subject, Text, HTML string
}

// Renderer renders messages from templates.
type Renderer struct {
	config        Route
	builtIn, site *templates
	// Policy chooses the subjects, and the commands that a mail names.
	Policy config.Policy
	// Links, if set, makes one sign-in for a user's message, and then its links to pages.
	Links func(user string) func(page string) string
}

// NewRenderer reads the site's templates, and tries each of them.
func NewRenderer(settings config.Mail) (*Renderer, error) {
	w := &Renderer{config: Route{settings}}
	var err error
	if w.builtIn, err = readTemplates(""); err != nil || settings.Templates == "" {
		return w, err
	}
	if w.site, err = readTemplates(settings.Templates); err != nil {
		return nil, fmt.Errorf("mail.templates: %w", err)
	}
	samples := []store.Message{{Month: &report.Month{}}}
	for _, kind := range job.Kinds {
		samples = append(samples, store.Message{Alerts: []job.Alert{{Advice: job.Advice{Kind: kind}}}})
	}
	for _, sample := range samples {
		if _, err := w.write(w.site, sample, nil, time.Time{}); err != nil {
			return nil, fmt.Errorf("mail.templates: %w", err)
		}
	}
	return w, nil
}

// Write renders a message. Where a site's template fails, it returns that error
// together with the built-in wording.
func (w *Renderer) Write(m store.Message, now time.Time) (Email, error) {
	return w.writeWith(m, nil, now)
}

// HiddenLink stands where a mail has a link that signs its owner in.
const HiddenLink = "[sign-in link, shown only in the mail]"

// Preview is Write for other eyes than the owner's. It makes no sign-in.
func (w *Renderer) Preview(m store.Message, now time.Time) (Email, error) {
	return w.withoutLinks().writeWith(m, nil, now)
}

// withoutLinks never sees a secret, so no template can put one into what it writes.
func (w *Renderer) withoutLinks() *Renderer {
	hiding := *w
	if w.Links != nil {
		hiding.Links = HiddenLinks
	}
	return &hiding
}

// HiddenLinks is the Links of a renderer whose mail is only shown.
func HiddenLinks(string) func(string) string { return func(string) string { return HiddenLink } }

func (w *Renderer) writeWith(m store.Message, personal *Note, now time.Time) (Email, error) {
	if m.Notice != "" {
		notice := withCluster(text.Visible(m.Notice), m.Origin)
		return Email{"jobcoach needs a look: " + text.Clip(notice, 70), wrap(notice) + "\n\n" + noticeFooter + "\n",
			"<p>" + html.EscapeString(notice) + "</p><p>" + noticeFooter + "</p>"}, nil
	}
	if m.SignIn && w.Links != nil {
		return signInEmail(w.Links(m.User)(cmp.Or(m.Page, "/"))), nil
	} else if m.SignIn {
		return signInEmail(w.config.MonitorURL), nil
	}
	if w.site == nil {
		return w.write(w.builtIn, m, personal, now)
	}
	email, err := w.write(w.site, m, personal, now)
	if err != nil {
		email, _ = w.write(w.builtIn, m, personal, now)
		err = fmt.Errorf("mail.templates: the built-in wording was sent in place of the site's: %w", err)
	}
	return email, err
}

// Others counts the entries after the first, with those that are left out.
func (p page) Others() int { return len(p.Entries) - 1 + p.More }

const noticeFooter = "This is an automated message from jobcoach. To see more, run: jobcoach summary"

// page is what the two layouts see.
type page struct {
	Subject, User string
	Entries       []Entry
	// More counts the entries left out of a long digest.
	More int
	// Personal is a model's explanation, if there is one.
	Personal *Note
}

func (w *Renderer) write(t *templates, m store.Message, personal *Note, now time.Time) (Email, error) {
	if m.Letter != nil {
		return w.writeLetter(t, m)
	}
	if isReport(m) {
		return writeReport(t, m, personal)
	}
	alerts := Digest(m.Alerts)
	p := page{User: shown(m.User), More: max(len(alerts)-maxDigestEntries, 0), Personal: personal}
	taught := map[job.Kind]bool{}
	var linkTo func(page string) string
	if w.Links != nil && w.config.LinksPages {
		linkTo = w.Links(m.User)
	}
	for i, a := range alerts[:len(alerts)-p.More] {
		e := w.entry(a, now)
		e.nameCluster(m.Origin)
		if linkTo != nil {
			e.MonitorURL = linkTo(jobPage(a.Job.ID, m.Origin))
		}
		if err := t.fill(&e); err != nil {
			return Email{}, err
		}
		// The model's words take the place of our lessons, but not of a site's own or its rules.
		if explained := personal != nil && i < MaxExplained && t == w.builtIn && !e.Tolerated; explained || taught[a.Kind] {
			e.Lesson = nil
		}
		p.Entries = append(p.Entries, e)
		taught[a.Kind] = true
	}
	shorten(p.Entries)
	p.Subject = p.Entries[0].Subject
	if len(alerts) > 1 {
		subject, err := execute(t.digest, "subject", p)
		p.Subject = oneLine(subject)
		if err != nil {
			return Email{}, err
		}
	}
	plain, err := execute(t.text, t.text.Name(), p)
	if err != nil {
		return Email{}, err
	}
	rich, err := execute(t.html, t.html.Name(), p)
	return Email{withCluster(p.Subject, m.Origin), plain, rich}, err
}

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }
