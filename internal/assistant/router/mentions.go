package router

import (
	"slices"
	"strings"
	"time"

	"jobcoach/internal/text"
)

// MentionsScriptFile is true of a message with a file name such as job.sh.
func MentionsScriptFile(message string) bool { return scriptFile().MatchString(message) }

// MentionsThisScript is true of "check this script".
func MentionsThisScript(message string) bool {
	return thisScriptCue().MatchString(correctTypos(lower(message)))
}

var possessive = text.Pattern(`(\pL+)['’]s (?:(?:last|latest|recent|worst|running|monthly|failed|gpu) )?(?:jobs?|runs?|usage|month|report|efficiency|array)\b`)

// barePossessive is one without its apostrophe, or a name after "of".
var barePossessive = text.Pattern(`\b(?:show|me|list|see|are|were|about|did|at) (\pL{2,})s (?:jobs?|runs?|usage)\b`)

var namedRunner = text.Pattern(`\bwhat(?:'?s| is| was| did| has| jobs (?:is|did|has)) (\pL{2,}) (?:been )?(?:running|run|submit\w*)\b`)

var namedSpender = text.Pattern(`\bhow much (?:has|did|does) (\pL{2,}) (?:use|spen|wast|burn)`)

var namedRunnerInClause = text.Pattern(`\bwhat (\pL{2,}) (?:is|was|has been) running\b`)

// MentionsOtherUser is true of "bob's jobs", unless user is bob.
func MentionsOtherUser(message, user string) bool {
	const notUsers = " today yesterday night morning week weekend month year what how where when who it that there here let job run script program cluster array pipeline "
	message = strings.ToLower(message)
	m := possessive().FindStringSubmatch(message)
	if typed := barePossessive().FindStringSubmatch(message); m == nil && typed != nil && !isEveryday(typed[1]+"s") {
		m = typed
	}
	for _, named := range []pattern{namedRunner, namedRunnerInClause, namedSpender} {
		if runner := named().FindStringSubmatch(message); m == nil && runner != nil && !isEveryday(runner[1]) {
			m = runner
		}
	}
	if m == nil {
		return false
	}
	owner := m[1]
	// "My labmate's jobs start before mine" asks nothing of theirs.
	if strings.Contains(message, "mine") {
		return false
	}
	isDate := slices.Contains(strings.Split(weekdayNames+"|"+monthNames, "|"), owner)
	return owner != strings.ToLower(user) && !text.InList(owner, notUsers) && !isDate
}

// OtherWords returns a message's words that the router has no use for, and that so may name a user or an account.
func OtherWords(message string) (words []string) {
	for word := range strings.FieldsSeq(strings.ToLower(message)) {
		word = strings.Trim(strings.TrimSuffix(strings.TrimSuffix(strings.Trim(word, "?!.,:;"), "'s"), "’s"), `"'()`)
		if len(word) > 1 && !isEveryday(strings.ReplaceAll(word, "'", "")) {
			words = append(words, word, strings.TrimSuffix(word, "s")) // As in "judys jobs".
		}
	}
	return words
}

// IsHowTo is true of "how do I ...".
func IsHowTo(message string) bool { return howToCue().MatchString(lower(message)) }

// PeriodIn returns the days that a message names.
func PeriodIn(message string, now time.Time) Period {
	p, _, _ := parsePeriod(lower(message), now)
	return p
}
