package predict

import (
	"cmp"
	"math"
	"slices"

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
	trial   trial
}

func runOf(j job.Job) *run {
	r := &run{
		id: j.ID, array: j.Array(), work: j.Work, name: workload.Family(j.Name), cores: j.CoresChosen(), completed: j.State == job.Completed,
		submit: cmp.Or(j.Submit, j.Start).Unix(), start: j.Start.Unix(), end: j.End.Unix(),
	}
	r.load, _ = j.Load()
	r.watched = j.Profile != nil
	r.of[Time] = amount{asked: max(float64(j.TimeLimit), 0), used: float64(j.Elapsed.Value), killed: j.State == job.Timeout}
	r.of[Memory] = amount{asked: float64(j.Mem), used: float64(j.MemNeed()), killed: j.State == job.OutOfMemory, atLeast: j.FirstNodeOnly}
	r.of[Cores] = amount{asked: float64(j.CoresChosen()), atLeast: j.FirstNodeOnly}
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
		a.askedStep, a.usedStep = step(a.asked), step(a.used)
	}
	return r
}

// History is one user's ended jobs. Its zero value is empty.
type History struct {
	recent []*run
	// byKind keeps a script's runs in reach after a flood of other jobs.
	byKind map[kind][]*run
}

type kind struct{ work, name string }

// How many runs a prediction reads: the last of all, and the last of its kind.
const (
	recentRuns = 200
	kindRuns   = 50
)

// HistoryOf takes jobs in any order. Scripts are known of only some jobs, so one
// without is taken to have run what all others of its name ran.
func HistoryOf(jobs []job.Job) *History {
	workOf := map[string]string{}
	disputed := map[string]bool{}
	for i := range jobs {
		if j := &jobs[i]; j.Work != "" {
			disputed[j.Name] = disputed[j.Name] || cmp.Or(workOf[j.Name], j.Work) != j.Work
			workOf[j.Name] = j.Work
		}
	}
	var runs []*run
	for _, j := range jobs {
		if !hasRun(j) {
			continue
		}
		r := runOf(j)
		runs = append(runs, r)
		if r.work == "" && r.name != "" && !disputed[j.Name] {
			r.work = workOf[j.Name]
		}
	}
	h := &History{}
	slices.SortStableFunc(runs, byEnd)
	if len(runs) == 0 {
		return h
	}
	// Only the trials of recent runs are read.
	oldest := runs[max(len(runs)-recentRuns, 0)]
	var e evidence
	relive(runs, func(r *run, before *History, _ []*run) {
		if r.isScored(Time) && byEnd(r, oldest) >= 0 {
			next := r.asSubmitted()
			e.gather(next, before.window(next), Time)
			r.trial = e.try()
		}
	})
	for _, r := range runs {
		h.add(r)
	}
	return h
}

// relive visits runs in the order of their submission, each with those that had ended
// before it. They come in the order in which they ended.
func relive(ended []*run, visit func(r *run, before *History, earlier []*run)) {
	var history History
	seen := 0
	for _, r := range slices.SortedStableFunc(slices.Values(ended), func(a, b *run) int { return cmp.Compare(a.submit, b.submit) }) {
		for ; seen < len(ended) && ended[seen].end < r.submit; seen++ {
			history.add(ended[seen])
		}
		visit(r, &history, ended[:seen])
	}
}

func hasRun(j job.Job) bool { return !j.Start.IsZero() && !j.End.IsZero() && j.Elapsed.Value > 0 }

func byEnd(a, b *run) int {
	return cmp.Or(cmp.Compare(a.end, b.end), cmp.Compare(a.submit, b.submit), cmp.Compare(a.id, b.id))
}

func (r *run) sharesArray(with *run) bool { return r.array != "" && r.array == with.array }

func (r *run) kinds() [2]kind { return [2]kind{{work: r.work}, {name: r.name}} }

// add takes runs in the order in which they ended.
func (h *History) add(r *run) {
	if h.byKind == nil {
		h.byKind = map[kind][]*run{}
	}
	h.recent = append(h.recent[max(len(h.recent)+1-recentRuns, 0):], r)
	for _, k := range r.kinds() {
		runs := h.byKind[k]
		if k != (kind{}) {
			h.byKind[k] = append(runs[max(len(runs)+1-kindRuns, 0):], r)
		}
	}
}

// window returns the runs that bear on a job, the last to end first.
func (h *History) window(next *run) []*run {
	var runs []*run
	for _, k := range next.kinds() {
		for _, r := range h.byKind[k] {
			if byEnd(r, h.recent[0]) < 0 {
				runs = append(runs, r)
			}
		}
	}
	slices.SortFunc(runs, byEnd)
	runs = append(slices.Compact(runs), h.recent...)
	slices.Reverse(runs)
	return runs
}

// likeness is how a past run relates to a job.
type likeness int

const (
	otherWork likeness = iota
	otherName
	// mayBeAlike says that nothing tells the two apart, and nothing ties them.
	mayBeAlike
	sameName
	sameWork
)

func (r *run) likeness(to *run) likeness {
	switch {
	case r.work != "" && r.work == to.work:
		return sameWork
	case r.name != "" && r.name == to.name && workload.MayOverlap(r.work, to.work):
		return sameName
	case r.work != "" && to.work != "":
		return otherWork
	case r.name != "" && to.name != "":
		return otherName
	}
	return mayBeAlike
}

// isLike falls back on the request where nothing else is known of two jobs.
func (r *run) isLike(next *run, of Resource) bool {
	like := r.likeness(next)
	return like > mayBeAlike || like == mayBeAlike && r.of[of].asked == next.of[of].asked
}

// size is what a run reserved of a resource, over its time.
func (r *run) size(of Resource, seconds float64) float64 {
	if of == Time {
		return r.of[Time].asked * float64(r.cores)
	}
	return r.of[of].asked * seconds
}

// isTwin takes a changed request for a changed task, unless a known script has only
// been trimmed to what it used.
func (r *run) isTwin(of *run) bool {
	was, is := r.of, of.of
	if r.likeness(of) <= mayBeAlike {
		return r.cores == of.cores && was[Time].asked == is[Time].asked && was[Memory].asked == is[Memory].asked
	}
	fits := r.cores == of.cores || r.cores > of.cores && was[Cores].used > 0 && was[Cores].used <= float64(of.cores)
	return fits && was[Time].asked >= is[Time].asked && was[Memory].asked >= is[Memory].asked
}
