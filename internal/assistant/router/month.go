package router

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"jobcoach/internal/text"
)

const monthNames = `january|february|march|april|may|june|july|august|september|october|november|december`

var (
	namedMonth  = text.Pattern(`\b(?:(?:in|for|of|during|my) (may)|(` + strings.Replace(monthNames, "may|", "", 1) + `))\b(?: (20\d\d))?`)
	monthInFull = text.Pattern(`\b20\d\d-\d\d\b`)
)

// parseMonth returns the month that a question names, as in 2026-03, or "".
func parseMonth(question string, now time.Time) string {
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
