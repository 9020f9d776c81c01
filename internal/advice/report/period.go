package report

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"jobcoach/internal/text"
)

// Period is a stretch of time, which To is just past.
type Period struct{ From, To time.Time }

// maxYears is the longest period of a report.
const maxYears = 10

// MonthPeriod takes the start of a month.
func MonthPeriod(month time.Time) Period { return Period{month, month.AddDate(0, 1, 0)} }

// ParseDate reads a local year, month, day or moment, as the period that it names.
func ParseDate(written string, now time.Time) (Period, error) {
	switch written {
	case "today":
		written = now.Format(time.DateOnly)
	case "yesterday":
		written = now.AddDate(0, 0, -1).Format(time.DateOnly)
	}
	for _, form := range []struct {
		layout              string
		years, months, days int
	}{
		{layout: "2006", years: 1}, {layout: "2006-1", months: 1}, {layout: "2006-1-2", days: 1},
		{layout: "2006-1-2T15:04"}, {layout: "2006-1-2T15:04:05"}, {layout: time.RFC3339},
	} {
		from, err := time.ParseInLocation(form.layout, strings.Replace(written, " ", "T", 1), time.Local)
		if err == nil && from.Year() > 1970 {
			return Period{from.Local(), from.AddDate(form.years, form.months, form.days).Local()}, nil
		}
	}
	return Period{}, fmt.Errorf("%q is no date; write one such as 2026-03-04, 2026-03, 2026 or 2026-03-04T09:00", text.Clip(written, 40))
}

// ParsePeriod reads a month, or FIRST..LAST. LAST is included, and without it the period ends with today.
func ParsePeriod(written string, now time.Time) (Period, error) {
	first, last, isRange := strings.Cut(written, "..")
	if !isRange {
		month, err := ParseMonth(written)
		return MonthPeriod(month), err
	}
	if last == "" {
		last = "today"
	}
	from, err := ParseDate(first, now)
	if err != nil {
		return Period{}, err
	}
	to, err := ParseDate(last, now)
	switch {
	case err != nil:
		return Period{}, err
	case from.From.After(now):
		return Period{}, errors.New("that period has not begun")
	case !from.From.Before(to.To):
		return Period{}, errors.New("the period ends before it begins")
	case to.To.After(from.From.AddDate(maxYears, 0, 0)):
		return Period{}, fmt.Errorf("a report covers at most %d years", maxYears)
	}
	return Period{from.From, to.To}, nil
}

// IsMonth reports whether it is one whole calendar month.
func (p Period) IsMonth() bool {
	return p.From.Equal(MonthOf(p.From)) && p.To.Equal(p.From.AddDate(0, 1, 0))
}

// Since returns when the jobs that its report reads begin. A month's report has those before it as a trend.
func (p Period) Since() time.Time {
	if p.IsMonth() {
		return Since(p.From)
	}
	return p.From
}

// format writes the first and last day, or moment, with a word between.
func (p Period) format(dayLayout, between string) string {
	isMidnight := func(t time.Time) bool { return t.Hour()+t.Minute()+t.Second() == 0 }
	if !isMidnight(p.From) || !isMidnight(p.To) {
		return p.From.Format(dayLayout+" 15:04") + between + p.To.Format(dayLayout+" 15:04")
	}
	return p.From.Format(dayLayout) + between + p.To.AddDate(0, 0, -1).Format(dayLayout)
}
