package router

import (
	"slices"
	"strings"

	"jobcoach/internal/text"
)

var (
	// A number with a unit, or one that is part of a word, an option or a date, is no job id.
	idOrAmount = text.Pattern(`(?i)(\bjob[ _]?(?:id|number|no\.?|nr\.?)?[ :=#]*|#|\b(?:array(?: job)? (?:of|size|(?:from )?\d+ to)|lines?|code|signal|exit|last|top|past|error|status|` +
		`task|index|element|all|year|` + monthPattern + `)[ ,]*|[\w=:/.$-]*[a-z=:/$-])?` +
		`(\d+(?:[_+]\d+|\[\d*\])?(?:\.[a-z][\w.-]*\w)?)([.,:/-]\d[\d:.-]*|(?:st|nd|rd|th)\b| ?(?:%|(?:more |extra |fewer )?(?:[kmgt]i?b?|gigs?|cores?|cpus?|threads?|nodes?|gpus?|ranks?|h|hrs?|hours?|mins?|minutes?|secs?|seconds?|days?|weeks?|months?|years?|times|files|inputs|samples|seeds|replica(?:te)?s)\b))?`)
	// counted follows a number of things, as in "3000 tiny jobs".
	counted = text.Pattern(`(?i)^(?:[ -](?:task|job|element)s?[ -]array|(?: or so)?(?: [\pL_-]+){0,2} (?:jobs|tasks|runs|ones|failures|crashes)| of (?:them|my|those|these)|[ -]tasks?)\b`)
	// notCounted begins with a word that ends the number's phrase, as in "is 4711 like other jobs".
	notCounted = text.Pattern(`(?i)^ (?:and|or|vs|to|with|like|has|have|had|in|is|was|use|fail|die)\b`)
	timeSince  = text.Pattern(`(?i)^ (?:ago|back|earlier|before)\b`)
	yearLead   = text.Pattern(`(?i)\b(?:in|during|since|of|\d+(?:st|nd|rd|th)?,?) $`)
	year       = text.Pattern(`^20[1-4]\d$`)
	// exitCodeMeaning is the end of "what does 137 mean".
	exitCodeMeaning = text.Pattern(`(?i)^1[2-5]\d (?:means?|stands? for)\b`)

	answeredJob = text.Pattern(`\b(?:[Jj]ob|[Aa]rray|[Tt]ask) (\d+(?:[_+]\d+|\[\d*\])?)`)
)

// JobIDs returns the job ids in a question.
func JobIDs(question string) (ids []string) {
	// Few arrays have as many tasks, and most clusters have had as many jobs.
	const longID = 5
	for _, at := range idOrAmount().FindAllStringSubmatchIndex(question, -1) {
		group := func(n int) string { return question[max(at[2*n], 0):max(at[2*n+1], 0)] }
		lead, number, unit, rest := strings.ToLower(group(1)), group(2), group(3), question[at[1]:]
		isNamed := strings.HasPrefix(lead, "job") && !strings.Contains(lead, "-") || lead == "#" || lead == "slurm-"
		isCount := len(number) < longID && counted().MatchString(rest) && !notCounted().MatchString(rest) || strings.HasPrefix(rest, " of them")
		isYear := year().MatchString(number) && yearLead().MatchString(question[:at[0]])
		isTask := strings.HasPrefix(lead, "task") && strings.ContainsAny(number, "_[")
		standsAlone := lead == "" && unit == "" && len(number) >= 3
		isExitCode := exitCodeMeaning().MatchString(question[at[0]:])
		isBare := standsAlone && !isCount && !isYear && !isExitCode
		isMore := strings.HasPrefix(unit, " more") || strings.HasPrefix(unit, " extra")
		hasOwnUnit := unit != "" && (unit[0] != ' ' || timeSince().MatchString(rest))
		hasOwnUnit = hasOwnUnit || isMore && len(number) < 3
		if isNamed && !hasOwnUnit || isBare || isTask {
			ids = append(ids, strings.TrimSuffix(number, ".out"))
		}
	}
	return ids
}

// AnsweredJobs returns the jobs that an answer names, each once.
func AnsweredJobs(answer string) (ids []JobID) {
	for _, m := range answeredJob().FindAllStringSubmatch(answer, -1) {
		if !slices.Contains(ids, JobID(m[1])) {
			ids = append(ids, JobID(m[1]))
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
