package guard

import (
	"slices"
	"strings"

	"jobcoach/internal/text"
)

// role is a bit set of what a text says that a figure is. Zero means that it does not say.
type role int

const (
	requested role = 1 << iota
	used
	suggested
	idle
)

func roleOfName(name string) role {
	return map[string]role{"requested": requested, "used": used, "suggested": suggested, "idle": idle}[name[strings.LastIndexByte(name, '_')+1:]]
}

func cueOf(word string) role {
	switch {
	case text.InList(word, usedCues):
		return used
	case text.InList(word, usedOrSuggestedCues):
		return used | suggested
	case text.InList(word, requestedCues):
		return requested
	case text.InList(word, askingCues):
		return requested | suggested
	case text.InList(word, suggestedCues):
		return suggested
	case text.InList(word, idleCues):
		return idle
	}
	return 0
}

// assignRoles reads from the words around each figure what it is said to be. Where they
// allow two readings, it keeps both.
func (r tokenList) assignRoles(figures []figure) {
	for i := range figures {
		f := &figures[i]
		start := 0
		end := len(r)
		var previous figure
		if i > 0 {
			previous = figures[i-1]
			start = min(previous.to, f.from)
		}
		if i+1 < len(figures) {
			end = max(figures[i+1].from, f.to)
		}
		before := r.roleBefore(*f, previous, start)
		after := r.roleAfter(*f, end)
		switch {
		case f.unit == percent:
			f.about = r.resourcesAround(*f)
			f.roles = (before | after) & (used | idle)
		case r.isWhole(*f, previous):
			f.roles = requested
		case after == idle && before&suggested == 0, after == suggested, before == 0:
			f.roles = after
		default:
			f.roles = before | after
		}
		// A program's threads are neither a request nor a measurement.
		isThreads := f.isOption && optionUnits[strings.Split(f.text, "=")[0]] == plain
		if f.unit == jobID || f.unit == line || isThreads {
			f.roles = 0
		}
	}
}

// isWhole is true of the 16 in "1 of its 16 cores".
func (r tokenList) isWhole(f, previous figure) bool {
	return previous.to > 0 && previous.unit != jobID && text.InList(r.at(previous.to), " of out / von sur ") && r.joins(previous, f)
}

func (r tokenList) roleBefore(f, previous figure, start int) role {
	at := f.from - 1
	for at >= start && (text.InList(r.at(at), determiners) || text.InList(r.at(at), " # sbatch pbs -l just only about ")) {
		at--
	}
	changes := slices.ContainsFunc(r[:f.from], func(word string) bool { return text.InList(strings.ToLower(word), changeCues) })
	switch word := r.at(at); {
	case word == "of" && r.at(at-1) == "instead", word == "than" && r.at(at-1) == "rather", word == "statt", word == "not" && r.at(at-1) == ",":
		return requested
	case text.InList(word, " to with → ") && changes:
		return suggested
	case word == "from" && changes, text.InList(word, changeCues):
		return requested
	case word == "by":
		return 0
	}
	// A word that is further away is as likely to be about something else.
	const reach = 6
	for at = f.from - 1; at >= max(start, f.from-reach); at-- {
		cue := cueOf(r.at(at))
		switch {
		case cue&suggested != 0 && r.isAboutNextRun(at):
			return suggested
		case cue != 0:
			return cue
		case text.InList(r.at(at), " but while whereas so which because since unless if when than with on same | ( "):
			return 0
		}
	}
	// A list goes on, as in "asked for 16 cores and 32 GiB".
	isNextInList := f.from-start <= 4 && previous.unit != f.unit && previous.unit != percent
	if isNextInList && !text.InList(r.at(previous.from-1), " of / the its ") && r.roleAfter(previous, f.from) == 0 {
		return previous.roles
	}
	return 0
}

func (r tokenList) isAboutNextRun(upTo int) bool {
	return slices.ContainsFunc(r[:upTo], func(word string) bool {
		return text.InList(strings.ToLower(word), " next should recommend suggest future ")
	}) ||
		upTo == 0 && text.InList(r.at(0), " ask request set use ")
}

func (r tokenList) roleAfter(f figure, end int) role {
	reach := 5
	if f.unit == percent {
		reach = 7
	}
	for at := f.from + 1; at < min(end, f.to+reach) && !text.InList(r.at(at), clauseEnds) && !text.InList(r.at(at), " ( it they with er "); at++ {
		if cue := cueOf(r.at(at)); cue != 0 && (f.unit != percent || cue&(used|idle) != 0) {
			return cue
		}
	}
	// In "15 of its 16 cores sat idle", the last word is about the first number.
	if r.at(f.to) == "of" {
		for at := end; at < len(r) && !text.InList(r.at(at), clauseEnds); at++ {
			if cue := cueOf(r.at(at)); cue == idle || cue == used {
				return cue
			}
		}
	}
	return 0
}

// resourcesAround returns those that a share's clause names.
func (r tokenList) resourcesAround(f figure) (named []unit) {
	for _, direction := range []int{-1, 1} {
		for at := f.from + direction; r.at(at) != "" && (!text.InList(r.at(at), clauseEnds) || r.at(at) == ":"); at += direction {
			if isDigit(r[at][0]) || r.at(at) == "with" {
				break // What follows is about another figure.
			}
			// "Busy 75% of the time" is no share of the time limit.
			isWhen := r.at(at) == "time" && r.at(at-1) == "the" && r.at(at+1) != "limit"
			if resource := resourceOf(r.at(at)); resource != plain && !isWhen {
				named = append(named, resource)
			}
		}
	}
	return named
}

func resourceOf(word string) unit {
	switch unitInfo := units()[word].unit; {
	case text.InList(word, " memory ram speicher arbeitsspeicher mémoire memoria "):
		return memory
	case text.InList(word, " time walltime runtime zeit temps tiempo "):
		return duration
	case unitInfo == cores || unitInfo == memory || unitInfo == duration || unitInfo == gpus:
		return unitInfo
	}
	return plain
}
