package lint

import (
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/script/code"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/script/shell"
	"jobcoach/internal/site"
	"jobcoach/internal/text"
	"jobcoach/lint/internal/disk"
)

// analysis is a script being checked, with all that rules may know of it.
type analysis struct {
	*script.Script
	*directive.Submission
	path     string
	opts     Options
	env      map[string]string
	site     *Site
	disk     *disk.Disk
	silenced []silencer
	// limits are those that the rules have reached.
	limits []string

	// These are worked out once, by the methods with similar names.
	lateLines, misspeltLines cached[[]ignoredLine]
	peakDemand               cached[*demand]
	fileHistory              cached[*history]
	fileNeeds                cached[[]neededFile]
	readNames                cached[map[string]bool]
	typoFindings             cached[[]Finding]
	otherThreads             cached[bool]
	inputRuns                cached[[]inputRun]
	arrayPicks               cached[[]pick]
	ownQueue                 cached[site.Queue]
	asShell                  cached[*analysis]
	// models holds the code of runs, by their calls.
	models     map[int]*code.Model
	codeBudget code.Budget
	passesGPUs cached[bool]
}

type cached[T any] struct {
	value T
	done  bool
}

func (c *cached[T]) get(work func() T) T {
	if !c.done {
		c.value = work()
		c.done = true
	}
	return c.value
}

func (s *analysis) isSlurm() bool { return s.Dialect == directive.Slurm }

// byScheduler picks the text for the script's scheduler.
func (s *analysis) byScheduler(slurm, pbs string) string {
	if s.isSlurm() {
		return slurm
	}
	return pbs
}

// wholeLine spans a line without its indentation.
func (s *analysis) wholeLine(number int) text.Span {
	line := s.Line(number)
	return text.Span{Line: number, Start: len(line) - len(strings.TrimLeft(line, " \t")), End: len(strings.TrimRight(line, " \t"))}
}

// lineName names a line for a message, as "line 4" or "line 4 of train.py".
func (s *analysis) lineName(number int) string {
	if file := s.Called.At(number); file != nil {
		return fmt.Sprintf("line %d of %s", number-file.FirstLine+1, file.Name)
	}
	return fmt.Sprint("line ", number)
}

// lineStart is enough of a line to search, at a cost that does not grow with it.
func (s *analysis) lineStart(number int) string { return text.Clip(s.Line(number), 1000) }

// written returns a word as the script has it.
func (s *analysis) written(w shell.Word) string {
	line := s.Line(w.Span.Line)
	start, end := w.Span.In(line)
	return text.Clip(line[start:end], 60)
}

// before returns the start of a word's line, up to the word or a bound.
func (s *analysis) before(w shell.Word) string {
	line := s.Line(w.Span.Line)
	start, _ := w.Span.In(line)
	return line[:min(start, 1000)]
}

// after returns the rest of a span's line, up to a bound.
func (s *analysis) after(span text.Span) string {
	line := s.Line(span.Line)
	_, end := span.In(line)
	return text.Clip(line[end:], 1000)
}

func (s *analysis) isRefused(o directive.Option) bool {
	return slices.ContainsFunc(s.Problems, func(p directive.Problem) bool {
		return p.Span.Line == o.Span.Line && p.Span.Start < o.Span.End && o.Span.Start < p.Span.End
	})
}

func (s *analysis) hasProblemOn(line int) bool {
	return slices.ContainsFunc(s.Problems, func(p directive.Problem) bool { return p.Span.Line == line })
}

// isAsIntended reports whether the options in force are what the author meant. If
// a directive for the named ones is broken, only that is reported.
func (s *analysis) isAsIntended(names ...string) bool {
	if s.Given == 0 || s.Heterogeneous || s.Request.Cores == 0 && s.isForeign() {
		return false
	}
	for _, p := range s.Problems {
		if p.Fault == directive.Conflict || p.Origin != directive.Directive || s.setsNoSize(p.Span.Line) {
			continue
		}
		// A bad value of some other option leaves these as they are.
		if !slices.ContainsFunc(s.nonSizeOptions(), func(o directive.Option) bool { return o.Span == p.Span }) {
			return false
		}
	}
	return !slices.ContainsFunc(slices.Concat(s.late(), s.misspelt()), func(line ignoredLine) bool {
		return line.options == nil || slices.ContainsFunc(line.options, func(o directive.Option) bool { return slices.Contains(names, o.Name) })
	})
}

// nonSizeOptions are the options that do not affect a job's size.
func (s *analysis) nonSizeOptions() (options []directive.Option) {
	for _, name := range []string{"time", "walltime", "job-name", "mail-type", "dependency", "array", "partition", "account"} {
		options = append(options, s.Options[name])
	}
	return options
}

var (
	coreOptions = append([]string{"tres-per-task", "exclusive", "mpiprocs"}, directive.CoreOptions...)
	gpuOptions  = []string{"gres", "gpus", "gpus-per-node", "gpus-per-task", "gpus-per-socket", "tres-per-task", "ngpus"}
)

// command returns the name of a call's own command.
func command(call shell.Call) string { return call.Args[0].Base() }

func containsAny(s string, words ...string) bool {
	s = strings.ToLower(s)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(s, word) })
}

// placement joins the values that say where a job runs. Sites' names for these
// reveal GPUs, large memory and debugging queues.
func (s *analysis) placement() string {
	words := []string{s.Request.Queue}
	for name, o := range s.Options {
		if strings.HasPrefix(name, "-l ") || slices.Contains([]string{"qos", "constraint", "nodelist", "reservation", "clusters"}, name) {
			words = append(words, strings.ReplaceAll(o.Value, "mem=", ""))
		}
	}
	return strings.Join(words, " ")
}
