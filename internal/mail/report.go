package mail

import (
	"fmt"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/job"
	"jobcoach/store"
)

func isReport(m store.Message) bool { return m.Month != nil || m.Cluster != nil }

// reportPage is what report.html sees.
type reportPage struct {
	report.Page
	// Link leads to the reader's pages, or is "".
	Footer, Link string
	Personal     *Note
}

func writeReport(t *templates, m store.Message, personal *Note) (Email, error) {
	footer := "This is an automated message from jobcoach. To see it again, run: " + job.CommandOn(m.Origin, "jobcoach report")
	var page reportPage
	if m.Cluster != nil {
		page.Page = m.Cluster.Page()
		page.Footer = fmt.Sprintf("%s --all --month %s", footer, m.Cluster.Month)
	} else {
		page.Page = m.Month.Page()
		page.Footer = fmt.Sprintf("%s --month %s. To get no more advice or reports: jobcoach mail never", footer, m.Month.Month)
	}
	page.Personal = personal
	rich, err := execute(t.report, t.report.Name(), page)
	if personal != nil {
		page.Sections = append([]report.Section{{Paragraphs: personal.Paragraphs, Notes: []string{"(" + personal.Credit + ")"}}}, page.Sections...)
	}
	return Email{page.Title, page.Text() + "\n-- \n" + wrap(page.Footer) + "\n", rich}, err
}
