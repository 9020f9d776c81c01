package router

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/advice/workload"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// Period is the days that a question is about. The zero value is all time.
type Period struct {
	From, To time.Time
}

const (
	weekdayNames = "sunday|monday|tuesday|wednesday|thursday|friday|saturday"
	maxLookBack  = 3660 * 24 * time.Hour
)

var (
	someNumber = `\d+|an?|(?:a )?couple(?: of)?|(?:a )?few|several|` + onesInWords

	namedDays = text.Pattern(`\b(?:(?:on |last |this )?(` + weekdayNames + `)|(today|tonight|this morning|this afternoon|(?:the )?day before yesterday|yesterday|last night|overnight|` +
		`this week|last week|this year|last year|(?:last |the |this )?weekend))s?\b`)
	lastSpan = text.Pattern(`\b(?:(?:the last|past) (?:(` + someNumber + `) )?|last (` + someNumber + `) )(hour|day|week|month|year)s?\b`)
	spanAgo  = text.Pattern(`\b(` + someNumber + `) (hour|day|week|month|year)s? (?:ago|back)\b`)

	sinceLead   = text.Pattern(`\b(?:since|after) (?:the )?$`)
	beforeLead  = text.Pattern(`\b(?:before|until) (?:the )?$`)
	modalVerb   = text.Pattern(`\b(?:can|could|may|will|would|should|to)\b(?: \S+){0,2} $`)
	rangeLead   = text.Pattern(`\b(?:between|from) (?:the )?$`)
	rangeMiddle = text.Pattern(`^ ?(?:and|to|until|-) ?(?:the )?$`)
)

// mention is a period, and where a question names it.
type mention struct {
	Period
	// month is set, as in 2026-03, where the words name one.
	month      string
	start, end int
}

// firstMention tries the narrowest forms first, so that "3 March" is not all of March.
func firstMention(question string, now time.Time) (mention, bool) {
	// "The last week of March" is not last week.
	if m, found := findMonth(question, now); found && strings.Contains(question[m.start:m.end], "week of") {
		return m, true
	}
	for _, find := range []func(string, time.Time) (mention, bool){findDate, findLastSpan, findSpanAgo, findNamedDays, findMonth} {
		if m, found := find(question, now); found {
			return m, true
		}
	}
	return mention{}, false
}

// parsePeriod reads the days that a question names, and returns its other words.
func parsePeriod(question string, now time.Time) (_ Period, month, rest string) {
	m, found := firstMention(question, now)
	if !found {
		return Period{}, "", question
	}
	before, after := question[:m.start], question[m.end:]
	switch last, hasLast := firstMention(after, now); {
	case hasLast && rangeLead().MatchString(before) && rangeMiddle().MatchString(after[:last.start]) && last.To.After(m.From):
		m.To, m.month, after = last.To, "", after[last.end:]
	case sinceLead().MatchString(before):
		m.To, m.month = now, ""
	case beforeLead().MatchString(before):
		m.Period, m.month = Period{m.From.Add(-maxLookBack), m.From}, ""
	}
	if m.To.After(now) && m.From.Before(now) {
		m.To = now
	}
	return m.Period, m.month, strings.Join(strings.Fields(before+after), " ")
}

// find returns the groups of a pattern's first match.
func find(p pattern, question string) (groups []string, m mention, found bool) {
	at := p().FindStringIndex(question)
	if at == nil {
		return nil, m, false
	}
	return p().FindStringSubmatch(question), mention{start: at[0], end: at[1]}, true
}

// countOf reads a number of hours, days or the like. It is 1 where none is written.
func countOf(written, unit string) int {
	n, _ := parseNumber(written)
	switch {
	case strings.Contains(written, "couple"):
		n = 2
	case isVague(written):
		n = 4
	}
	return int(min(max(n, 1), maxLookBack.Hours()/hoursIn[unit]))
}

func isVague(number string) bool { return strings.Contains(number, "few") || number == "several" }

var hoursIn = map[string]float64{"hour": 1, "day": 24, "week": 7 * 24, "month": 30.5 * 24, "year": 366 * 24}

func length(count int, unit string) time.Duration {
	return time.Duration(float64(count)*hoursIn[unit]) * time.Hour
}

func findLastSpan(question string, now time.Time) (mention, bool) {
	groups, m, found := find(lastSpan, question)
	// In "can a job last 2 days?", last is a verb.
	found = found && (groups[2] == "" || !modalVerb().MatchString(question[:m.start]))
	if found {
		m.Period = Period{now.Add(-length(countOf(groups[1]+groups[2], groups[3]), groups[3])), now}
	}
	return m, found
}

func findSpanAgo(question string, now time.Time) (mention, bool) {
	groups, m, found := find(spanAgo, question)
	if !found {
		return m, false
	}
	unit := groups[2]
	count := countOf(groups[1], unit)
	then := now.Add(-length(count, unit))
	switch {
	case isVague(groups[1]) || strings.Contains(groups[1], "couple"):
		m.Period = Period{now.Add(-length(count+2, unit)), now.Add(-length(1, unit))}
	case unit == "day":
		m.Period = daysBefore(now, count, 1)
	case unit == "week":
		m.Period = daysBefore(now, daysSince(now, time.Monday)+7*count, 7)
	default:
		// Nobody who says "two months ago" counts days.
		slack := length(1, unit) * 2 / 3
		m.Period = Period{then.Add(-slack), then.Add(slack)}
	}
	if unit == "month" {
		m.month = report.MonthOf(now).AddDate(0, -count, 0).Format(monthLayout)
	}
	return m, true
}

func findNamedDays(question string, now time.Time) (mention, bool) {
	groups, m, found := find(namedDays, question)
	if found {
		m.Period = periodByName(groups[1]+groups[2], now)
	}
	return m, found
}

func periodByName(name string, now time.Time) Period {
	switch day := slices.Index(strings.Split(weekdayNames, "|"), name); {
	case day >= 0:
		return daysBefore(now, daysSince(now, time.Weekday(day)), 1)
	case name == "yesterday":
		return daysBefore(now, 1, 1)
	case strings.HasSuffix(name, "yesterday"):
		return daysBefore(now, 2, 1)
	case name == "this year" || name == "last year":
		first := time.Date(now.Year(), 1, 1, 0, 0, 0, 0, now.Location())
		if name == "last year" {
			first = first.AddDate(-1, 0, 0)
		}
		return Period{first, first.AddDate(1, 0, 0)}
	case name == "last night" || name == "overnight":
		midnight := daysBefore(now, 0, 1).From
		return Period{midnight.Add(-6 * time.Hour), midnight.Add(8 * time.Hour)}
	case name == "this week":
		return daysBefore(now, daysSince(now, time.Monday), 7)
	case name == "last week":
		return daysBefore(now, daysSince(now, time.Monday)+7, 7)
	case name == "last weekend":
		return daysBefore(now, daysSince(now, time.Monday)+2, 2)
	case strings.HasSuffix(name, "weekend"):
		return daysBefore(now, daysSince(now, time.Saturday), 2)
	}
	return daysBefore(now, 0, 1)
}

// daysBefore returns length whole days, starting ago days before today.
func daysBefore(now time.Time, ago, length int) Period {
	first := time.Date(now.Year(), now.Month(), now.Day()-ago, 0, 0, 0, 0, now.Location())
	return Period{first, first.AddDate(0, 0, length)}
}

func daysSince(now time.Time, day time.Weekday) int { return (7 + int(now.Weekday()-day)) % 7 }

// IsSet is false if the question names no days.
func (p Period) IsSet() bool { return !p.To.IsZero() }

// Contains reports whether a time is in it.
func (p Period) Contains(t time.Time) bool { return !p.IsSet() || !t.Before(p.From) && t.Before(p.To) }

// Overlaps reports whether a job waited or ran in it.
func (p Period) Overlaps(j *job.Job) bool {
	return !p.IsSet() || workload.Submitted(j).Before(p.To) && (j.End.IsZero() || !j.End.Before(p.From))
}

// String gives dates, so that the user sees how their words were read.
func (p Period) String() string {
	first := p.From.Format(time.DateOnly)
	last := p.To.Add(-time.Nanosecond).Format(time.DateOnly)
	if p.To.Sub(p.From) == maxLookBack {
		return "up to " + last
	}
	if first >= last {
		return "on " + first
	}
	return fmt.Sprintf("from %s to %s", first, last)
}
