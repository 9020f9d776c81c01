package workload

import (
	"slices"
	"time"

	"jobcoach/internal/job"
)

// Kind is what a workload's runs were found by.
type Kind string

// The kinds. A rule's or a process's is its engine.
const (
	ByScript Kind = "script"
	ByArray  Kind = "array"
	ByName   Kind = "name"
)

// Group is a workload's jobs of a period.
type Group struct {
	Jobs []*job.Job
	// Last was submitted last, of those that have run if there are any.
	Last     *job.Job
	Pipeline job.Pipeline
	hasWork  bool
}

// List groups one owner's jobs that had not ended by a time.
func List(history []*job.Job, since time.Time) (groups []*Group) {
	index := indexOf(history)
	byKey := map[Key]*Group{}
	for _, j := range history {
		if !j.End.IsZero() && j.End.Before(since) {
			continue
		}
		key := index.Key(j)
		g := byKey[key]
		if g == nil {
			g = &Group{Last: j, Pipeline: job.PipelineOfWork(key.work), hasWork: key.work != ""}
			byKey[key] = g
			groups = append(groups, g)
		}
		g.add(j)
	}
	return groups
}

func (g *Group) add(j *job.Job) {
	g.Jobs = append(g.Jobs, j)
	isLater := !Submitted(j).Before(Submitted(g.Last))
	if HasRun(j) && !HasRun(g.Last) || HasRun(j) == HasRun(g.Last) && isLater {
		g.Last = j
	}
	if p := j.Pipeline(); p.Engine != "" {
		p.IsSnakemake8 = p.IsSnakemake8 || g.Pipeline.IsSnakemake8
		g.Pipeline = p
	}
}

// Kind goes by the engine first, since an engine may submit arrays.
func (g *Group) Kind() Kind {
	switch {
	case g.Pipeline.Engine != "":
		return Kind(g.Pipeline.Engine)
	case ArrayOf(g.Last) != "":
		return ByArray
	case g.hasWork:
		return ByScript
	}
	return ByName
}

// Name has no sample and no run in it.
func (g *Group) Name() string {
	if g.Pipeline.Rule != "" {
		return g.Pipeline.Rule
	}
	return g.Last.Name
}

// OfRuns makes a workload of some runs alone, about the last to end.
func OfRuns(runs []*job.Job) *Workload {
	sorted := slices.SortedFunc(slices.Values(runs), byEnd)
	return &Workload{Job: *sorted[len(sorted)-1], Runs: sorted}
}
