package advice

import (
	"cmp"
	"slices"
	"strings"

	"jobcoach/internal/advice/predict"
	"jobcoach/internal/job"
)

// Recommendation is one request for a workload's next run, with the edits that make it.
type Recommendation struct {
	job.Recommended
	// Job has the request that is to change, and Labels say how that fitted it.
	Job    job.Job
	Labels Labels
	// Evidence has the runs behind each figure, and its risk where that is known.
	Evidence predict.Prediction
	// PeakCores is the most that a run kept busy. Parallelism is that of the script, where it was read.
	PeakCores   float64
	Parallelism int

	Edits []job.Edit
	// Notes say what else to do, and why a part that was wasted is to stay.
	Notes []string
	// HasScript is false where the edits are only lines to write.
	HasScript bool
	// Overridden says that the job's request was not the one in its script.
	Overridden bool
	// Pipeline is set where an engine writes the script. There are then no edits.
	Pipeline job.Pipeline
	// Ceiling is the most memory and time that such a job's queue takes, where that is known.
	Ceiling job.Recommended
	// Bundle is set where its jobs are too short to be worth starting.
	Bundle job.Bundle
	// Storm is set while the workload only fails.
	Storm *job.Storm

	isTimeForFewerCores, isTimeForBundle bool
	// isCoresForMemory says that the queue gives the memory only with more cores.
	isCoresForMemory bool
	// keptByQueue lists the cuts that the queue would refuse, or that would free nothing there.
	keptByQueue []job.Kind
	// hasGPUNote says that a note on GPUs is worth showing, whatever the labels are.
	hasGPUNote, isTimeForSlowerGPU bool
}

// NextMem is the memory that the next run should have.
func (r *Recommendation) NextMem() job.Bytes { return cmp.Or(r.Mem, r.Job.Mem) }

// Advice splits the request by resource. Each part carries the whole, and all its edits.
func (r *Recommendation) Advice() []job.Advice {
	parts := []job.Advice{}
	j := &r.Job
	switch {
	case r.isCoresForMemory:
	case r.Cores > j.CoresChosen():
		parts = append(parts, job.Advice{Kind: job.CPUOver, SuggestedCores: r.Cores})
	case r.Cores > 0:
		parts = append(parts, job.Advice{Kind: KindForLoad(max(r.PeakCores, float64(r.Cores))), SuggestedCores: r.Cores})
	case r.Nodes > 0:
		parts = append(parts, job.Advice{Kind: job.Fragmented, SuggestedNodes: r.Nodes})
	}
	switch {
	case r.Mem > j.Mem && j.Mem > 0:
		parts = append(parts, job.Advice{Kind: job.MemOver, SuggestedMem: r.Mem})
	case r.Mem > 0:
		parts = append(parts, job.Advice{Kind: job.MemUnder, SuggestedMem: r.Mem})
	}
	switch {
	case r.CPUTime > 0 && (r.Time == 0 || j.RanOutOfCPUTime()):
		parts = append(parts, job.Advice{Kind: job.TimeOut, SuggestedCPUTime: r.CPUTime})
	case r.Time == 0 || r.isTimeForFewerCores || r.isTimeForBundle || r.isTimeForSlowerGPU:
	case r.Time > j.TimeLimit && j.TimeLimit > 0:
		parts = append(parts, job.Advice{Kind: job.TimeOut, SuggestedTime: r.Time})
	default:
		parts = append(parts, job.Advice{Kind: job.TimeUnder, SuggestedTime: r.Time})
	}
	if r.GPUs > 0 || r.GPUType != "" {
		parts = append(parts, job.Advice{Kind: job.GPUUnder, SuggestedGPUs: r.GPUs, SuggestedGPUType: r.GPUType})
	}
	if r.Bundle.Size > 0 {
		parts = append(parts, job.Advice{Kind: job.TooShort, Bundle: r.Bundle})
	}
	for i := range parts {
		parts[i] = r.Complete(parts[i])
	}
	return parts
}

// Complete adds the whole request and its edits to advice on one part.
func (r *Recommendation) Complete(part job.Advice) job.Advice {
	part.Recommended = r.Recommended
	part.Edits = r.Edits
	part.Instead = strings.Join(r.Notes, " ")
	part.Overridden = r.Overridden
	part.Pipeline = r.Pipeline
	return part
}

// IsWorthShowing reports whether someone who looks at the job should see the advice.
// A request that is only a little too large is left to jobcoach predict.
func (r *Recommendation) IsWorthShowing() bool {
	if r.hasGPUNote || r.Storm != nil || slices.ContainsFunc([]Fit{r.Labels.Cores, r.Labels.Memory, r.Labels.Time, r.Labels.GPUs}, Fit.IsMiss) {
		return true
	}
	trims := []job.Kind{job.CPUUnder, job.CPUSerial, job.MemUnder, job.TimeUnder}
	return slices.ContainsFunc(r.Advice(), func(part job.Advice) bool { return !slices.Contains(trims, part.Kind) })
}

// Lead begins the sentence that gives a job its recommendation.
func Lead(j job.Job) string {
	if j.State == job.Running {
		return "If it goes on like this, next time ask for"
	}
	return "Next time, ask for"
}

// Of returns the label of the resource that a kind of advice is about.
func (l Labels) Of(kind job.Kind) Fit {
	switch kind {
	case job.CPUUnder, job.CPUSerial, job.CPUOver:
		return l.Cores
	case job.MemUnder, job.MemOver:
		return l.Memory
	case job.TimeUnder, job.TimeOut:
		return l.Time
	case job.GPUUnder:
		return l.GPUs
	}
	return ""
}
