package router

import (
	"fmt"
	"slices"
	"strings"
	"time"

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

var namedPeriod = text.Pattern(`\b(since )?(?:(today|this morning|this afternoon|(?:the )?day before yesterday|yesterday|last night|this week|last week|(?:last |the |this )?weekend|` +
	weekdayNames + `)s?|(?:the last|past) (?:(\d+|` + onesInWords + `) )?(hour|day|week)s?|(\d+|an?|` + onesInWords + `) (day|week)s? ago)\b`)

// parsePeriod reads the days that a question names, and returns its other words.
func parsePeriod(question string, now time.Time) (_ Period, rest string) {
	m := namedPeriod().FindStringSubmatch(question)
	if m == nil {
		return Period{}, question
	}
	var p Period
	switch n, _ := parseNumber(m[3] + m[5]); {
	case m[4] != "":
		hours := max(n, 1) * map[string]float64{"hour": 1, "day": 24, "week": 7 * 24}[m[4]]
		p = Period{now.Add(-time.Duration(min(hours, maxLookBack.Hours())) * time.Hour), now}
	case m[6] == "day":
		p = daysBefore(now, int(min(n, maxLookBack.Hours()/24)), 1)
	case m[6] == "week":
		p = daysBefore(now, daysSince(now, time.Monday)+7*int(min(n, maxLookBack.Hours()/24/7)), 7)
	default:
		p = periodByName(m[2], now)
	}
	if m[1] != "" || p.To.After(now) {
		p.To = now
	}
	return p, strings.Replace(question, m[0], "", 1)
}

func periodByName(name string, now time.Time) Period {
	switch day := slices.Index(strings.Split(weekdayNames, "|"), name); {
	case day >= 0:
		return daysBefore(now, daysSince(now, time.Weekday(day)), 1)
	case name == "yesterday":
		return daysBefore(now, 1, 1)
	case strings.HasSuffix(name, "yesterday"):
		return daysBefore(now, 2, 1)
	case name == "last night":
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
func (p Period) Overlaps(j job.Job) bool {
	return !p.IsSet() || j.Submit.Before(p.To) && (!j.State.Ended() || !j.End.Before(p.From))
}

// String gives dates, so that the user sees how their words were read.
func (p Period) String() string {
	first := p.From.Format(time.DateOnly)
	last := p.To.Add(-time.Nanosecond).Format(time.DateOnly)
	if first >= last {
		return "on " + first
	}
	return fmt.Sprintf("from %s to %s", first, last)
}
