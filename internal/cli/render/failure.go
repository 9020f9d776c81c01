package render

import (
	"fmt"

	"jobcoach/internal/advice/diagnose"
	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// Diagnosis says what a log alone shows.
func (p Printer) Diagnosis(d diagnose.Diagnosis) error {
	if p.AsJSON {
		return p.JSON(d)
	}
	fmt.Fprintln(p.Out, text.Wrap(text.Visible(d.Meaning), failureWidth))
	p.failureEvidence(&d)
	p.failureFix(&d)
	return nil
}

const failureWidth = 100

func (p Printer) failureParagraph(words string) {
	if words != "" {
		fmt.Fprintf(p.Out, "\n%s\n", text.Wrap(text.Visible(words), failureWidth))
	}
}

func hasFailed(why api.Why) bool { return why.Diagnosis != nil && why.Meaning != "" }

// failure says why a job failed, if it did.
func (p Printer) failure(why api.Why) {
	if !hasFailed(why) {
		return
	}
	d := why.Diagnosis
	if !d.RepeatsState(why.State) {
		p.failureParagraph(d.Meaning)
	}
	p.failureEvidence(d)
	p.failureFix(d)
	if d.Storm != nil {
		p.failureParagraph(diagnose.StormSentence(d.Storm) + " Stop submitting it, and fix the cause first.")
	}
}

// jobFailure leaves to the job's first line and to its advice what those say.
func (p Printer) jobFailure(details api.JobDetails) {
	d := details.Diagnosis
	if d == nil {
		return
	}
	if !d.RepeatsState(details.Job.State) {
		p.failureParagraph(d.Meaning)
	}
	p.failureEvidence(d)
	if len(details.Advice) == 0 || !d.IsRequest {
		p.failureFix(d)
	}
}

func (p Printer) failureEvidence(d *diagnose.Diagnosis) {
	if d.Ending() != "" || d.Log != "" || len(d.Evidence) > 0 {
		fmt.Fprintln(p.Out)
	}
	if d.Ending() != "" {
		fmt.Fprintln(p.Out, "Ended with:", d.Ending())
	}
	if d.Log != "" {
		fmt.Fprintln(p.Out, "Log:       ", text.Visible(d.Log))
	}
	for _, line := range d.Evidence {
		fmt.Fprintln(p.Out, "  |", text.Visible(line))
	}
}

func (p Printer) failureFix(d *diagnose.Diagnosis) {
	for _, f := range d.Findings {
		p.failureParagraph(diagnose.FindingSentence(f))
	}
	if d.Fix != "" {
		p.failureParagraph("What to do: " + d.Fix)
	}
	fmt.Fprint(p.Out, job.EditsText(d.Edits))
}
