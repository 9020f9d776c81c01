package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/site"
	"jobcoach/internal/text"
	"jobcoach/lint"
)

// Diagnosis is why a job failed and what to do, as every channel shows it. Its texts are safe to show.
type Diagnosis struct {
	Cause    job.Cause      `json:"cause"`
	ExitCode job.Maybe[int] `json:"exit_code,omitzero"`
	Signal   int            `json:"signal,omitempty"`
	Log      string         `json:"log,omitempty"`
	Evidence []string       `json:"evidence,omitempty"`
	// LogUnread says why the log had no part in it.
	LogUnread job.Unread `json:"log_unread,omitempty"`
	// HasEarlierError says that it logged a fatal error before it was stopped, and so may have hung.
	HasEarlierError bool `json:"earlier_error,omitempty"`

	// Meaning says what happened, and Fix what to do about it.
	Meaning string     `json:"meaning,omitempty"`
	Fix     string     `json:"fix,omitempty"`
	Edits   []job.Edit `json:"edits,omitempty"`
	// Findings are those of the linter that can explain the failure.
	Findings []lint.Finding `json:"findings,omitempty"`
	// Storm is set while the job's workload only fails.
	Storm *job.Storm `json:"storm,omitempty"`
	// IsRequest says that Fix and Edits are the workload's recommendation.
	IsRequest bool `json:"fix_is_recommendation,omitempty"`
}

// ExplainLog words what a log alone shows.
func ExplainLog(f job.Failure, added []site.Signature) Diagnosis {
	w := wordingOf(f, added)
	d := Diagnosis{Cause: f.Cause, Log: text.Visible(f.Log), Evidence: f.Evidence, Meaning: w.meaning, Fix: w.fix}
	if f.Cause == job.CauseUnknown && f.Signature == "" && len(f.Evidence) == 0 {
		d.Meaning = "Nothing in this log shows a failure, or its cause."
	}
	return d
}

// Explain returns nil for a job that has not failed. Its script may be "".
func Explain(j *job.Job, script string, opts lint.Options) *Diagnosis {
	cause := j.Cause()
	hasFailedStep := j.State == job.Completed && j.FailedStep != ""
	if cause == "" && !hasFailedStep {
		return nil
	}
	var added []site.Signature
	if opts.Site != nil {
		added = opts.Site.Additions.Failures
	}
	logged := *cmp.Or(j.Failure, &job.Failure{})
	f := logged
	f.Cause = cmp.Or(cause, job.CauseUnknown)
	if logged.Cause != f.Cause {
		f.Signature, f.Subject = "", ""
	}
	w := wordingOf(f, added)
	d := &Diagnosis{Cause: f.Cause, Log: text.Visible(f.Log), Evidence: f.Evidence, LogUnread: f.Unread, Meaning: w.meaning, Fix: w.fix}
	d.addExit(j, f)
	d.addRecord(j, logged, added)
	mayBeSignal := opts.Installed == "slurm" && f.ExitCode == 0 && j.ExitCode > 3 && job.SignalName(j.ExitCode) != ""
	if d.Cause == job.CauseUnknown && mayBeSignal {
		d.Meaning += fmt.Sprintf(" Slurm's accounting also shows exit code %d, which stands for %s, as %d.", 128+j.ExitCode, job.SignalName(j.ExitCode), j.ExitCode)
	}
	d.addScript(j, f, w, script, opts)
	return d
}

func wordingOf(f job.Failure, added []site.Signature) wording {
	w := causeWordings[f.Cause]
	own := signatureWordings[f.Signature]
	if own.meaning != "" {
		w.meaning, w.named = own.meaning, ""
	}
	w.named = cmp.Or(own.named, w.named)
	w.fix = cmp.Or(own.fix, w.fix)
	w.rules = slices.Concat(own.rules, w.rules)
	if at := slices.IndexFunc(added, func(s site.Signature) bool { return siteID(s) == f.Signature }); at >= 0 {
		w.fix = cmp.Or(text.Visible(added[at].Fix), w.fix)
		if f.Cause == job.CauseUnknown {
			w.meaning = "It failed in a way that this cluster's admins know."
		}
	}
	if f.Subject != "" && w.named != "" {
		w.meaning = strings.Replace(w.named, "NAME", text.Visible(f.Subject), 1)
	}
	return w
}

func (d *Diagnosis) addExit(j *job.Job, f job.Failure) {
	code := cmp.Or(f.ExitCode, j.ExitCode)
	d.Signal = cmp.Or(j.Signal, job.SignalIn(code))
	if code > 0 || j.State == job.Completed || j.SchedulerState == job.Completed {
		d.ExitCode = job.Some(code)
	}
}

// Ending says how the script ended, as in "exit code 1". It is "" where that is not known.
func (d *Diagnosis) Ending() string {
	signal := fmt.Sprintf("signal %d (%s)", d.Signal, cmp.Or(job.SignalName(d.Signal), "unnamed"))
	switch {
	case d.ExitCode.Known && d.Signal > 0:
		return fmt.Sprintf("exit code %d, after %s", d.ExitCode.Value, signal)
	case d.ExitCode.Known:
		return fmt.Sprint("exit code ", d.ExitCode.Value)
	case d.Signal > 0:
		return signal
	}
	return ""
}

var unreadSentences = map[job.Unread]string{
	job.LogPathUnknown:   "The scheduler no longer says where its log is. If you know, run: jobcoach why --log FILE",
	job.LogMissing:       "Its log is not there. If it is elsewhere, run: jobcoach why --log FILE",
	job.LogFolderMissing: "Its log is not there. If it is elsewhere, run: jobcoach why --log FILE",
	job.LogNotAFile:      "Its output went to no plain file. Give the next run a log.",
	job.LogDenied:        "Its owner may not read its log.",
	job.LogOfOtherUser:   "Its log is read only with its owner's rights. The owner can run jobcoach why on the cluster.",
	job.LogOverwritten:   "Another job has written to its log. Put the job's id into the log's name, so that each run has its own.",
	job.LogUnreadable:    "Its log could not be read just now.",
}

// hasEarlierError is true of a job that was stopped after it had logged a fatal error.
func hasEarlierError(j *job.Job) bool {
	stops := []job.Cause{job.CauseTimeout, job.CauseCancelled}
	notErrors := []job.Cause{job.CauseTimeout, job.CauseCancelled, job.CausePreempted, job.CauseUnknown}
	return j.Failure != nil && slices.Contains(stops, j.SchedulersCause()) && !slices.Contains(notErrors, j.Failure.Cause)
}

// addRecord adds what only the scheduler's record tells.
func (d *Diagnosis) addRecord(j *job.Job, logged job.Failure, added []site.Signature) {
	switch {
	case j.State == job.Completed && d.Cause == job.CauseUnknown:
		d.Meaning = fmt.Sprintf("Its step %s failed, but its script went on and exited with 0. Check its results.", text.Visible(j.FailedStep))
	case j.State == job.Completed:
		d.Meaning = "It counts as completed, but a part of it failed, so check its results. " + d.Meaning
	case hasEarlierError(j):
		d.HasEarlierError = true
		earlier := wordingOf(logged, added)
		d.Meaning += " Its log shows an earlier error, after which it may have hung. " + earlier.meaning
		d.Fix = "See to that error first. " + earlier.fix
	case d.Cause == job.CauseUnknown && logged.Signature != "":
	case d.Cause == job.CauseUnknown && logged.Unread != "":
		d.Meaning = "Its script ended with an error, whose cause only its log can show."
		d.Fix = unreadSentences[logged.Unread]
	case d.Cause == job.CauseUnknown && j.Failure == nil:
		d.Meaning = "Its script ended with an error, whose cause only its log can show."
		d.Fix = "Find its log, and run: jobcoach why --log FILE"
	case d.Cause == job.CauseUnknown && len(d.Evidence) == 0:
		d.Meaning = "Its script ended with an error, and its log is empty."
		d.Fix = "Look in the program's own log. With set -x in the script, the job's log shows how far it gets."
	case d.Cause == job.CauseUnknown:
		d.Meaning = "Its script ended with an error, whose cause was not recognised."
		d.Fix = "Read its log from the end upwards, and the program's own log if it has one."
	case d.Cause == job.CauseNoGPU && j.GPUs > 0 && logged.Signature == "no-gpu":
		d.Fix = "The job had a GPU. A container needs --nv to see it, and the script must leave CUDA_VISIBLE_DEVICES alone. Otherwise tell the help desk which node it had."
	}
}

// AddRequest makes the workload's recommendation the fix for a limit that was hit.
func (d *Diagnosis) AddRequest(j *job.Job, to job.Recommended, edits []job.Edit) {
	raisesMemory := d.Cause == job.CauseOutOfMemory && j.RanOutOfMemory() && to.Mem > j.Mem
	raisesTime := d.Cause == job.CauseTimeout && (to.Time > j.TimeLimit || to.CPUTime > j.CPULimit)
	if (raisesMemory || raisesTime) && !d.HasEarlierError {
		d.Fix = fmt.Sprintf("Ask for %s. How much it needs in all is not known.", to)
		d.Edits = edits
		d.IsRequest = true
	}
}

// Summary is the first sentence about a job that has failed. It begins with the job's title.
func Summary(j *job.Job, title string) string {
	phrase := j.State.Phrase()
	if !j.State.Ended() {
		phrase = "was stopped"
	}
	if j.Start.IsZero() {
		return fmt.Sprintf("%s %s before it started.", title, phrase)
	}
	return fmt.Sprintf("%s %s after %s.", title, phrase, j.Elapsed.Value)
}

// FindingSentence words a finding as a lead on a failure.
func FindingSentence(f lint.Finding) string {
	place := "In its request"
	if f.Line > 0 {
		place = fmt.Sprintf("In line %d of its script", f.Line)
	}
	return fmt.Sprintf("%s, %s. Fix: %s. [%s]", place, f.Message, f.Fix, f.Rule)
}

// Advice is the findings and the fix as one paragraph.
func (d *Diagnosis) Advice() string {
	var sentences []string
	for _, f := range d.Findings {
		sentences = append(sentences, FindingSentence(f))
	}
	return strings.TrimSpace(strings.Join(append(sentences, d.Fix), " "))
}

// RepeatsState reports whether Meaning says no more than a job's state does.
func (d *Diagnosis) RepeatsState(state job.State) bool {
	return !d.HasEarlierError && (state == job.OutOfMemory || state == job.Timeout || state == job.Cancelled)
}
