package attempt

import (
	"time"

	"jobcoach/internal/job"
)

// unknownState is that of a job from a dump without states.
const unknownState = "unknown"

// combine makes one record of two of the same attempt. Where they disagree the fuller
// one is right, and of two that are equally full the newer.
func combine(stored, newer job.Job) job.Job {
	best, rest := newer, stored
	if knownFields(&stored) > knownFields(&newer) {
		best, rest = stored, newer
	}
	alignTimes(&best, &rest)
	combined := filledIn(best, rest)
	combined.ID = stored.ID
	combined.ZoneAssumed = best.ZoneAssumed
	if best.State == unknownState {
		combined.State = rest.State
	}
	// A record without steps does not show that one of them was killed.
	if rest.SchedulerState == combined.State {
		combined.State = rest.State
	}
	if isNumber(best.User) && rest.User != "" {
		combined.User = rest.User
	}
	restNames := clippable(&rest)
	for i, name := range clippable(&combined) {
		if isClippedFrom(*name, *restNames[i]) && len(*restNames[i]) >= len(*name)-1 {
			*name = *restNames[i]
		}
	}
	combineUse(&combined, &best, &rest)
	return combined
}

func clippable(j *job.Job) []*string {
	return []*string{&j.User, &j.Cluster, &j.Name, &j.Account, &j.Queue, &j.QOS, &j.Reservation}
}

// knownFields counts what a scheduler's record can tell, and not what we add to it.
func knownFields(j *job.Job) (count int) {
	for _, name := range clippable(j) {
		if *name != "" && (*name)[len(*name)-1] != '+' {
			count++
		}
	}
	for _, isKnown := range []bool{
		j.State != unknownState, len(j.Nodes) > 0, !j.Submit.IsZero(), !j.Start.IsZero(), j.Cores > 0, j.GPUs > 0,
		j.TimeLimit != 0, j.Mem > 0, j.Elapsed.Known, j.CPU.Known, j.MemPeak > 0, j.VMemPeak > 0, j.GPUsUsed.Known,
	} {
		if isKnown {
			count++
		}
	}
	return count
}

// alignTimes gives best the more exact times of the two, and puts rest on the same clock.
func alignTimes(best, rest *job.Job) {
	exact, other := best, rest
	if timeQuality(rest) > timeQuality(best) {
		exact, other = rest, best
	}
	shift := zoneShift(other, exact)
	exactTimes := []time.Time{exact.Submit, exact.Start, exact.End}
	for i, t := range []*time.Time{&other.Submit, &other.Start, &other.End} {
		if !exactTimes[i].IsZero() {
			*t = exactTimes[i]
		} else if !t.IsZero() {
			*t = t.Add(shift)
		}
	}
	other.ZoneAssumed = exact.ZoneAssumed
}

func timeQuality(j *job.Job) int {
	switch {
	case !j.ZoneAssumed:
		return 2
	case j.Start.Second() != 0 || j.End.Second() != 0:
		return 1
	}
	return 0
}

// combineUse goes by the figures themselves, however full the records are: one that
// lacks some of a job's steps shows too little, and looks no different.
func combineUse(into, best, rest *job.Job) {
	if rest.Profile != nil && best.Profile == nil {
		best, rest = rest, best
	}
	// An agent's figures are not replaced by the scheduler's.
	isFromAgent := best.Profile != nil && rest.Profile == nil

	memory, other := best, rest
	if best.MemPeak == 0 && rest.MemPeak > 0 || !isFromAgent && hasBetterPeak(rest, best) {
		memory, other = rest, best
	}
	into.MemPeak = memory.MemPeak
	into.MemPeakFloor = memory.MemPeakFloor
	into.MemUneven = memory.MemUneven
	into.MemSource = memory.MemSource
	into.MemHasCache = memory.MemHasCache || other.MemHasCache && other.MemPeak == memory.MemPeak
	into.VMemPeak = max(memory.VMemPeak, other.VMemPeak)
	if memory.MemPeak > 0 && other.MemPeak > 0 {
		into.Interactive = memory.Interactive
	}

	cpu := memory
	keepsAgentsCPU := isFromAgent && memory == best
	if !cpu.CPU.Known && other.CPU.Known || other.CPU.Value > cpu.CPU.Value && !keepsAgentsCPU {
		cpu = other
	}
	if cpu.CPU.Known {
		into.CPU, into.FirstNodeOnly = cpu.CPU, cpu.FirstNodeOnly
	}
}

// hasBetterPeak prefers a peak without the file cache, then a measured one to an upper bound
// that allows it, and else the larger.
func hasBetterPeak(j, than *job.Job) bool {
	allows := func(bound, measured *job.Job) bool {
		return bound.MemPeakFloor > 0 && measured.MemPeakFloor == 0 &&
			measured.MemPeak >= bound.MemPeakFloor-bound.MemPeakFloor/100 // sacct rounds sizes
	}
	switch {
	case (j.MemSource == "") != (than.MemSource == ""):
		return j.MemSource != ""
	case allows(than, j):
		return true
	case allows(j, than):
		return false
	}
	return j.MemPeak > than.MemPeak
}

// filledIn adds to a record what another knows and it does not.
func filledIn(j, other job.Job) job.Job {
	from := packedFields(&other)
	for i, field := range packedFields(&j) {
		if number, text := flatten(field); number != 0 || text != "" {
			continue
		}
		number, text := flatten(from[i])
		if !setNumber(field, number) && text != "" {
			_ = setText(field, text) // flatten wrote it, so it can be read
		}
	}
	return j
}
