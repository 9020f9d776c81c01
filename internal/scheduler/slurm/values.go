package slurm

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// number reads a count. Words such as "N/A" and "Partition_Limit" give 0.
func number(s string) int {
	if n, ok := digits(s); ok && n <= math.MaxInt32 {
		return int(n)
	}
	return 0
}

// digits, unlike strconv, allocates no error. A dump has millions of blanks.
func digits(s string) (n int64, ok bool) {
	for i := range len(s) {
		if s[i] < '0' || s[i] > '9' {
			return 0, false
		}
		n = n*10 + int64(s[i]-'0')
	}
	return n, s != "" && len(s) <= 18
}

// decimal reads digits with an optional fraction.
func decimal(s string) (float64, bool) {
	whole, fraction, hasFraction := strings.Cut(s, ".")
	n, ok := digits(whole)
	if !ok || !hasFraction {
		return float64(n), ok
	}
	if _, ok = digits(fraction); !ok {
		return 0, false
	}
	value, err := strconv.ParseFloat(s, 64)
	return value, err == nil
}

// amount reads a count of cores or nodes, which sacct may shorten to "1.50K".
func amount(s string) int { return int(min(size(s, 1), math.MaxInt32)) }

func name(s string) string {
	if s == "(null)" || s == "N/A" {
		return ""
	}
	return s
}

// parseTime reads epoch seconds, as SLURM_TIME_FORMAT=%s prints them, or an ISO
// time, which is local unless it names its zone.
func parseTime(s string) time.Time {
	if n, ok := digits(s); ok && n > 0 && n < 1<<36 {
		return time.Unix(n, 0).UTC()
	}
	const length = len(time.DateTime)
	if len(s) < length {
		s = withSeconds(s)
	}
	if len(s) < length || s[10] != 'T' && s[10] != ' ' {
		return time.Time{}
	}
	var t time.Time
	if whole, _, _ := strings.Cut(s, "."); isLocalTime(s) && len(whole) == length {
		t = parseLocalTime(whole)
	} else {
		t = parseZonedTime(s[:10] + "T" + s[11:])
	}
	if t.Unix() <= 0 || t.Unix() >= 1<<36 {
		return time.Time{}
	}
	return t.UTC()
}

// parseZonedTime reads an ISO time whose offset may lack its colon.
func parseZonedTime(s string) time.Time {
	t, _ := time.Parse(time.RFC3339, s)
	if t.IsZero() {
		t, _ = time.Parse("2006-01-02T15:04:05-0700", s)
	}
	return t
}

// withSeconds fills out "2026-03-04 9:00", as a spreadsheet or SLURM_TIME_FORMAT shortens a time.
func withSeconds(s string) string {
	const dateLength = len(time.DateOnly) + 1
	if len(s) < dateLength+len("9:00") {
		return s
	}
	date := s[:dateLength]
	clock := s[dateLength:]
	if clock[1] == ':' {
		clock = "0" + clock
	}
	if len(clock) == len("09:00") && clock[2] == ':' {
		clock += ":00"
	}
	return date + clock
}

// isLocalTime reports whether a time is a date and clock time without a zone.
func isLocalTime(s string) bool {
	_, clock, hasClock := strings.Cut(s, ":")
	return hasClock && strings.Trim(clock, "0123456789:.") == ""
}

// parseLocalTime is several times as fast as time.Parse, and a dump's row has three.
func parseLocalTime(s string) time.Time {
	maxima := [...]int64{9999, 12, 31, 23, 59, 60}
	var n [len(maxima)]int
	for i, part := range [...]string{s[:4], s[5:7], s[8:10], s[11:13], s[14:16], s[17:]} {
		value, ok := digits(part)
		if !ok || value > maxima[i] || value == 0 && i < 3 {
			return time.Time{}
		}
		n[i] = int(value)
	}
	return time.Date(n[0], time.Month(n[1]), n[2], n[3], n[4], n[5], 0, time.Local)
}

// duration reads [[days-]hours:]minutes:seconds, which is not the grammar of requests.
func duration(s string) (unknown job.Maybe[job.Seconds]) {
	days, clock, hasDays := strings.Cut(s, "-")
	if !hasDays {
		days, clock = "0", s
	}
	hours, clock, _ := strings.Cut(clock, ":")
	minutes, seconds, hasHours := strings.Cut(clock, ":")
	if !hasHours {
		hours, minutes, seconds = "0", hours, minutes
	}
	total, ok := decimal(seconds)
	hasSeconds := ok && total < 100 && len(seconds) >= 2
	if !hasSeconds || hasDays && !hasHours {
		return unknown
	}
	units := [...]int64{86400, 3600, 60}
	for i, part := range [...]string{days, hours, minutes} {
		n, ok := digits(part)
		if !ok || len(part) > 9 {
			return unknown
		}
		total += float64(n * units[i])
	}
	return job.Some(job.Seconds(total))
}

// size reads "3204K" or "1.25T". What a bare number counts depends on the field.
func size(s string, bare job.Bytes) job.Bytes {
	const absurd = 1 << 56
	if n, ok := scaled(s, bare); ok && n <= absurd {
		return job.Bytes(n)
	}
	return 0
}

func scaled(s string, unit job.Bytes) (float64, bool) {
	if s == "" {
		return 0, false
	}
	if power := strings.IndexByte("KMGTP", s[len(s)-1]); power >= 0 {
		s = s[:len(s)-1]
		unit = job.KiB << (10 * power)
	}
	n, ok := decimal(s)
	return n * float64(unit), ok
}

// tres is a list of trackable resources, such as "cpu=4,mem=32G,gres/gpu=2".
type tres string

func (t tres) get(resource string) string {
	for entry := range strings.SplitSeq(string(t), ",") {
		if key, value, _ := strings.Cut(entry, "="); key == resource {
			return value
		}
	}
	return ""
}

// gpus does not count twice where both the total and the types are listed.
func (t tres) gpus() int {
	typed := 0
	for entry := range strings.SplitSeq(string(t), ",") {
		if key, value, _ := strings.Cut(entry, "="); strings.HasPrefix(key, "gres/gpu:") {
			typed += number(value)
		}
	}
	return max(number(t.get("gres/gpu")), typed)
}

// state drops the comment from "CANCELLED by 4021".
func state(s string) job.State {
	word, _, _ := strings.Cut(s, " ")
	return job.State(strings.ToLower(strings.TrimSuffix(word, "+")))
}

// maxNodes bounds the expansion of a node list.
const maxNodes = 100_000

var nodeGroup = text.Pattern(`(?:[^,\[]|\[[^\]]*\])+`)

// nodeNames expands "n[01-03,7],gpu1".
func nodeNames(list string) []string {
	if list == "None assigned" || name(list) == "" {
		return nil
	}
	if !strings.ContainsAny(list, ",[") {
		return []string{list}
	}
	var names []string
	for _, group := range nodeGroup().FindAllString(list, -1) {
		names = expandNodes(names, "", group)
	}
	return names
}

func expandNodes(names []string, done, rest string) []string {
	prefix, rest, bracket := strings.Cut(rest, "[")
	if len(names) >= maxNodes {
		return names
	}
	if !bracket {
		return append(names, done+prefix)
	}
	ranges, rest, _ := strings.Cut(rest, "]")
	for span := range strings.SplitSeq(ranges, ",") {
		first, last, _ := strings.Cut(span, "-")
		for n := number(first); n <= max(number(first), number(last)) && len(names) < maxNodes; n++ {
			names = expandNodes(names, fmt.Sprintf("%s%s%0*d", done, prefix, min(len(first), 16), n), rest)
		}
	}
	return names
}
