package assistant

import (
	"strings"

	"jobcoach/internal/advice/diagnose"
	"jobcoach/internal/api"
	"jobcoach/internal/job"
)

// failure says why a job failed. What comes from its log is kept from a model wherever its script is.
func (r *result) failure(d api.JobDetails) {
	f := d.Diagnosis
	meaning := part{text: f.Meaning, quotesScript: true}
	if phrase := diagnose.Phrase(f.Cause); phrase != "" {
		meaning.unquoted = "The cause is " + phrase + "."
	}
	r.parts = append(r.parts, meaning)
	r.evidence(f)
	r.findings(f.Findings)
	if f.Fix != "" {
		r.say("%s", f.Fix)
	}
	r.edits(f.Edits)
	if f.Log == "" && f.Cause == job.CauseUnknown {
		r.say("Unless its script names another, the log is %s, in the folder that it was submitted from. The error is usually in its last lines.", defaultLog(d.Job.Job))
	}
	if f.Storm != nil {
		r.say("%s", diagnose.StormAdvice(f.Storm))
	}
}

// evidence takes nil for a job that has not failed.
func (r *result) evidence(f *diagnose.Diagnosis) {
	if f == nil {
		return
	}
	if f.Ending() != "" {
		r.say("It ended with %s.", f.Ending())
	}
	if len(f.Evidence) > 0 {
		r.quote("Its log, " + f.Log + ", says:")
		r.code(strings.Join(f.Evidence, "\n"), true)
	}
}

// defaultLog goes by the id, which on PBS and Torque has the server's name.
func defaultLog(j job.Job) string {
	if strings.ContainsAny(j.ID, ".[") {
		return "the file whose name ends in .e" + j.Submission()
	}
	return "slurm-" + j.ID + ".out"
}
