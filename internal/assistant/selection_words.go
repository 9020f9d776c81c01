package assistant

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/advice/diagnose"
	"jobcoach/internal/advice/report"
	"jobcoach/internal/assistant/guard"
	"jobcoach/internal/assistant/router"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// unanswered is an error whose text is the answer: no job fits, or several do.
type unanswered string

func (u unanswered) Error() string { return string(u) }

var (
	kindWords = map[string]string{
		router.KindGPU: "GPU job", router.KindPipeline: "pipeline job", router.KindSnakemake: "Snakemake job", router.KindNextflow: "Nextflow job", router.KindArray: "array",
	}
	// stateWords have the singular and the plural.
	stateWords = map[string][2]string{
		router.AboutWaiting: {"is waiting", "are waiting"}, router.AboutRunning: {"is running", "are running"}, router.AboutCompleted: {"completed", "completed"},
		router.AboutFailed: {"failed", "failed"}, router.AboutCancelled: {"was cancelled", "were cancelled"}, router.AboutRestarted: {"was restarted", "were restarted"},
		router.AboutStopped: {"failed or was stopped", "failed or were stopped"},
	}
	causeWords = map[job.Cause]string{job.CauseOutOfMemory: "ran out of memory", job.CauseTimeout: "ran out of time", job.CauseUnknown: "failed for no known cause"}
	orderWords = map[string]string{
		router.ByOldest: "first", router.ByWaste: "most wasteful", router.ByEfficiency: "most efficient", router.ByLongest: "longest",
		router.ByShortest: "shortest", router.ByMemory: "most memory-hungry", router.BySize: "largest",
	}
)

// noun is as in "jobs named align".
func (sel selection) noun(isPlural bool) string {
	noun := cmp.Or(kindWords[sel.subject.Kind], "job")
	if !isPlural && len(sel.jobs) > 0 && !slices.ContainsFunc(sel.jobs, func(j *job.Job) bool { return !j.IsInArray() }) {
		noun = "array"
	}
	if isPlural {
		noun += "s"
	}
	noun += text.OnCluster(sel.subject.Cluster)
	typed := typedName(sel.subject.Name)
	names := distinctNames(sel.groupsOf(sel.named))
	switch {
	case sel.subject.WorkOf != "" && len(names) == 1:
		return noun + " named " + names[0]
	case sel.subject.Name == "":
		return noun
	case sel.match == router.ByProgram:
		return noun + " with " + typed + " in the script"
	case sel.match == router.ByWholeName && len(names) == 1:
		return noun + " named " + names[0]
	}
	return noun + " with " + typed + " in the name"
}

// typedName is a name from the question or from a model, as a few plain words.
func typedName(name string) string {
	const maxWords = 3
	words := strings.Fields(name)
	if len(words) <= maxWords && guard.PlainName(strings.Join(words, "-")) {
		return joined(words, "and")
	}
	return "that"
}

// outcome is as in "ran out of memory on 2026-03-04", or "".
func (sel selection) outcome(isPlural bool) string {
	s := sel.subject
	words := stateWords[s.About][0]
	if isPlural {
		words = stateWords[s.About][1]
	}
	if s.Cause != "" {
		words = cmp.Or(causeWords[s.Cause], "failed because of "+diagnose.Phrase(s.Cause))
	}
	if s.Period.IsSet() {
		return cmp.Or(words, "ran") + " " + s.Period.String()
	}
	return words
}

// phrase is as in "jobs named align that ran out of memory".
func (sel selection) phrase(isPlural bool) string {
	if outcome := sel.outcome(isPlural); outcome != "" {
		if noun := sel.noun(isPlural); strings.HasPrefix(noun, "array") && !isPlural && sel.subject.About != "" {
			return noun + " with a task that " + outcome
		}
		return sel.noun(isPlural) + " that " + outcome
	}
	return sel.noun(isPlural)
}

// explainNone says which part of a description no job fits, and what comes closest.
func (q *questionState) explainNone(ctx context.Context, sel selection) error {
	s := sel.subject
	var words string
	switch {
	case len(sel.newest) == 0:
		return unanswered("I find no job of yours yet. Once you have submitted one, I can say how it went.")
	case s.NameIsSure || s.Name != "" && sel.match == router.NoMatch:
		words = fmt.Sprintf("None of your jobs is called %s.%s", typedName(cmp.Or(s.Name, s.UnknownName)), sel.namesOnRecord())
	case len(sel.named) == 0:
		words = fmt.Sprintf("I find no %s of yours.%s", sel.noun(false), sel.namesOnRecord())
	default:
		words = fmt.Sprintf("None of your %s %s.%s", sel.noun(true), sel.outcome(false), q.closest(ctx, s))
	}
	if !sel.Since.IsZero() && s.Period.From.Before(sel.Since) && s.About != router.AboutWaiting && s.About != router.AboutRunning {
		words += fmt.Sprintf(" I looked back to %s; for an older job, give its id.", day(sel.Since))
	}
	return unanswered(words)
}

func (sel selection) namesOnRecord() string {
	const maxNames = 8
	names := distinctNames(sel.groupsOf(sel.newest))
	if len(names) == 0 {
		return ""
	}
	return " Your latest names are: " + strings.Join(names[:min(len(names), maxNames)], ", ") + "."
}

// closest drops the days, or else the cause, and names the job that then fits.
func (q *questionState) closest(ctx context.Context, s router.Subject) string {
	anyTime, anyCause := s, s
	anyTime.Period = router.Period{}
	anyCause.Period, anyCause.Cause, anyCause.About = router.Period{}, "", router.AboutStopped
	looser := []router.Subject{anyTime}
	isOfBadEnd := slices.Contains([]string{router.AboutFailed, router.AboutCancelled, router.AboutRestarted, router.AboutStopped}, s.About) || s.Cause != ""
	if isOfBadEnd {
		looser = append(looser, anyCause)
	}
	// What the jobs that were meant did instead.
	if isOfBadEnd && (s.Name != "" || s.Period.IsSet()) {
		anyState := s
		anyState.Cause, anyState.About = "", ""
		looser = append(looser, anyState)
	}
	for _, subject := range looser {
		sel, err := q.selectAny(ctx, subject)
		if err != nil || len(sel.jobs) == 0 {
			continue
		}
		j := sel.jobs[0]
		found := label(submission{sel.jobs[:1]})
		if subject.About == "" && s.About != "" {
			return fmt.Sprintf(" The latest, %s, %s%s.", found, j.State.Phrase(), onDay(j))
		}
		if subject.About != router.AboutStopped {
			return fmt.Sprintf(" The latest %s is %s%s.", sel.phrase(false), found, onDay(j))
		}
		ending := j.State.Phrase()
		if !hasFailed(j) && j.State != job.Cancelled {
			ending = "was restarted"
		}
		if j.IsInArray() {
			found = "a task of " + found
		}
		return fmt.Sprintf(" But %s %s%s.", found, ending, onDay(j))
	}
	return ""
}

func day(t time.Time) string { return t.Local().Format(time.DateOnly) }

// onDay is as in " on 2026-03-04", for a job that has ended.
func onDay(j *job.Job) string {
	if j.End.IsZero() || isOpen(j) {
		return ""
	}
	return " on " + day(j.End)
}

// label is as in "job 12 (align)".
func label(s submission) string {
	noun := "job "
	if s.newest().IsInArray() {
		noun = "array "
	}
	if name := nameOf(s.newest()); name != "" {
		return noun + job.ShortID(string(s.id())) + " (" + name + ")"
	}
	return noun + job.ShortID(string(s.id()))
}

func capitalised(s string) string { return strings.ToUpper(s[:1]) + s[1:] }

// count is as in "3,000 jobs".
func count(n int, noun string) string { return report.Count(n, noun) }

// unknownNameNote says that a word was not taken for a name, or is "".
func unknownNameNote(s router.Subject) string {
	if s.UnknownName == "" || s.Name != "" {
		return ""
	}
	return fmt.Sprintf("None of your jobs is called %s. ", typedName(text.Clip(s.UnknownName, 40)))
}
