package job

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"jobcoach/internal/text"
)

// Bytes is a size.
type Bytes int64

// Units are binary, as in every scheduler.
const (
	KiB Bytes = 1 << (10 * (iota + 1))
	MiB
	GiB
	TiB
)

// String writes the size for people, as in "29.1 GiB".
func (b Bytes) String() string {
	switch size := max(b, -b); {
	case size >= GiB:
		return strconv.FormatFloat(math.Round(float64(b)/float64(GiB)*10)/10, 'f', -1, 64) + " GiB"
	case size >= MiB:
		return fmt.Sprintf("%.0f MiB", float64(b)/float64(MiB))
	default:
		return fmt.Sprintf("%.0f KiB", float64(b)/float64(KiB))
	}
}

// In returns how many whole units hold the size.
func (b Bytes) In(unit Bytes) int64 { return int64((b + unit - 1) / unit) }

// RoundUp returns the size as a whole number of units.
func (b Bytes) RoundUp(unit Bytes) Bytes { return Bytes(b.In(unit)) * unit }

// Seconds is a length of time.
type Seconds float64

// Duration converts s, saturating where a Duration would overflow.
func (s Seconds) Duration() time.Duration {
	const maxSeconds = 200 * 365 * 24 * 3600
	return time.Duration(float64(min(s, maxSeconds)) * float64(time.Second))
}

// String writes the time for people, as in "2 h 5 min".
func (s Seconds) String() string {
	n := int64(math.Round(float64(s)))
	pair := func(major int64, majorUnit string, minor int64, minorUnit string) string {
		if minor == 0 {
			return fmt.Sprintf("%d %s", major, majorUnit)
		}
		return fmt.Sprintf("%d %s %d %s", major, majorUnit, minor, minorUnit)
	}
	switch {
	case s == Unlimited:
		return "unlimited"
	case n >= 86400:
		return pair(n/86400, "d", n%86400/3600, "h")
	case n >= 3600:
		return pair(n/3600, "h", n%3600/60, "min")
	case n >= 60:
		return pair(n/60, "min", n%60, "s")
	default:
		return fmt.Sprintf("%d s", n)
	}
}

var writtenSize = text.Pattern(`(?i)^(\d{1,9}(?:\.\d+)?) ?([kmgt])(?:i?b)?$`)

// ParseBytes reads a size that a person wrote, such as "8G" or "1.5 GiB".
func ParseBytes(s string) (Bytes, error) {
	m := writtenSize().FindStringSubmatch(s)
	if m == nil && s != "0" {
		return 0, errors.New("write a size with its unit, such as 500M or 8G")
	}
	if m == nil {
		return 0, nil
	}
	n, _ := strconv.ParseFloat(m[1], 64)
	unit := KiB << (10 * strings.Index("kmgt", strings.ToLower(m[2])))
	return Bytes(min(n*float64(unit), 1<<60)), nil
}
