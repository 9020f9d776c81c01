package render

import (
	"fmt"
	"strings"

	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// Answered says what has become, or will become, of each job.
func (p Printer) Answered(a api.Answered, cluster string) error {
	if p.AsJSON {
		return p.JSON(a)
	}
	outcome := "will be left as it is."
	if a.Answer == job.Consent {
		outcome = "will be restarted from the top at the monitor's next pass, if the site enforces and the job can start again with fewer cores; you will get a mail."
	}
	for _, id := range a.Jobs {
		p.sentence("Job " + id + text.OnCluster(cluster) + " " + outcome)
	}
	for _, w := range a.Waiting {
		p.waitingAnswer(a.Answer, w, cluster)
	}
	return nil
}

func (p Printer) sentence(s string) { fmt.Fprintln(p.Out, text.Wrap(text.Visible(s), 100)) }

func (p Printer) waitingAnswer(answer job.Answer, w api.WaitingAnswer, cluster string) {
	subject := w.Subject(w.Job) + text.OnCluster(cluster)
	if w.IsRelayed && w.IsArray {
		subject = "the waiting tasks of array " + w.Job + text.OnCluster(cluster)
	}
	command := func(name string) string { return job.CommandOn(cluster, "jobcoach "+name+" "+text.ShellWord(w.Job)) }
	switch {
	case answer == job.Keep && w.HasChange():
		p.sentence("Put back " + w.To.Against(w.From) + " for " + subject + ". The request will be left as it is.")
	case answer == job.Keep:
		p.sentence("The request of " + subject + " will be left as it is.")
	case w.IsRelayed:
		p.sentence("At its next pass, that cluster's monitor gives " + subject + " the recommended request. For the outcome, run: " + command("why"))
	case !w.HasChange():
		p.sentence("The request of " + subject + " stays as it is.")
	default:
		p.sentence(fmt.Sprintf("Changed %s: %s, going by %s.", subject, w.To.Against(w.From), text.Count(w.Runs, "finished run")))
	}
	for _, note := range w.Notes {
		p.sentence(note)
	}
	if answer != job.Consent || !w.HasChange() {
		return
	}
	if w.IsArray {
		p.sentence("Tasks that have started are left as they are.")
	}
	lines := []string{"", "Your script is not changed. For its new lines:  " + command("predict")}
	switch {
	case w.IsUndoable && w.To.TimeLimit != w.From.TimeLimit:
		lines = append(lines, "To put back all but the time limit:             "+command("keep"))
	case w.IsUndoable:
		lines = append(lines, "To put the old request back:                    "+command("keep"))
	}
	fmt.Fprintln(p.Out, strings.Join(lines, "\n"))
}
