package diagnose

import (
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// How much must follow an error to show that the job survived it.
const (
	softProgress, softOther   = 2, 8
	fatalProgress, fatalOther = 4, 60
	// softLines are enough where one of them tells of success.
	softLines = 3
	// An error that is known to have ended a process can be followed by the work of others.
	confirmedProgress = 25
	// nearby is how many lines one report of an error spans.
	nearby = 10
)

// ending is what the scheduler says of the job, if it is known.
type ending int

const (
	endingUnknown ending = iota
	endedBadly
	endedWell
)

// choice is the first real cause, and the last thing that it led to.
type choice struct{ cause, effect hit }

func (h hit) isFound() bool { return h.signature != nil }

// live returns the hits that the job did not survive.
func (s *scan) live(end ending) (live []hit) {
	nextEcho, nextRetry := -1, -1
	isHalted := false
	for _, h := range slices.Backward(s.hits) {
		if h.role == retry {
			nextRetry = h.at
			continue
		}
		isConfirmed := nextEcho >= 0 && h.progressAfter(nextEcho) <= 1 && (h.role != soft || nextEcho-h.at <= 2*nearby)
		if h.role == echo {
			nextEcho = h.at
		}
		isHalted = isHalted || h.id == "r-halted"
		isRetried := nextRetry >= 0 && h.progressAfter(nextRetry) <= 1
		// R's try() prints an error just as a fatal one is printed, but for the last line.
		wasTried := h.id == "r-error" && !isHalted && (end == endedWell || h.workToEnd().lines() > 0)
		isOfEarlierRun := h.role == verdict && end == endedWell && h.cause != job.CauseOutOfMemory
		if isRetried || wasTried || isOfEarlierRun {
			continue
		}
		if !h.wasSurvived(isConfirmed || h.role == echo, end) {
			live = append(live, h)
		}
	}
	slices.Reverse(live)
	return live
}

// wasSurvived does not believe a last word of success alone: scripts print that whatever has happened.
func (h hit) wasSurvived(isConfirmed bool, end ending) bool {
	after := h.workToEnd()
	endsWell := after.successes > 0 && end != endedBadly
	switch {
	case h.role == verdict && (h.cause == job.CauseTimeout || h.cause == job.CauseOutOfMemory):
		return after.progress >= confirmedProgress || endsWell && after.progress >= fatalProgress
	case h.role == verdict:
		return after.progress >= fatalProgress || endsWell && after.progress > 0
	case after.lines() > 0 && h.isRecovered():
		return true
	case isConfirmed:
		return after.progress >= confirmedProgress
	case h.role == soft:
		// Work goes on more often without a file or a module than without a command.
		enough := softLines
		if h.cause == job.CauseCommandNotFound {
			enough++
		}
		return after.progress >= softProgress || after.other >= softOther || endsWell && after.lines() >= enough
	}
	goesOnLong := after.other >= fatalOther && end != endedBadly
	return after.progress >= fatalProgress || endsWell && after.progress >= softProgress || goesOnLong
}

// isRecovered looks at what follows an error, and at what introduces its traceback.
func (h hit) isRecovered() bool {
	saysSo := func(l line) bool { return recovery().MatchString(start(l.body)) && !strings.HasPrefix(l.body, " ") }
	if at := h.stackStart() - 1; at > 0 && strings.Contains(h.log.lines[at].body, traceStart) && saysSo(h.log.lines[at-1]) {
		after := h.workToEnd()
		return after.progress+after.successes > 0
	}
	return slices.ContainsFunc(h.following(2), saysSo)
}

// stackStart returns the first of the indented lines before a hit.
func (h hit) stackStart() int {
	const deepest = 400
	at := h.at
	for at > max(h.at-deepest, 0) && strings.HasPrefix(h.log.lines[at-1].body, " ") {
		at--
	}
	return at
}

// choose takes the logs with stderr first.
func choose(logs []*scan, end ending) choice {
	var live []hit
	for _, log := range logs {
		live = append(live, log.live(end)...)
	}
	if end == endedWell && slices.ContainsFunc(logs, func(s *scan) bool { return len(s.hits) == 0 && s.before[len(s.lines)].progress >= softProgress }) {
		// The work that followed is in the other log.
		live = slices.DeleteFunc(live, func(h hit) bool { return h.role == soft })
	}
	if ruling := rulingIn(live); ruling.isFound() {
		return beforeRuling(live, ruling)
	}
	first := firstError(live)
	if !first.isFound() && end == endedBadly {
		first = lastFatal(logs)
	}
	if !first.isFound() {
		return choice{cause: bestEcho(live)}
	}
	if root := rootOf(first, logs, live); root.isFound() {
		return choice{root, first}
	}
	return choice{cause: first}
}

// rulingIn returns the scheduler's first word. It calls any kill a cancellation, so that comes last.
func rulingIn(live []hit) (ruling hit) {
	for _, h := range live {
		isVague := !ruling.isFound() || ruling.id == "cancelled" || ruling.id == "requeued" && h.id != "cancelled"
		if h.role == verdict && isVague {
			ruling = h
		}
	}
	return ruling
}

// beforeRuling finds the error after which a job hung, until it was stopped.
func beforeRuling(live []hit, ruling hit) choice {
	if ruling.cause != job.CauseTimeout && ruling.cause != job.CauseCancelled {
		return choice{cause: ruling}
	}
	earlier := slices.DeleteFunc(slices.Clone(live), func(h hit) bool {
		isFatal := h.role == fatal || h.role == generic
		return !isFatal || h.log != ruling.log || h.at > ruling.at || h.progressAfter(ruling.at) > 0
	})
	if first := firstError(earlier); first.isFound() {
		return choice{first, ruling}
	}
	return choice{cause: ruling}
}

// firstError passes over a failed command that has nothing to do with a later error.
func firstError(live []hit) (first hit) {
	for i, h := range live {
		switch {
		case h.role == echo || h.role == verdict:
		case h.role != soft:
			best := refined(h, live[i+1:])
			if first.isFound() && isSameTrouble(first, best) {
				return first
			}
			return best
		case !first.isFound() || !isSameTrouble(first, h):
			first = h
		}
	}
	// A kill outweighs a failed command before it.
	if e := bestEcho(live); e.isFound() && e.id == "killed" && e.log == first.log && e.at > first.at {
		return hit{}
	}
	return first
}

// isSameTrouble reports whether a failed command is better taken for the cause than a later error.
func isSameTrouble(command, later hit) bool {
	// A program's last words may be vaguer than the line before them.
	isOneReport := later.role == generic && later.log == command.log && later.at-command.at <= nearby/2 && later.id == "program-error"
	if isSetUp(command) {
		return false // rootOf finds it again, and keeps what it led to.
	}
	return isOneReport || command.cause == later.cause && later.role == soft || leadsTo(command, later)
}

var (
	chainLink = text.Pattern(`^\s*(?:During handling of the above exception|The above exception was the direct cause|[Cc]aused by|Original Traceback)`)
	// ofShell is a message of the shell or of a plain command, and so no part of a program's report.
	ofShell = text.Pattern(`: line \d+: |^(?:cp|mv|cat|tar|gzip|grep|sed|awk|head|tail|wc|sort|mkdir|rsync|sh|bash): `)
)

// refined looks through the rest of one report for a more telling cause.
func refined(first hit, later []hit) hit {
	last := first
	for _, h := range later {
		if h.log != first.log || h.role == verdict {
			break
		}
		between := h.log.lines[last.at+1 : h.at+1]
		isChained := slices.ContainsFunc(between, func(l line) bool { return chainLink().MatchString(l.body) })
		isNewReport := slices.ContainsFunc(between, func(l line) bool {
			return strings.Contains(l.body, traceStart) || strings.HasPrefix(l.body, "Execution halted") || ofShell().MatchString(l.body)
		})
		// TensorFlow and NumPy print a page between an error's name and its reason.
		isNear := len(between) <= nearby || h.cause == job.CauseGPUOutOfMemory || h.cause == job.CauseMissingLibrary
		if !isChained && (isNewReport || !isNear) {
			break
		}
		last = h
		isSpecific := h.role != generic && h.role != echo
		isTelling := isSpecific && h.cause != job.CauseCrash && (isChained || h.cause != job.CauseLaunchFailure)
		// Libraries try a path or a package, and fail for good in the handler.
		wasOnlyTried := isChained && h.cause != first.cause && (first.cause == job.CauseFileNotFound || first.cause == job.CauseMissingPackage)
		if isTelling && (first.role == generic || wasOnlyTried) {
			first = h
		}
	}
	return first
}

// isSetUp is true of a failure to prepare the job's software.
func isSetUp(h hit) bool {
	isActivation := h.role == soft && h.cause == job.CauseFileNotFound && strings.HasSuffix(h.subject, "activate")
	return h.cause == job.CauseMissingModule || h.id == "module-command" || strings.HasPrefix(h.id, "conda-") || isActivation
}

var missingSoftware = []job.Cause{job.CauseCommandNotFound, job.CauseMissingPackage, job.CauseMissingLibrary}

// leadsTo reports whether one failure commonly brings on another.
func leadsTo(earlier, later hit) bool {
	switch {
	case isSetUp(earlier):
		return slices.Contains(missingSoftware, later.cause) || later.cause == job.CauseFileNotFound || later.subject == "SyntaxError" || later.id == "mpi-mismatch"
	case earlier.cause == job.CauseCommandNotFound:
		isEnvironment := slices.Contains([]string{"conda", "mamba", "micromamba", "source", "activate"}, earlier.subject)
		return later.cause == job.CauseFileNotFound || isEnvironment && slices.Contains(missingSoftware, later.cause)
	case earlier.cause == job.CauseNoGPU:
		return false
	}
	isCommandOrFile := later.cause == job.CauseFileNotFound || later.cause == job.CauseCommandNotFound && earlier.cause == job.CauseFileNotFound
	return earlier.role == soft && isCommandOrFile
}

// rootOf returns the earlier failure that brought on an error, if there is one.
func rootOf(effect hit, logs []*scan, live []hit) hit {
	// Set-up is often followed by a few lines of chatter before it is missed.
	const chatter = 10
	isBefore := func(h hit) bool { return h.log != effect.log || h.at < effect.at }
	for _, log := range logs {
		for _, h := range log.hits {
			if !isSetUp(h) || !isBefore(h) || !leadsTo(h, effect) || h.isRecovered() {
				continue
			}
			if log != effect.log || h.progressAfter(effect.at) < chatter {
				return h
			}
		}
	}
	// A step that was killed leaves the next one without its input.
	lacksInput := effect.cause == job.CauseFileNotFound || effect.role == generic || effect.cause == job.CauseLaunchFailure
	e := bestEcho(slices.DeleteFunc(slices.Clone(live), func(h hit) bool { return !isBefore(h) || h.cause == job.CauseLaunchFailure }))
	wasKilled := e.isFound() && (e.cause == job.CauseOutOfMemory || e.cause == job.CauseCrash)
	if lacksInput && wasKilled && e.log == effect.log {
		return e
	}
	return hit{}
}

// lastFatal is for a job that is known to have failed: its buffered output may have come after its error.
func lastFatal(logs []*scan) hit {
	for _, log := range logs {
		for _, h := range slices.Backward(log.hits) {
			if h.role == fatal && h.workToEnd().progress < confirmedProgress && !h.isRecovered() {
				return h
			}
		}
	}
	return hit{}
}

// bestEcho returns the first that names a cause. Ranks that lose a peer abort, and launchers kill the rest.
func bestEcho(live []hit) (best hit) {
	for _, h := range live {
		switch {
		case h.role != echo:
		case !best.isFound() || best.cause == job.CauseUnknown && h.cause != job.CauseUnknown:
			best = h
		case best.id == "lost-rank" && h.cause == job.CauseOutOfMemory && !strings.Contains(h.log.lines[h.at].body, "closing signal"):
			best = h
		case best.id == "uncaught" && h.id == "lost-rank":
			best = h
		}
	}
	return best
}
