package router

import (
	"slices"
	"strings"

	"jobcoach/internal/text"
)

// MentionsScriptFile is true of a message with a file name such as job.sh.
func MentionsScriptFile(message string) bool { return scriptFile().MatchString(message) }

// MentionsThisScript is true of "check this script".
func MentionsThisScript(message string) bool { return thisScriptCue().MatchString(normalise(message)) }

// MentionsLatest is true of "my last job".
func MentionsLatest(message string) bool { return latestCue().MatchString(normalise(message)) }

// MentionsFailure is true of "why did it crash?".
func MentionsFailure(message string) bool { return failureCue().MatchString(normalise(message)) }

// MentionsManyJobs is true of "my jobs" and "did anything fail?".
func MentionsManyJobs(message string) bool {
	normalised := normalise(message)
	return manyJobsCue().MatchString(normalised) || strings.Contains(normalised, "anything")
}

var possessive = text.Pattern(`(\pL+)['’]s (?:(?:last|latest|recent|worst|running|monthly) )?(?:jobs?|runs?|usage|month|report|efficiency)\b`)

// MentionsOtherUser is true of "bob's jobs", unless user is bob.
func MentionsOtherUser(message, user string) bool {
	const notUsers = " today yesterday night morning week weekend month year what how where when who it that there here let job run script program "
	m := possessive().FindStringSubmatch(strings.ToLower(message))
	if m == nil {
		return false
	}
	owner := m[1]
	isDate := slices.Contains(strings.Split(weekdayNames+"|"+monthNames, "|"), owner)
	return owner != strings.ToLower(user) && !text.InList(owner, notUsers) && !isDate
}

// JobNameMatcher returns a test of whether the message calls a job by a name, as in "my align job".
func JobNameMatcher(message string) func(name string) bool {
	isSeparator := func(r rune) bool { return strings.ContainsRune(` ,?!"'`, r) }
	words := " " + strings.Join(strings.FieldsFunc(message, isSeparator), " ") + " "
	return func(name string) bool {
		if name == "" || text.InList(name, " my the a this that last next ") {
			return false
		}
		// A name such as run_3 is no English word, so it needs no "job" beside it.
		if strings.ContainsAny(name, "_.-0123456789") && text.InList(name, words) {
			return true
		}
		return text.InList(name+" job", words) || text.InList(name+" run", words) || text.InList("job "+name, words)
	}
}
