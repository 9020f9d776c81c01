package attempt

import (
	"cmp"
	"math"
	"strings"
	"time"

	"jobcoach/internal/job"
)

// Two records of one attempt can differ: a table clips names, a spreadsheet drops
// seconds, and a time without a zone may have been read in the wrong one.
const (
	// Time zones differ by multiples of zoneStep. A whole day is a daily job instead.
	zoneStep     = 15 * time.Minute
	maxZoneShift = 24*time.Hour - zoneStep
)

// keyTime is the start, on which all records of an attempt agree; a requeued job and a
// recycled id have another. A job that never ran has only its end.
func keyTime(j *job.Job) time.Time { return cmp.Or(j.Start, j.End) }

// mayBeSameJob compares all but the times of two records that have one id.
func mayBeSameJob(a, b *job.Job) bool {
	isUIDAndName := isNumber(a.User) != isNumber(b.User)
	return (namesAgree(a.User, b.User) || isUIDAndName) && namesAgree(a.Cluster, b.Cluster)
}

func isNumber(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

// namesAgree allows for a name that is missing or clipped.
func namesAgree(a, b string) bool {
	isMissing := a == "" || b == ""
	return a == b || isMissing || isClippedFrom(a, b) || isClippedFrom(b, a)
}

// isClippedFrom tells "christop+" for "christopher.lee", as sacct's table has it.
func isClippedFrom(clipped, full string) bool {
	start, isClipped := strings.CutSuffix(clipped, "+")
	return isClipped && clipped != full && strings.HasPrefix(full, start)
}

// lacksSeconds reports whether the times may have been rounded to minutes.
func lacksSeconds(j *job.Job) bool {
	return j.ZoneAssumed && (j.Start.Second() == 0 || j.End.Second() == 0)
}

// zoneShift is how far b's clock is ahead of a's.
func zoneShift(a, b *job.Job) time.Duration { return keyTime(b).Sub(keyTime(a)).Round(zoneStep) }

// isSameRunShifted reports whether two records that start at different times differ only
// by a time zone or by rounding. A job that repeats under one id can start on the quarter
// hour too, so all else that both know must agree.
func isSameRunShifted(a, b *job.Job) bool {
	if !a.ZoneAssumed && !b.ZoneAssumed {
		return false
	}
	tolerance := time.Second
	if lacksSeconds(a) || lacksSeconds(b) {
		tolerance = time.Minute
	}
	shift := zoneShift(a, b)
	agree := func(inA, inB time.Time) bool {
		return inA.IsZero() || inB.IsZero() || (inB.Sub(inA)-shift).Abs() < tolerance
	}
	if shift.Abs() > maxZoneShift || a.Start.IsZero() != b.Start.IsZero() || !agree(keyTime(a), keyTime(b)) {
		return false
	}
	// If the clocks changed meanwhile, these are shifted by another hour.
	agreeAcrossDST := func(inA, inB time.Time) bool {
		return agree(inA, inB) || agree(inA, inB.Add(time.Hour)) || agree(inA, inB.Add(-time.Hour))
	}
	sameSubmit := a.Submit.IsZero() || b.Submit.IsZero() || agreeAcrossDST(a.Submit, b.Submit)
	return sameSubmit && agreeAcrossDST(a.End, b.End) && outcomesAgree(a, b, tolerance)
}

func outcomesAgree(a, b *job.Job, tolerance time.Duration) bool {
	sameState := a.State == b.State || a.State == unknownState || b.State == unknownState
	sameLength := !a.Elapsed.Known || !b.Elapsed.Known || (a.Elapsed.Value-b.Elapsed.Value).Duration().Abs() < tolerance
	// The CPU time of a killed job depends on which columns a dump has.
	comparesCPU := a.CPU.Known && b.CPU.Known && a.State == job.Completed
	sameCPU := !comparesCPU || math.Abs(float64(a.CPU.Value-b.CPU.Value)) <= 0.01*float64(a.CPU.Value)
	return sameState && sameLength && sameCPU && namesAgree(a.Name, b.Name)
}

// WithoutZeros readies a name to be followed by a zero.
func WithoutZeros(name string) string { return strings.ReplaceAll(name, "\x00", `\0`) }
