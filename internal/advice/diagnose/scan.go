package diagnose

import (
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// hit is a line that a signature matches.
type hit struct {
	*signature
	subject string
	log     *scan
	at      int
}

// scan is a log with its hits, and what else each line shows.
type scan struct {
	path  string
	lines []line
	hits  []hit
	// before has the work that precedes each line, and the end.
	before []work
}

// work counts the lines that show that a job goes on.
type work struct{ progress, successes, other int }

func (w work) lines() int { return w.progress + w.successes + w.other }

// gapWork is what the unread middle of a log counts as: more than any error survives.
const gapWork = 1000

var (
	warning = text.Pattern(`(?i)^[^a-z]*(?:\[[^\]]*\][ :]*|\S+: ){0,3}[\[(<*]*(?:warn|warning|info|debug|note|notice|hint|tip)\b|` +
		`(?-i:\b(?:WARN|WARNING|INFO|DEBUG)\b|Warning: |(?:^|: |\[)[WI](?:\d{3,4} | (?:tensorflow|external)/)|\[W(?: |::))`)
	// recovery says that the program has dealt with the error.
	recovery = text.Pattern(`(?i)\b(?:retry(?:ing)?\b|will try again|trying again|re-?trying|fall(?:ing|s)? ?back|ignor(?:ing|ed)\b|skipp(?:ing|ed)\b|continuing|proceeding|` +
		`(?:reducing|halving|lowering) (?:the )?batch|trying (?:batch|with|to restart)|is retried|non-fatal|optional\)|using (?:the )?(?:cpu|defaults?)\b|from scratch|moving on|starting (?:fresh|anew))`)
	// progress, success and furniture are for a line in lower case.
	progress = text.Pattern(`\b(?:epoch|step|iter|iteration|batch|cycle|frame|sample|chunk|fold|trial|round|chr|generation|rep|replicate)[ :=#\[_]*\d|\d%\||\bit/s|s/it\b|\b(?:loss|acc|accuracy|energy)[ :=]+-?\d|` +
		`\b(?:processed|processing|wrote|written|saved|saving|loaded|converged|aligned|mapped)\b|\d+ ?(?:/|of) ?\d+\b.*(?:done|complete)|^\s*(?:[-+]?\d[\d.e+-]*\s+){2,}[-+]?\d[\d.e+-]*$|` +
		`\b(?:normal termination|terminated normally\*|total wall time|job done\.|finished mdrun)|\b(?:dav|rmm):|^time = \d|\[m::`)
	success = text.Pattern(`\b(?:success(?:ful|fully)?|succeeded|completed?|finished|done|normal termination)\b`)
	// failureWord also takes the line that a site adds to every job's log.
	failureWord = text.Pattern(`\b(?:not|fail|error|exit|job (?:\S+ )?(?:finished|completed|done) (?:at|on)\b|loading|activat)`)
	// furniture is what surrounds an error, or ends every job's log: stacks, rules, help texts and a site's summary.
	furniture = text.Pattern(`^\s*$|^\s|^[^a-z]*$|^[#*=|>-]|^\[[\w.-]+:\d+\]|^[a-z][\w ()/-]{0,30}\s*[:=]|module|cache file|srun|slurm|mpirun|mpiexec|conda|traceback|error|exit|signal|job|usage`)
	// ofBystander comes from a tool that reports on a job, however that has fared.
	ofBystander = text.Pattern(`^(?:srun: |slurmstepd|wandb: |COMET |\[neptune\])`)
	// stackLine quotes code, or names its place.
	stackLine = text.Pattern(`^\s*(?:File "|at [\w$.<>/]+\(|#\d+ |frame #|\[ ?\d+\] |@ )`)
)

// unnamedException ends a traceback, whatever its class is called.
var unnamedException = signature{id: "exception", cause: job.CauseException, role: generic}

// missingProgram is Python's FileNotFoundError for a program that it was to run.
var missingProgram = signature{id: "command", cause: job.CauseCommandNotFound}

func (s *scan) isOfSubprocess(at int) bool {
	return slices.ContainsFunc(s.lines[max(at-3, 0):at], func(l line) bool { return strings.HasSuffix(l.body, "in _execute_child") })
}

func newScan(e Excerpt, catalogs []*catalog) *scan {
	s := &scan{path: e.Path, lines: e.lines(builtIn().countCandidates), before: []work{{}}}
	var trace traceState
	for i, l := range s.lines {
		done := s.before[i]
		if l.followsGap {
			done.progress += gapWork
			trace = traceState{}
		}
		h := hit{log: s, at: i}
		place := trace.next(l.body)
		if place != inTrace && place != endOfIgnoredTrace {
			h.signature, h.subject = match(catalogs, l.body)
		}
		if name := place.exceptionIn(l.body); h.signature == nil && name != "" {
			h.signature, h.subject = &unnamedException, name
		}
		if place == endOfTrace && h.isFound() && h.id == "file" && s.isOfSubprocess(i) {
			h.signature = &missingProgram
		}
		switch {
		case h.signature != nil && h.role != harmless && (place == endOfTrace || s.counts(&h)):
			s.hits = append(s.hits, h)
		case h.signature != nil || place != outsideTrace:
		default:
			done.add(start(l.body))
		}
		s.before = append(s.before, done)
	}
	return s
}

func match(catalogs []*catalog, body string) (*signature, string) {
	for _, c := range catalogs {
		if found, subject := c.match(body); found != nil {
			return found, subject
		}
	}
	return nil, ""
}

// start returns the first bytes of a line, which are enough to tell its kind.
func start(body string) string { return body[:min(len(body), 100)] }

func (w *work) add(line string) {
	if ofBystander().MatchString(line) || stackLine().MatchString(line) {
		return
	}
	lower := strings.ToLower(line)
	isProgress := progress().MatchString(lower)
	isSuccess := success().MatchString(lower) && !failureWord().MatchString(lower)
	if isSuccess {
		w.successes++
	}
	if isProgress {
		w.progress++
	}
	if !isProgress && !isSuccess && !furniture().MatchString(lower) {
		w.other++
	}
}

// counts drops a warning, and an error that says itself that the program goes on.
func (s *scan) counts(h *hit) bool {
	body := s.lines[h.at].body
	switch {
	case h.inWarning || h.role == verdict:
		return true
	case h.role == echo:
		return !strings.Contains(body, "Warning: ")
	case s.isReasonOfRError(h.at):
		return true
	}
	beginsRWarning := func(at int) bool { return at >= 0 && strings.HasPrefix(s.lines[at].body, "Warning message") }
	isRWarning := beginsRWarning(h.at-1) || beginsRWarning(h.at-2) && strings.HasPrefix(body, " ")
	// TensorFlow and XLA log each allocation that they then do without.
	isAllocatorNote := strings.Contains(body, "] failed to allocate") || strings.Contains(body, "] Failed to allocate")
	// The level comes first: an error may be about a field named INFO.
	level, _, _ := strings.Cut(start(body), "Error: ")
	return !isRWarning && !isAllocatorNote && !warning().MatchString(level) && !recovery().MatchString(body)
}

// isReasonOfRError is true of the warning in which R says why it could not open a file.
func (s *scan) isReasonOfRError(at int) bool {
	for _, l := range s.lines[max(at-2, 0):at] {
		if strings.HasPrefix(l.body, "In addition: Warning message") {
			return true
		}
	}
	return false
}

// workAfter is that between the hit and a later line.
func (h hit) workAfter(until int) work {
	from, to := h.log.before[h.at+1], h.log.before[until]
	return work{to.progress - from.progress, to.successes - from.successes, to.other - from.other}
}

func (h hit) progressAfter(until int) int { return h.workAfter(until).progress }

func (h hit) workToEnd() work { return h.workAfter(len(h.log.lines)) }

// following returns up to so many lines after the hit.
func (h hit) following(count int) []line {
	return h.log.lines[h.at+1 : min(h.at+1+count, len(h.log.lines))]
}
