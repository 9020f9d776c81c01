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

// nearMiss is an unanswered that has a job to go on with. isOfWork says to speak of all the runs of its work.
type nearMiss struct {
	unanswered
	job      router.JobID
	isOfWork bool
}

func (m nearMiss) Unwrap() error { return m.unanswered }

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
	var miss nearMiss
	switch {
	case len(sel.newest) == 0:
		return unanswered("I find no job of yours yet. Once you have submitted one, I can say how it went.")
	case s.NameIsSure || s.Name != "" && sel.match == router.NoMatch:
		words = fmt.Sprintf("None of your jobs is called %s.%s", typedName(cmp.Or(s.Name, s.UnknownName)), sel.namesOnRecord())
	case len(sel.named) == 0:
		words = fmt.Sprintf("I find no %s of yours.%s", sel.noun(false), sel.namesOnRecord())
	default:
		miss = q.closest(ctx, s)
		words = fmt.Sprintf("None of your %s %s.%s", sel.noun(true), sel.outcome(false), miss.unanswered)
	}
	if !sel.Since.IsZero() && s.Period.From.Before(sel.Since) && s.About != router.AboutWaiting && s.About != router.AboutRunning {
		words += fmt.Sprintf(" I looked back to %s; for an older job, give its id.", day(sel.Since))
	}
	miss.unanswered = unanswered(words)
	return miss
}

func (sel selection) namesOnRecord() string {
	const maxNames = 8
	names := distinctNames(sel.groupsOf(sel.newest))
	if len(names) == 0 {
		return ""
	}
	return " Your latest names are: " + strings.Join(names[:min(len(names), maxNames)], ", ") + "."
}

// closest drops the days, then the cause and then the state, and names the job that then fits.
func (q *questionState) closest(ctx context.Context, s router.Subject) nearMiss {
	anyTime, anyCause, anyState := s, s, s
	anyTime.Period = router.Period{}
	anyCause.Period, anyCause.Cause, anyCause.About = router.Period{}, "", router.AboutStopped
	anyState.Cause, anyState.About = "", ""
	isOfBadEnd := slices.Contains([]string{router.AboutFailed, router.AboutCancelled, router.AboutRestarted, router.AboutStopped}, s.About) || s.Cause != ""
	first := func(subject router.Subject) (selection, submission, bool) {
		sel, err := q.selectAny(ctx, subject)
		return sel, submission{sel.jobs[:min(len(sel.jobs), 1)]}, err == nil && len(sel.jobs) > 0
	}
	miss := func(found submission, format string, args ...any) nearMiss {
		m := nearMiss{unanswered: unanswered(fmt.Sprintf(format, args...))}
		if isOfBadEnd {
			m.job = found.id()
		}
		return m
	}
	if sel, found, exists := first(anyTime); exists {
		return miss(found, " The latest %s is %s%s.", sel.phrase(false), label(found), onDay(found.newest()))
	}
	running := anyState
	running.About = router.AboutRunning
	if _, found, exists := first(running); exists && s.About == router.AboutWaiting {
		return nearMiss{unanswered: " But one is running.", job: found.id()}
	}
	if _, found, exists := first(anyCause); exists && isOfBadEnd {
		return miss(found, " The latest that failed or was stopped in another way is %s.", label(found))
	}
	if _, found, exists := first(anyState); exists && isOfBadEnd && (s.Name != "" || s.Period.IsSet()) {
		j := found.newest()
		m := miss(found, " The latest, %s, %s%s.", label(found), j.State.Phrase(), onDay(j))
		m.isOfWork = true
		if s.Cause != job.CauseOutOfMemory && s.Cause != job.CauseTimeout {
			m.job = ""
		}
		return m
	}
	return nearMiss{}
}

// goOn adds what can be said of the closest job, since a question is often wrong in a detail only.
func (q *questionState) goOn(ctx context.Context, r *result, miss nearMiss, args router.Arguments) {
	next := router.Arguments{Subject: router.Subject{Job: miss.job}, Suspected: args.Cause}
	run := (*questionState).why
	if args.About == router.AboutWaiting {
		run = (*questionState).efficiency
	}
	if miss.isOfWork {
		run = (*questionState).workloads
		next.Subject = router.Subject{WorkOf: miss.job, Name: args.Name}
		next.Focus = map[job.Cause]string{job.CauseOutOfMemory: router.OnMemory, job.CauseTimeout: router.OnTime}[args.Cause]
	}
	if more, err := run(q, ctx, next); err == nil {
		r.append(more)
	}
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
