package mail

import (
	"fmt"
	"html"
	"slices"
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

func (w *Renderer) writeWith(m store.Message, personal *Note, now time.Time) (Email, error) {
	if m.Notice != "" {
		notice := withCluster(text.Visible(m.Notice), m.Origin)
		return Email{"jobcoach needs a look: " + text.Clip(notice, 70), wrap(notice) + "\n\n" + noticeFooter + "\n",
			"<p>" + html.EscapeString(notice) + "</p><p>" + noticeFooter + "</p>"}, nil
	}
	if m.SignIn && w.Links != nil {
		return signInEmail(w.Links(m.User)("/")), nil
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

const maxDigestEntries = 15

func (w *Renderer) write(t *templates, m store.Message, personal *Note, now time.Time) (Email, error) {
	if isReport(m) {
		return writeReport(t, m, personal)
	}
	alerts := showEveryKind(FoldSimilar(m.Alerts))
	p := page{User: shown(m.User), More: max(len(alerts)-maxDigestEntries, 0), Personal: personal}
	taught := map[job.Kind]bool{}
	var linkTo func(page string) string
	if w.Links != nil && w.config.LinksPages {
		linkTo = w.Links(m.User)
	}
	for i, a := range alerts[:len(alerts)-p.More] {
		e := w.entry(a, now)
		e.nameCluster(m.Origin)
		// A job has one set of edits, however many of its resources the digest names.
		if slices.ContainsFunc(alerts[:i], func(earlier job.Alert) bool { return hasSameEdits(earlier, a) }) {
			e.Recommended, e.Edits = "", nil
			e.Instead, e.Overridden = "", false
		}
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

func hasSameEdits(a, b job.Alert) bool {
	return a.Recommended.HasChange() && a.Recommended == b.Recommended && a.Job.Name == b.Job.Name && slices.Equal(a.Edits, b.Edits)
}

// showEveryKind moves up the kinds that a long digest would leave out, since sending it
// starts the pause before the same advice.
func showEveryKind(alerts []job.Alert) []job.Alert {
	spare := maxDigestEntries
	counted := map[job.Kind]bool{}
	for _, a := range alerts {
		if !counted[a.Kind] {
			counted[a.Kind] = true
			spare--
		}
	}
	var listed, leftOut []job.Alert
	seen := map[job.Kind]bool{}
	for _, a := range alerts {
		switch {
		case !seen[a.Kind]:
			seen[a.Kind] = true
			listed = append(listed, a)
		case spare > 0:
			spare--
			listed = append(listed, a)
		default:
			leftOut = append(leftOut, a)
		}
	}
	return append(listed, leftOut...)
}

// FoldSimilar lets the most demanding of similar jobs stand for them all, since its
// suggestion is the one that is safe for each.
func FoldSimilar(alerts []job.Alert) []job.Alert {
	var folded []job.Alert
	for _, a := range alerts {
		i := slices.IndexFunc(folded, func(b job.Alert) bool { return isSimilar(a, b) })
		if i < 0 {
			folded = append(folded, a)
			continue
		}
		count := max(a.Like, max(folded[i].Like, 1)+1)
		if a.SuggestedCores > folded[i].SuggestedCores || a.SuggestedMem > folded[i].SuggestedMem ||
			a.SuggestedTime > folded[i].SuggestedTime || a.SuggestedNodes > folded[i].SuggestedNodes {
			folded[i] = a
		}
		folded[i].Like = count
	}
	return folded
}

func isSimilar(a, b job.Alert) bool {
	sameName := a.Job.Name != "" && a.Job.Name == b.Job.Name
	sameRequest := a.Job.Cores == b.Job.Cores && a.Job.Mem == b.Job.Mem
	sameAdvice := a.Kind == b.Kind && (a.SuggestedTime > 0) == (b.SuggestedTime > 0) && (a.Lately > 0) == (b.Lately > 0)
	return sameName && sameRequest && sameAdvice && a.Job.Waiting == b.Job.Waiting
}

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }
