package diagnose

import (
	"path"
	"slices"
	"strings"

	"jobcoach/internal/assistant/redact"
	"jobcoach/internal/job"
	"jobcoach/internal/site"
	"jobcoach/internal/text"
)

// The limits of what is kept of a log.
const (
	maxEvidenceLines  = 6
	maxEvidenceLength = 300
	maxSubjectLength  = 120
)

// OfLog judges a log alone.
func OfLog(log Excerpt, added []site.Signature) job.Failure {
	return judge([]Excerpt{log}, endingUnknown, added)
}

// OfJob judges the logs of a job that has ended, of which stderr comes first.
func OfJob(j *job.Job, logs []Excerpt, added []site.Signature) job.Failure {
	if j.State == job.Completed {
		return judge(logs, endedWell, added)
	}
	if j.SchedulersCause() != "" {
		return judge(logs, endingUnknown, added)
	}
	f := judge(logs, endedBadly, added)
	if f.Cause == job.CauseUnknown && len(f.Evidence) == 0 {
		f.Log, f.Evidence = lastLines(logs)
	}
	return f
}

func judge(logs []Excerpt, end ending, added []site.Signature) job.Failure {
	catalogs := []*catalog{siteCatalog(added), builtIn()}
	scans := make([]*scan, len(logs))
	for i, log := range logs {
		scans[i] = newScan(log, catalogs)
	}
	c := choose(scans, end)
	if !c.cause.isFound() {
		return job.Failure{Cause: job.CauseUnknown, Log: logs[0].Path}
	}
	h := c.cause
	f := job.Failure{Cause: h.cause, Signature: h.id, Log: h.log.path, NeedsMemory: h.needsMemory, Evidence: h.evidence()}
	// What an environment that was not activated lacks shows only in what follows.
	if c.effect.isFound() && strings.HasPrefix(h.id, "conda-") && c.effect.role != verdict {
		f.Cause = c.effect.cause
	}
	if c.effect.isFound() && c.effect.log == h.log {
		f.Evidence = append(f.Evidence, c.effect.log.lines[c.effect.at].text)
	}
	f.Evidence = cleaned(f.Evidence)
	// A subject that is not in the cleaned lines was a secret, or part of one.
	subject := h.fullSubject()
	if len(subject) <= maxSubjectLength && strings.Contains(strings.Join(f.Evidence, "\n"), subject) {
		f.Subject = subject
	}
	return f
}

var (
	quotedName = text.Pattern(`"([^"]+)"`)
	quotedPath = text.Pattern(`['"‘]([^\s'"’]*[./][^\s'"’]+)['"’]`)
)

// fullSubject looks further where the pattern has named none. Lmod wraps its message.
func (h hit) fullSubject() string {
	if next := h.following(1); h.subject == "" && h.cause == job.CauseMissingModule && len(next) > 0 {
		if m := quotedName().FindStringSubmatch(next[0].body); m != nil {
			return m[1]
		}
	}
	if m := quotedPath().FindStringSubmatch(h.log.lines[h.at].body); m != nil && h.subject == "" && h.id == "file" {
		return m[1]
	}
	return h.subject
}

var (
	pythonFrame  = text.Pattern(`^\s*File ".*", line \d+`)
	libraryFrame = text.Pattern(`(?:site|dist)-packages/|/lib/python[\d.]*/|File "<`)
	// continued ends a line whose message goes on in the next.
	continued = text.Pattern(`(?::|,|\b(?:are|or|be|module\(s\)))$|terminate called after|MissingInputException`)
)

// evidence is the line, with the place in the user's code before it and the rest of its message.
func (h hit) evidence() (lines []string) {
	if frame := h.ownFrame(); frame >= 0 {
		lines = append(lines, h.log.lines[frame].text)
	}
	own := h.log.lines[h.at]
	if h.at > 0 && h.needsLineBefore() {
		lines = append(lines, h.log.lines[h.at-1].text)
	}
	lines = append(lines, own.text)
	last := own
	for _, next := range h.following(2) {
		if !continued().MatchString(last.body) && (h.cause != job.CauseMissingModule || last != own || h.subject != "") {
			break
		}
		lines = append(lines, next.text)
		last = next
	}
	return lines
}

// needsLineBefore is true where the message's start, or Fortran's place, is on the line before.
func (h hit) needsLineBefore() bool {
	before := h.log.lines[h.at-1].body
	return strings.HasPrefix(before, "At line ") || strings.HasPrefix(before, "Error in ") || h.id == "r-halted"
}

// ownFrame returns the last frame of a traceback that is not a library's, or -1.
func (h hit) ownFrame() int {
	for at, first := h.at-1, h.stackStart(); at >= first; at-- {
		if body := h.log.lines[at].body; pythonFrame().MatchString(body) && !libraryFrame().MatchString(body) {
			return at
		}
	}
	return -1
}

// lastLines are all that there is to show of a failure that is not recognised.
func lastLines(logs []Excerpt) (path string, evidence []string) {
	const count = 3
	for _, log := range logs {
		lines := log.lines(builtIn().countCandidates)
		// A private key's last lines are known only by its first.
		const context = 100
		var texts []string
		for _, l := range lines[max(len(lines)-context, 0):] {
			texts = append(texts, l.text)
		}
		texts = strings.Split(redact.Remove(strings.Join(texts, "\n")), "\n")
		evidence = cleaned(texts[max(len(texts)-count, 0):])
		if len(evidence) > 0 {
			return log.Path, evidence
		}
	}
	return logs[0].Path, nil
}

// cleaned returns lines that are safe to store and to show.
func cleaned(lines []string) (safe []string) {
	for _, l := range lines[:min(len(lines), maxEvidenceLines)] {
		l = strings.TrimSpace(redact.Remove(l))
		if len(l) > maxEvidenceLength {
			l = shortened(l, maxEvidenceLength)
		}
		if l != "" {
			safe = append(safe, text.Clip(text.Visible(l), 2*maxEvidenceLength))
		}
	}
	return slices.Compact(safe)
}

// OfUnopenedLog is for a job that never began, because the scheduler could not make its log.
func OfUnopenedLog(f job.Failure) job.Failure {
	if f.Unread == job.LogFolderMissing {
		return job.Failure{Cause: job.CauseFileNotFound, Signature: "log-folder", Subject: path.Dir(f.Log), Log: f.Log}
	}
	return job.Failure{Cause: job.CauseUnknown, Signature: "log-not-opened", Subject: path.Dir(f.Log), Log: f.Log}
}

// signalOf is the signal that the message of a signature stands for.
var signalOf = map[string]int{"illegal-instruction": 4, "aborted": 6, "uncaught": 6, "assertion": 6, "heap-corrupt": 6, "bus-error": 7, "arithmetic": 8, "killed": 9, "segfault": 11}

// WithExitCode adds a script's true exit code, which is 0 if it is not known, and the cause that it alone shows.
func WithExitCode(f job.Failure, j *job.Job, code int) job.Failure {
	// Slurm's accounting has taken 128 off.
	if code == 0 && j.ExitCode > 0 && j.ExitCode == signalOf[f.Signature] {
		code = 128 + j.ExitCode
	}
	if code != j.ExitCode {
		f.ExitCode = code
	}
	if f.Cause != job.CauseUnknown || j.State != job.Failed {
		return f
	}
	const notExecutable, notFound = 126, 127
	bySignal := job.Job{State: job.Failed, Signal: job.SignalIn(code)}
	switch code {
	case notFound:
		f.Cause, f.Signature = job.CauseCommandNotFound, "exit-127"
	case notExecutable:
		f.Cause, f.Signature = job.CausePermissionDenied, "not-executable"
	default:
		f.Cause = bySignal.Cause()
	}
	return f
}
