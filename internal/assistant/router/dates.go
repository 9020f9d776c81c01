package router

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/text"
)

const (
	monthNames   = `january|february|march|april|may|june|july|august|september|october|november|december`
	monthPattern = monthNames + `|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec`
	monthLayout  = "2006-01"
	dayPattern   = `([0-3]?\d)(?:st|nd|rd|th)?`
)

var (
	dateInFull = text.Pattern(`\b20\d\d-\d\d?-\d\d?\b`)
	namedDate  = text.Pattern(`\b(?:(` + monthPattern + `)\.? (?:the )?` + dayPattern + `|` + dayPattern + `\.? (?:of )?(` + monthPattern + `))\b(?:,? (20\d\d))?`)
	christmas  = text.Pattern(`\b(?:christmas|xmas)(?: eve| day)?\b`)
	dayAlone   = text.Pattern(`\b(?:on|from|since|and|to) (the ([0-3]?\d)(?:st|nd|rd|th))\b( (?:job|run|one|last|latest|task|time|cluster|gpu|array|line|attempt)\b)?`)

	// "May" is a month only after a word such as "in".
	namedMonth = text.Pattern(`\b(?:(early|mid|late|(?:the )?(?:start|beginning|middle|end|(?:first|second|third|last) (?:week|half)) of)[ -])?` +
		`(?:(` + strings.Replace(monthPattern, "may|", "", 1) + `|(?:this|last|previous|the) month)s?|(?:in|for|of|during|my|since) (may))\b(?: (20\d\d))?`)
	monthInFull = text.Pattern(`\b20\d\d-\d\d\b`)
	yearAlone   = text.Pattern(`\b(?:in|during|of) (20[1-4]\d)\b`)
)

// monthNumber is 0 for a word that is no month.
func monthNumber(name string) time.Month {
	return time.Month(1 + slices.IndexFunc(strings.Split(monthNames, "|"), func(full string) bool { return strings.HasPrefix(full, name) }))
}

// lastSuch returns a date of the given year, or else the last that has begun.
func lastSuch(writtenYear string, month time.Month, day int, now time.Time) time.Time {
	year, err := strconv.Atoi(writtenYear)
	date := time.Date(cmp.Or(year, now.Year()), month, day, 0, 0, 0, 0, now.Location())
	if err != nil && date.After(now) {
		return date.AddDate(-1, 0, 0)
	}
	return date
}

func findDate(question string, now time.Time) (mention, bool) {
	oneDay := func(m mention, day time.Time) (mention, bool) {
		m.Period = Period{day, day.AddDate(0, 0, 1)}
		return m, true
	}
	if groups, m, found := find(dateInFull, question); found {
		if day, err := time.ParseInLocation("2006-1-2", groups[0], now.Location()); err == nil {
			return oneDay(m, day)
		}
	}
	if _, m, found := find(christmas, question); found {
		first := lastSuch("", time.December, 24, now)
		m.Period = Period{first, first.AddDate(0, 0, 3)}
		return m, true
	}
	if groups, m, found := find(namedDate, question); found {
		day, _ := strconv.Atoi(groups[2] + groups[3])
		return oneDay(m, lastSuch(groups[5], monthNumber(groups[1]+groups[4]), day, now))
	}
	at := dayAlone().FindStringSubmatchIndex(question)
	if at == nil || at[6] >= 0 {
		return mention{}, false
	}
	number, _ := strconv.Atoi(question[at[4]:at[5]])
	month := report.MonthOf(now)
	if number > now.Day() {
		month = month.AddDate(0, -1, 0)
	}
	return oneDay(mention{start: at[2], end: at[3]}, month.AddDate(0, 0, number-1))
}

func findMonth(question string, now time.Time) (mention, bool) {
	whole := func(m mention, first time.Time) mention {
		m.Period, m.month = Period{first, first.AddDate(0, 1, 0)}, first.Format(monthLayout)
		return m
	}
	if groups, m, found := find(monthInFull, question); found {
		first, err := time.ParseInLocation(monthLayout, groups[0], now.Location())
		return whole(m, first), err == nil
	}
	groups, m, found := find(namedMonth, question)
	if !found || groups[2] == "the month" && groups[1] == "" {
		return findYear(question, now)
	}
	first := report.MonthOf(now)
	switch name := groups[2] + groups[3]; name {
	case "last month", "previous month":
		first = first.AddDate(0, -1, 0)
	case "this month", "the month":
	default:
		first = lastSuch(groups[4], monthNumber(name), 1, now)
	}
	return whole(m, first).narrowed(groups[1]), true
}

// narrowed takes words such as "early". The parts of a month overlap, as they do in speech.
func (m mention) narrowed(part string) mention {
	switch {
	case part == "":
		return m
	case strings.Contains(part, "last week"):
		m.From = m.To.AddDate(0, 0, -7)
	case strings.Contains(part, "week"):
		m.From = m.From.AddDate(0, 0, 7*placeOf(strings.Fields(strings.TrimPrefix(part, "the "))[0]))
		m.To = m.From.AddDate(0, 0, 7)
	case strings.Contains(part, "first half"):
		m.To = m.From.AddDate(0, 0, 15)
	case strings.Contains(part, "half"):
		m.From = m.From.AddDate(0, 0, 15)
	case strings.Contains(part, "mid"):
		m.Period = Period{m.From.AddDate(0, 0, 9), m.From.AddDate(0, 0, 21)}
	case part == "late" || strings.Contains(part, "end"):
		m.From = m.From.AddDate(0, 0, 18)
	default:
		m.To = m.From.AddDate(0, 0, 12)
	}
	m.month = ""
	return m
}

func findYear(question string, now time.Time) (mention, bool) {
	groups, m, found := find(yearAlone, question)
	if found {
		first := lastSuch(groups[1], time.January, 1, now)
		m.Period = Period{first, first.AddDate(1, 0, 0)}
	}
	return m, found
}
