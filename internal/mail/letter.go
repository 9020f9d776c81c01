package mail

import (
	"fmt"
	"strings"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
	"jobcoach/store"
)

// writeLetter lays an admin's advice out as a report. Only its owner's has a link that signs in.
func (w *Renderer) writeLetter(t *templates, m store.Message) (Email, error) {
	l := m.Letter
	page := reportPage{Footer: shown(l.By) + " sent this through jobcoach, which worked out the figures. To see all your workloads, run: jobcoach workloads"}
	page.Title = "Advice on your cluster jobs, from " + shown(l.By)
	page.Sections = []report.Section{letterOpening(l)}
	for i, c := range l.Changes {
		page.Sections = append(page.Sections, letterSection(i+1, c))
	}
	if m.IsCopy() {
		page.Title = "Copy: advice on the cluster jobs of " + shown(l.Owner)
		page.Footer = shown(l.By) + " sent this through jobcoach, which worked out the figures."
		preface := fmt.Sprintf("%s has sent this to %s. You get a copy as a leader of their group.", shown(l.By), shown(l.Owner))
		page.Sections = append([]report.Section{{Paragraphs: []string{preface}}}, page.Sections...)
	} else if w.Links != nil && w.config.LinksPages {
		page.Link = w.Links(m.User)("/")
	}
	rich, err := execute(t.report, t.report.Name(), page)
	plain := page.Text()
	if page.Link != "" {
		plain += "\nYour jobs, with charts:\n    " + page.Link + "\n"
	}
	return Email{page.Title, plain + "\n-- \n" + wrap(page.Footer) + "\n", rich}, err
}

func letterOpening(l *store.Letter) report.Section {
	paragraphs := []string{"Hello " + shown(l.Owner) + ","}
	for _, paragraph := range Paragraphs(l.Message) {
		paragraphs = append(paragraphs, text.Visible(paragraph))
	}
	if len(l.Changes) > 0 {
		paragraphs = append(paragraphs, "These changes would bring your requests closer to what your jobs use. The first matters most.")
	}
	if len(l.CopyTo) > 0 {
		paragraphs = append(paragraphs, "A copy of this mail goes to "+text.Visible(strings.Join(l.CopyTo, ", "))+".")
	}
	return report.Section{Paragraphs: paragraphs}
}

func letterSection(number int, c store.LetterChange) report.Section {
	facts := fmt.Sprintf("Lately it had %s, which held %s core-hours.", text.Count(c.Runs, "run"), report.Figure(c.CoreHours))
	s := report.Section{
		Heading:    fmt.Sprintf("%d. %s%s: ask for %s", number, shown(c.Name), text.OnCluster(c.Cluster), c.Recommended),
		Paragraphs: []string{facts},
	}
	for _, edit := range c.Edits {
		s.Edits = append(s.Edits, edit.Visible())
	}
	for _, note := range c.Notes {
		s.Notes = append(s.Notes, text.Visible(note))
	}
	s.Notes = append(s.Notes, "For the reasons, run: "+job.CommandOn(c.Cluster, "jobcoach job "+shown(c.LastJob)))
	return s
}
