package assistant

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"jobcoach/internal/text"
)

func among(word, list string) bool { return word != "" && strings.Contains(list, " "+word+" ") }

// keyWords are those that a slip of the keyboard is mended to, with their close neighbours.
var keyWords = strings.Fields(`efficient efficiency inefficient utilization memory pending waiting wasting wasted stopped killed cancelled restarted requeued
	request requested requests recommend partition partitions script scripts report summary summarize monthly walltime runtime maximum running warning writing
	working started starting skipped filled called resources mistakes limits submit submitted cluster testing casting pasting sending ending spending wanting`)

var longWord = text.Pattern(`\b[a-z]{6,}\b`)

// plainly is a question in lower case, with its slips mended.
func plainly(question string) string {
	question = strings.Join(strings.Fields(strings.NewReplacer("’", "", "'", "").Replace(strings.ToLower(question))), " ")
	return longWord().ReplaceAllStringFunc(question, func(word string) string {
		if near, ok := text.Nearest(word, keyWords); ok && near[0] == word[0] && (len(word) > 8 || sameLetters(word, near)) {
			return near
		}
		return word
	})
}

// sameLetters is true where letters were swapped, doubled or dropped, but none was changed.
func sameLetters(a, b string) bool {
	return len(a) <= len(b)+1 && len(b) <= len(a)+1 && strings.Trim(a, b) == ""
}

var (
	// A number with a unit, or one that is part of a word, an option or a date, is no job id.
	idOrAmount = text.Pattern(`(?i)(\bjob[ _]?(?:id|number|no\.?|nr\.?)?[ :=#]*|#|\b(?:array(?: job)? (?:of|size|(?:from )?\d+ to)|lines?|code|signal|exit|last|top|past|error|status|` + monthNames + `)[ ,]*|[\w=:/.$-]*[a-z=:/$-])?` +
		`(\d+(?:[_+]\d+|\[\d*\])?(?:\.[a-z][\w.-]*\w)?)([.,:-]\d[\d:.-]*| ?(?:%|(?:[kmgt]i?b?|gigs?|cores?|cpus?|threads?|nodes?|gpus?|tasks?|ranks?|h|hrs?|hours?|mins?|minutes?|secs?|seconds?|days?|weeks?|months?|jobs|runs|times|files|inputs|samples|seeds|replica(?:te)?s|array tasks|array jobs)\b))?`)
	answeredJob = text.Pattern(`\b[Jj]ob (\d+(?:[_+]\d+|\[\d*\])?)`)
)

func jobIDsIn(question string) (ids []string) {
	for _, m := range idOrAmount().FindAllStringSubmatch(question, -1) {
		lead := strings.ToLower(m[1])
		isNamed := strings.HasPrefix(lead, "job") && !strings.Contains(lead, "-") || lead == "#" || lead == "slurm-"
		if isNamed && (m[3] == "" || m[3][0] == ' ') || lead == "" && m[3] == "" && len(m[2]) >= 3 {
			ids = append(ids, strings.TrimSuffix(m[2], ".out"))
		}
	}
	return ids
}

const monthNames = `january|february|march|april|may|june|july|august|september|october|november|december`

var (
	namedMonth  = text.Pattern(`\b(?:(?:in|for|of|during|my) (may)|(` + strings.Replace(monthNames, "may|", "", 1) + `))\b(?: (20\d\d))?`)
	monthInFull = text.Pattern(`\b20\d\d-\d\d\b`)
)

// monthIn returns the month that a question names, as in 2026-03, or "".
func monthIn(question string, now time.Time) string {
	if m := namedMonth().FindStringSubmatch(question); m != nil {
		named, _ := time.Parse("January", m[1]+m[2])
		year, err := strconv.Atoi(m[3])
		if err != nil {
			year = now.Year()
			if named.Month() > now.Month() {
				year--
			}
		}
		return fmt.Sprintf("%d-%02d", year, named.Month())
	}
	switch {
	case strings.Contains(question, "last month"), strings.Contains(question, "previous month"):
		return now.AddDate(0, 0, -now.Day()).Format("2006-01")
	case strings.Contains(question, "this month"):
		return now.Format("2006-01")
	}
	return monthInFull().FindString(question)
}
