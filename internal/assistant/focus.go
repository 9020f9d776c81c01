package assistant

import (
	"fmt"
	"slices"

	"jobcoach/internal/assistant/router"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// amounts are one resource as it is requested, as it is advised, and as the question has it. What is not set is 0.
type amounts struct {
	label                  string
	now, advised, proposed float64
	write                  func(float64) string
}

func amountsOf(args router.Arguments, asked job.Job, to job.Recommended) amounts {
	counted := func(noun string) func(float64) string {
		return func(n float64) string { return text.Count(int(n), noun) }
	}
	switch args.Focus {
	case router.OnCores:
		return amounts{"Cores", float64(asked.CoresChosen()), float64(to.Cores), float64(args.Cores), counted("core")}
	case router.OnGPUs:
		return amounts{"GPUs", float64(asked.GPUs), float64(to.GPUs), float64(args.GPUs), counted("GPU")}
	case router.OnMemory:
		return amounts{"Memory", float64(asked.Mem), float64(to.Mem), args.Memory * float64(job.GiB), func(n float64) string { return job.Bytes(n).String() }}
	case router.OnTime:
		return amounts{"Time limit", float64(asked.TimeLimit), float64(to.Time), 60 * args.Minutes, func(n float64) string { return job.Seconds(n).String() }}
	}
	return amounts{}
}

// focus begins an answer with the verdict on the one resource that was asked about. It goes by the recommendation alone.
func (r *result) focus(args router.Arguments, asked job.Job, to job.Recommended) {
	if args.Focus == router.OnGPUMemory {
		r.gpuMemory(asked)
	}
	a := amountsOf(args, asked, to)
	if a.now == 0 || to.Runs == 0 {
		return
	}
	var verdict string
	switch {
	case a.advised == 0:
		verdict = fmt.Sprintf("I advise no change from the request of %s.", a.write(a.now))
	case a.advised < a.now:
		verdict = fmt.Sprintf("the request of %s is more than needed, and %s would do.", a.write(a.now), a.write(a.advised))
	case args.Focus == router.OnTime && to.Cores > 0 && to.Cores < asked.CoresChosen():
		verdict = fmt.Sprintf("on the fewer cores advised below, raise it from %s to %s, to be safe.", a.write(a.now), a.write(a.advised))
	default:
		verdict = fmt.Sprintf("the request of %s is too tight, so ask for %s.", a.write(a.now), a.write(a.advised))
	}
	r.parts = slices.Insert(r.parts, 0, part{text: a.label + ": " + verdict + a.onProposal(args.Focus)})
}

// onProposal leaves fewer cores alone, since a question may name those that are used.
func (a amounts) onProposal(resource string) string {
	least := a.now
	if a.advised > 0 {
		least = a.advised
	}
	isCounted := resource == router.OnCores || resource == router.OnGPUs
	switch {
	case a.proposed == 0 || a.proposed == a.now || a.proposed == least:
	case a.proposed < least && !isCounted:
		return fmt.Sprintf(" %s is below what is safe.", a.write(a.proposed))
	case a.proposed > a.now && isCounted && least < a.now:
		return " More would not make it faster, since it does not use those that it has."
	case a.proposed > a.now && isCounted:
		return fmt.Sprintf(" Whether %s would be faster depends on the program, so time a short run on each first.", a.write(a.proposed))
	}
	return ""
}

// suspicion answers "was it the memory?" of a job that failed.
func (r *result) suspicion(suspected job.Cause, j job.Job) {
	if suspected == "" || !hasFailed(&j) || j.Cause() == suspected {
		return
	}
	switch {
	case suspected == job.CauseOutOfMemory && j.MemPeak > 0 && j.Mem > 0:
		r.add("Nothing shows that it ran out of memory: its measured peak was %s, of %s.", r.fact("memory_used", j.MemPeak), r.fact("memory_requested", j.Mem))
	case suspected == job.CauseTimeout && j.Elapsed.Known && j.TimeLimit > 0:
		r.add("It did not run out of time: it ran for %s, of %s.", r.fact("time_used", j.Elapsed.Value), r.fact("time_requested", j.TimeLimit))
	}
}
