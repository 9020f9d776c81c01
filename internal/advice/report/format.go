package report

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"jobcoach/internal/text"
)

// Figure writes a whole number with commas, and keeps one decimal of a small one.
func Figure(n float64) string {
	if n < 9.95 {
		return strings.TrimSuffix(strconv.FormatFloat(max(n, 0), 'f', 1, 64), ".0")
	}
	digits := strconv.FormatFloat(n, 'f', 0, 64)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

func count(n int, noun string) string {
	return strings.Replace(text.Count(n, noun), strconv.Itoa(n), Figure(float64(n)), 1)
}

const unknown = "-"

func (s Share) percent() string {
	if s.Requested == 0 {
		return unknown
	}
	return percent(s.Used / s.Requested)
}

func shown(name string) string { return text.Clip(text.Visible(name), 40) }

func monthName(month, form string) string {
	t, _ := time.Parse(monthLayout, month)
	return t.Format(form)
}
