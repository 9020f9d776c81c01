package assistant

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// period is the days that a question is about. The zero one is all time.
type period struct {
	from, to time.Time
}

const (
	weekdayNames = "sunday|monday|tuesday|wednesday|thursday|friday|saturday"
	longestPast  = 3660 * 24 * time.Hour
)

var namedPeriod = text.Pattern(`\b(since )?(?:(today|this morning|this afternoon|(?:the )?day before yesterday|yesterday|last night|this week|last week|(?:last |the |this )?weekend|` +
	weekdayNames + `)s?|(?:the last|past) (?:(\d+|` + onesInWords + `) )?(hour|day|week)s?|(\d+|an?|` + onesInWords + `) (day|week)s? ago)\b`)

// periodIn reads the days that a question names, and returns its other words.
func periodIn(question string, now time.Time) (_ period, rest string) {
	m := namedPeriod().FindStringSubmatch(question)
	if m == nil {
		return period{}, question
	}
	var p period
	switch n, _ := numberOf(m[3] + m[5]); {
	case m[4] != "":
		hours := max(n, 1) * map[string]float64{"hour": 1, "day": 24, "week": 7 * 24}[m[4]]
		p = period{now.Add(-time.Duration(min(hours, longestPast.Hours())) * time.Hour), now}
	case m[6] == "day":
		p = daysBefore(now, int(min(n, longestPast.Hours()/24)), 1)
	case m[6] == "week":
		p = daysBefore(now, sinceDay(now, time.Monday)+7*int(min(n, longestPast.Hours()/24/7)), 7)
	default:
		p = periodCalled(m[2], now)
	}
	if m[1] != "" || p.to.After(now) {
		p.to = now
	}
	return p, strings.Replace(question, m[0], "", 1)
}

func periodCalled(name string, now time.Time) period {
	switch day := slices.Index(strings.Split(weekdayNames, "|"), name); {
	case day >= 0:
		return daysBefore(now, sinceDay(now, time.Weekday(day)), 1)
	case name == "yesterday":
		return daysBefore(now, 1, 1)
	case strings.HasSuffix(name, "yesterday"):
		return daysBefore(now, 2, 1)
	case name == "last night":
		midnight := daysBefore(now, 0, 1).from
		return period{midnight.Add(-6 * time.Hour), midnight.Add(8 * time.Hour)}
	case name == "this week":
		return daysBefore(now, sinceDay(now, time.Monday), 7)
	case name == "last week":
		return daysBefore(now, sinceDay(now, time.Monday)+7, 7)
	case name == "last weekend":
		return daysBefore(now, sinceDay(now, time.Monday)+2, 2)
	case strings.HasSuffix(name, "weekend"):
		return daysBefore(now, sinceDay(now, time.Saturday), 2)
	}
	return daysBefore(now, 0, 1)
}

// daysBefore is so many whole days, of which the first was some days ago.
func daysBefore(now time.Time, ago, length int) period {
	first := time.Date(now.Year(), now.Month(), now.Day()-ago, 0, 0, 0, 0, now.Location())
	return period{first, first.AddDate(0, 0, length)}
}

func sinceDay(now time.Time, day time.Weekday) int { return (7 + int(now.Weekday()-day)) % 7 }

func (p period) isSet() bool { return !p.to.IsZero() }

func (p period) holds(t time.Time) bool { return !p.isSet() || !t.Before(p.from) && t.Before(p.to) }

// saw reports whether a job waited or ran in it.
func (p period) saw(j job.Job) bool {
	return !p.isSet() || j.Submit.Before(p.to) && (!j.State.Ended() || !j.End.Before(p.from))
}

// String gives dates, so that the asker sees how their words were read.
func (p period) String() string {
	first := p.from.Format(time.DateOnly)
	last := p.to.Add(-time.Nanosecond).Format(time.DateOnly)
	if first >= last {
		return "on " + first
	}
	return fmt.Sprintf("from %s to %s", first, last)
}
