package lint

import (
	"cmp"
	"fmt"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
)

// usefulThreads returns the threads that a run keeps busy, where that is not the number that it is given.
func (s *analysis) usefulThreads(run script.Run) script.Count {
	t, app := run.Threads, run.App
	cores, _ := coresFor(run, s.Request)
	switch files := s.inputFilesOf(run); {
	case app.MaxThreads > 0 && t.N > app.MaxThreads && app.ThreadsAboveMax <= cores:
		t.By = fmt.Sprintf("%s, which takes no more than %d threads,", run.Name, app.MaxThreads)
		t.N, t.Capped = cmp.Or(app.ThreadsAboveMax, app.MaxThreads), true
	case files > 0 && t.N > files*app.ThreadsPerFile && t.N <= cores:
		t.N, t.Capped = files*app.ThreadsPerFile, true
		t.By = fmt.Sprintf("%s, with %s to work on, at best", run.Name, text.Count(files, "file"))
	case !t.Known && t.By == "":
		if past, found := s.pastUse(run); found {
			t = script.Count{N: job.WholeCores(past.Cores), Known: true}
		}
	}
	return t
}

// inputFilesOf counts the inputs of a program that shares its threads out by the file. It is 0 if they cannot be counted.
func (s *analysis) inputFilesOf(run script.Run) (files int) {
	if run.App.ThreadsPerFile == 0 {
		return 0
	}
	for i, arg := range run.Args {
		isValue := i > 0 && containsAny(run.Args[i-1].Text, "-t", "-o", "-d") && strings.HasPrefix(run.Args[i-1].Text, "-")
		switch {
		case isValue || strings.HasPrefix(arg.Text, "-"):
		case s.mayBeManyFiles(arg):
			return 0
		default:
			files++
		}
	}
	return files
}

func (s *analysis) mayBeManyFiles(arg shell.Word) bool {
	if arg.Known() {
		return false
	}
	written := strings.ReplaceAll(s.lineStart(arg.Span.Line)+s.lineStart(arg.Source.Line), "${", "")
	return arg.Text == shell.Unknown && !arg.Single || strings.ContainsAny(written, "*?{[@`") || strings.Contains(written, "$(")
}

// pastUse returns what a program that no table lists did in the user's earlier jobs. A number
// among its arguments may be a new count of threads, of which those runs say nothing.
func (s *analysis) pastUse(run script.Run) (PastUse, bool) {
	name := run.Unlisted()
	if s.opts.PastUse == nil || name == "" || run.Launch != nil || s.Request.Cores < 2 {
		return PastUse{}, false
	}
	if mayGetWorkerCount(run, s.Request) || s.Mentions("_THREADS") || s.Has("clusters") {
		return PastUse{}, false
	}
	past := s.opts.PastUse(name)
	return past, past.Runs > 0
}

// PastUse is what a program did in the submitter's earlier jobs, in which it had cores to spare.
type PastUse struct {
	Runs int
	// Cores is the most that one of them kept busy.
	Cores float64
}

// withPastUse adds the evidence to a finding that rests on a program's earlier runs.
func (s *analysis) withPastUse(findings []Finding) []Finding {
	if len(findings) == 0 || s.demand() == nil {
		return findings
	}
	for _, run := range s.Runs {
		if past, found := s.pastUse(run); found && run.Threads.By == "" {
			findings[0].Message += fmt.Sprintf(", going by your last %d runs of %s", past.Runs, run.Name)
			break
		}
	}
	return findings
}
