package render

import (
	"fmt"

	"jobcoach/internal/job"
)

const unknown = "-"

// use is one resource of a job, in words.
type use struct{ requested, used, share string }

func (u use) String() string { return u.used + " of " + u.requested }

func newUse(requested, used float64, measured bool, write func(float64) string) use {
	u := use{unknown, unknown, unknown}
	if requested != 0 {
		u.requested = write(requested)
	}
	if measured {
		u.used = write(used)
	}
	if measured && requested > 0 {
		u.share = fmt.Sprintf("%.0f%%", 100*used/requested)
	}
	return u
}

func useOf(j job.Job) (u struct{ cores, memory, time use }) {
	load, measured := j.Load()
	u.cores = newUse(float64(j.CoresChosen()), j.CoresTaken(load), measured, func(n float64) string { return fmt.Sprintf("%.0f", n) })
	if measured {
		u.cores.used = fmt.Sprintf("%.1f", load)
	}
	if j.ThreadsNote() != "" {
		u.cores.requested += fmt.Sprintf(" (%d physical)", j.PhysicalCores())
	}
	u.memory = newUse(float64(j.Mem), float64(j.MemPeak), j.MemPeak > 0, func(n float64) string { return job.Bytes(n).String() })
	if bound, peak := j.MemBound(); bound != "" {
		u.memory.used = bound + " " + peak.String()
		u.memory.share = unknown
	}
	u.time = newUse(float64(j.TimeLimit), float64(j.Elapsed.Value), j.Elapsed.Known, func(n float64) string { return job.Seconds(n).String() })
	return u
}
