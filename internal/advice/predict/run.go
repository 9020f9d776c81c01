package predict

import (
	"cmp"
	"math"

	"jobcoach/internal/advice/measure"
	"jobcoach/internal/advice/workload"
	"jobcoach/internal/job"
)

// Resource is one part of a request.
type Resource int

// The resources.
const (
	Time Resource = iota
	Memory
	Cores
	resources
)

// amount is what a run asked for and used of one resource. Zero is unknown.
type amount struct {
	asked, used float64
	// askedStep and usedStep are the same on the scale of steps.
	askedStep, usedStep float64
	// atLeast marks a run that ended early, and killed one that this limit ended.
	atLeast, killed bool
}

// run is as much of a job as a prediction reads.
type run struct {
	id, work, name     string
	array              string
	submit, start, end int64
	cores              int
	completed          bool
	// load is the mean of its busy cores. Of a watched run, the peak is known too.
	load    float64
	watched bool
	of      [resources]amount
	// bets are worked out when they are first needed, which hasBets records.
	bets    [resources]bets
	hasBets bool
}

func runOf(j job.Job) *run {
	r := &run{
		id: j.ID, array: j.Array(), work: j.WorkKey(), name: workload.FamilyOf(&j), cores: j.CoresChosen(), completed: j.State == job.Completed,
		submit: cmp.Or(j.Submit, j.Start).Unix(), start: j.Start.Unix(), end: j.End.Unix(),
	}
	if j.CPUDoubt() == "" {
		r.load, _ = j.Load()
	}
	r.watched = j.Profile != nil
	r.of[Time] = amount{asked: max(float64(j.TimeLimit), 0), used: float64(j.Elapsed.Value), killed: j.State == job.Timeout && !j.RanOutOfCPUTime()}
	r.of[Memory] = amount{asked: float64(j.Mem), used: float64(j.MemNeed()), killed: j.RanOutOfMemory()}
	r.of[Cores] = amount{asked: float64(j.CoresChosen())}
	need, _ := j.Need()
	if measure.ShowsCores(&j) {
		// A program's helpers add a little to its cores.
		const helpers, overload = 0.1, 1.2
		r.of[Cores].used = math.Ceil(max(need-helpers, 1, float64(min(j.GPUs, j.Cores))))
		if need <= overload*float64(j.Cores) {
			r.of[Cores].used = min(r.of[Cores].used, r.of[Cores].asked)
		}
	}
	for i := range r.of {
		a := &r.of[i]
		// The sampled peak of a killed job can be far below what it needed.
		a.atLeast = a.atLeast || !r.completed
		if a.killed {
			a.used = max(a.used, a.asked)
		}
		a.askedStep = step(a.asked)
		a.usedStep = step(a.used)
	}
	return r
}

func hasRun(j job.Job) bool { return !j.Start.IsZero() && !j.End.IsZero() && j.Elapsed.Value > 0 }

func byEnd(a, b *run) int {
	return cmp.Or(cmp.Compare(a.end, b.end), cmp.Compare(a.submit, b.submit), cmp.Compare(a.id, b.id))
}

// scoredUse is the use that a run is scored by. Its cores are rounded up with no allowance.
func (r *run) scoredUse(of Resource) float64 {
	if of == Cores {
		return min(math.Ceil(r.load), r.of[Cores].asked)
	}
	return r.of[of].used
}

func (r *run) isScored(of Resource) bool {
	return r.completed && r.of[of].asked > 0 && r.scoredUse(of) > 0
}

// weight is what one unit of a resource cost in a run.
func (r *run) weight(of Resource) float64 {
	if of == Time {
		return float64(r.cores)
	}
	return r.of[Time].used
}

// asSubmitted hides all that was not known at submission.
func (r *run) asSubmitted() *run {
	next := &run{work: r.work, name: r.name, submit: r.submit, cores: r.cores}
	for i, a := range r.of {
		next.of[i] = amount{asked: a.asked, askedStep: a.askedStep}
	}
	return next
}

// size is what a run reserved of a resource, over its time.
func (r *run) size(of Resource, seconds float64) float64 {
	if of == Time {
		return r.of[Time].asked * float64(r.cores)
	}
	return r.of[of].asked * seconds
}
