package eval

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"jobcoach/internal/text"
)

// This file reads figures from an answer. It shares no code with the guard, so that
// a fault there cannot hide itself.

const number = `\b(\d+(?:\.\d+)?)`

var (
	percentForm   = text.Pattern(number + ` ?(?:%|per ?cent)`)
	sizeForm      = text.Pattern(number + ` ?([kmgt])(?:i?b|[a-z]{3}bytes?)?\b`)
	coresForm     = text.Pattern(number + `[ -](?:cores?|cpus?)(?:$|[^-\w])`)
	coresUsedForm = text.Pattern(number + `(?: cores?| cpus?)? (?:out )?of (?:the |its |your )?\d+ (?:\w+ )?(?:cores|cpus)`)
	coreHoursForm = text.Pattern(number + ` (?:core|cpu)[ -]hours`)
	clockForm     = text.Pattern(`\b(?:(\d+)-)?(\d+):(\d\d):(\d\d)\b`)
	spanForm      = text.Pattern(`\b(?:\d+(?:\.\d+)?[ -]?(?:days?|d|hours?|hrs?|h|minutes?|mins?|m)(?:,? and |,? )?)+(?:$|[^a-z])`)
	spanPart      = text.Pattern(`(\d+(?:\.\d+)?)[ -]?([dhm])`)
	thousands     = text.Pattern(`(\d),(\d{3})\b`)
	numberWord    = text.Pattern(`\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)\b`)
)

// plain is an answer in lower case, on one line, without emphasis and with small numbers as digits.
func plain(answer string) string {
	s := strings.NewReplacer("*", "", "`", "", "’", "'").Replace(strings.ToLower(answer))
	s = thousands().ReplaceAllString(strings.Join(strings.Fields(s), " "), "$1$2")
	words := strings.Fields("zero one two three four five six seven eight nine ten eleven twelve")
	return numberWord().ReplaceAllStringFunc(s, func(word string) string { return strconv.Itoa(slices.Index(words, word)) })
}

// value is 0 for a group that did not match.
func value(digits string) float64 {
	v, _ := strconv.ParseFloat(digits, 64)
	return v
}

func values(matches [][]string) (list []float64) {
	for _, m := range matches {
		list = append(list, value(m[1]))
	}
	return list
}

func percents(s string) []float64  { return values(percentForm().FindAllStringSubmatch(s, -1)) }
func cores(s string) []float64     { return values(coresForm().FindAllStringSubmatch(s, -1)) }
func coresUsed(s string) []float64 { return values(coresUsedForm().FindAllStringSubmatch(s, -1)) }
func coreHours(s string) []float64 { return values(coreHoursForm().FindAllStringSubmatch(s, -1)) }

// sizes are in bytes. GB counts as GiB, as it does to a scheduler.
func sizes(s string) (list []float64) {
	for _, m := range sizeForm().FindAllStringSubmatch(s, -1) {
		list = append(list, value(m[1])*math.Pow(1024, float64(1+strings.Index("kmgt", m[2]))))
	}
	return list
}

// spans are in seconds.
func spans(s string) (list []float64) {
	unit := map[string]float64{"d": day.Seconds(), "h": hour.Seconds(), "m": 60}
	for _, m := range clockForm().FindAllStringSubmatch(s, -1) {
		list = append(list, value(m[1])*unit["d"]+value(m[2])*unit["h"]+value(m[3])*unit["m"]+value(m[4]))
	}
	for _, span := range spanForm().FindAllString(s, -1) {
		last := 0.0
		for _, m := range spanPart().FindAllStringSubmatch(span, -1) {
			// In "3 h 5 min, 2 d" a larger unit begins another span, as between a table's columns.
			if unit[m[2]] >= last {
				list = append(list, 0)
			}
			last = unit[m[2]]
			list[len(list)-1] += value(m[1]) * last
		}
	}
	return list
}

// near allows for rounding, by 3% or by the slack, whichever is more.
func near(stated []float64, want, slack float64) bool {
	return slices.ContainsFunc(stated, func(v float64) bool { return math.Abs(v-want) <= max(0.03*want, slack) })
}
