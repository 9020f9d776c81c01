package router

import (
	"strings"

	"jobcoach/internal/text"
)

var (
	// A number with a unit, or one that is part of a word, an option or a date, is no job id.
	idOrAmount = text.Pattern(`(?i)(\bjob[ _]?(?:id|number|no\.?|nr\.?)?[ :=#]*|#|\b(?:array(?: job)? (?:of|size|(?:from )?\d+ to)|lines?|code|signal|exit|last|top|past|error|status|` + monthNames + `)[ ,]*|[\w=:/.$-]*[a-z=:/$-])?` +
		`(\d+(?:[_+]\d+|\[\d*\])?(?:\.[a-z][\w.-]*\w)?)([.,:-]\d[\d:.-]*| ?(?:%|(?:[kmgt]i?b?|gigs?|cores?|cpus?|threads?|nodes?|gpus?|tasks?|ranks?|h|hrs?|hours?|mins?|minutes?|secs?|seconds?|days?|weeks?|months?|jobs|runs|times|files|inputs|samples|seeds|replica(?:te)?s|array tasks|array jobs)\b))?`)
	answeredJob = text.Pattern(`\b[Jj]ob (\d+(?:[_+]\d+|\[\d*\])?)`)
)

// JobIDs returns the job ids in a question.
func JobIDs(question string) (ids []string) {
	for _, m := range idOrAmount().FindAllStringSubmatch(question, -1) {
		lead := strings.ToLower(m[1])
		isNamed := strings.HasPrefix(lead, "job") && !strings.Contains(lead, "-") || lead == "#" || lead == "slurm-"
		isBareNumber := lead == "" && m[3] == "" && len(m[2]) >= 3
		if isNamed && (m[3] == "" || m[3][0] == ' ') || isBareNumber {
			ids = append(ids, strings.TrimSuffix(m[2], ".out"))
		}
	}
	return ids
}

var smallNumber = text.Pattern(`(?i)(\b(?:was|is|did|has|does|about|for|and|of|with|to|vs|seff|compare|cancel|why) )(\d{1,2})( ?[?!]| ?$|[.,](?: |$)| (?:and|vs|still|not|so|use|do|go|get|got|run|fail|stop|kill|die|cancel|restart|pend|wait|start|stuck|finish|efficien|wast|next))`)

// MarkSmallIDs writes "job" before each bare number under 100 for which isJob is true.
// Any other is more likely an amount.
func MarkSmallIDs(message string, isJob func(id string) bool) string {
	for at := 0; ; {
		m := smallNumber().FindStringSubmatchIndex(message[at:])
		if m == nil {
			return message
		}
		start := at + m[4]
		end := at + m[5]
		if isJob(message[start:end]) {
			message = message[:start] + "job " + message[start:]
			end += len("job ")
		}
		at = end
	}
}
