package guard

import (
	"slices"
	"strings"

	"jobcoach/internal/text"
)

// has reports whether a word of a list is among some of the tokens.
func (r tokenList) has(list string, from, to int) bool {
	return slices.ContainsFunc(r[min(from, to):to], func(word string) bool { return text.InList(strings.ToLower(word), list) })
}

// clauseStart returns the first token of the clause that holds the one at i.
func (r tokenList) clauseStart(i int) int {
	for i > 0 && !text.InList(r.at(i-1), " , : ; but — – aber mais pero ") {
		i--
	}
	return i
}

// isSupposed is true where a clause denies or only supposes what stands at i.
func (r tokenList) isSupposed(i int) bool {
	start := r.clauseStart(i)
	return r.at(start) == "had" || r.has(" if unless whether would could might may can not never didn't don't doesn't wenn falls würde nicht si ", start, i)
}

// plainRole is what the words right beside a figure say it is, and 0 wherever there is any doubt.
func (r tokenList) plainRole(f figure) role {
	at := f.from - 1
	for text.InList(r.at(at), hedges+"a only just merely at most exactly nur seulement que solo ") {
		at--
	}
	after := f.to
	for text.InList(r.at(after), " sat were was stayed went remained of memory ") {
		after++
	}
	word, pair := r.at(at), r.at(at-1)+" "+r.at(at)
	switch {
	case r.isSupposed(f.from), text.InList(r.at(after), " more too less fewer plus extra mehr "):
		return 0
	case text.InList(r.at(after), " idle unused "):
		if text.InList(word, determiners+"of ") {
			return 0
		}
		return idle
	case text.InList(word, " used consumed averaged peaked lasted nutzte verbrauchte utilisé usó utilizó "), pair == "ran for",
		text.InList(word, " kept keeps keeping ") && r.at(after) == "busy", pair == "is using", pair == "was using",
		word == "took" && f.unit == duration,
		text.InList(word, " was of ") && r.has(" peak efficiency ", max(0, at-2), at):
		return used
	case text.InList(word, " requested reserved booked "), pair == "asked for":
		return requested
	case pair == "ask for" && r.isAboutNextRun(at-1), text.InList(word, " request recommend suggest ") && r.isAboutNextRun(at):
		if r.has(" or alternatively again unless if still keep ", 0, len(r)) {
			return 0
		}
		return suggested
	}
	return 0
}

// plainResource is what a share is plainly of, as in "CPU efficiency was 6%" and "6% of its memory".
func (r tokenList) plainResource(f figure) unit {
	if at := f.to + 1; r.at(f.to) == "of" && text.InList(r.at(at), " its your their the ") && resourceOf(r.at(at+1)) != duration && r.at(at+2) != "memory" {
		return resourceOf(r.at(at + 1))
	}
	at := f.from - 1
	for text.InList(r.at(at), " was is of only just : ") {
		at--
	}
	if r.at(at) == "efficiency" && r.at(at-2) != "and" {
		return resourceOf(r.at(at - 1))
	}
	return plain
}
