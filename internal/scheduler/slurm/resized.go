package slurm

import (
	"context"
	"maps"
	"slices"
	"strings"

	"jobcoach/internal/job"
)

// Accounting closes a job's record each time that the running job is resized, and opens another.

const resizing job.State = "resizing"

// continues reports whether a row is the next piece of a resized run.
func (a attempt) continues(next record) bool {
	isSameJob := rawID(a.row) == rawID(next) && a.row["User"] == next["User"] && a.row["Cluster"] == next["Cluster"]
	return state(a.row["State"]) == resizing && isSameJob
}

// requestFields stay those of the first piece, which has what the script asked for.
var requestFields = []string{"Submit", "Start", "AllocCPUS", "ReqCPUS", "AllocTRES", "ReqTRES", "ReqMem", "NNodes", "NodeList"}

// join makes one run of the pieces so far and the next.
func (a *attempt) join(next record) {
	before := periodOf(a.row)
	after := periodOf(next)
	a.coresChanged = a.coresChanged || a.row["AllocCPUS"] != next["AllocCPUS"]
	joined := maps.Clone(next)
	for _, field := range requestFields {
		if value, isListed := a.row[field]; isListed {
			joined[field] = value
		}
	}
	// A piece has the run's own start, or else starts where the one before ended.
	if !after.start.Equal(before.start) || after.start.IsZero() {
		a.earlierElapsed += before.elapsed.Value
	}
	a.earlierCPU += countedCPU(a.row).Value
	a.row = joined
}

// lostSteps reports whether a step was cut off by a resize, and its use was never recorded.
func (a attempt) lostSteps() bool {
	return slices.ContainsFunc(a.steps, func(cut record) bool {
		isResumed := func(step record) bool { return stepName(step) == stepName(cut) && state(step["State"]) != resizing }
		return state(cut["State"]) == resizing && stepName(cut) != "extern" && !slices.ContainsFunc(a.steps, isResumed)
	})
}

// withResizeDoubts also recognizes a last piece that is listed alone: it was submitted after it started.
func (a attempt) withResizeDoubts(j job.Job) job.Job {
	isLonePiece := !isLocalTime(a.row["Start"]) && !j.Start.IsZero() && j.Submit.After(j.Start)
	if isLonePiece {
		j.Submit = j.Start
	}
	if isLonePiece || a.lostSteps() {
		j.Doubts = job.Doubts{CPU: job.DoubtResized, Mem: job.DoubtResized}
	}
	if a.coresChanged {
		j.Doubts.CPU = job.DoubtResized
	}
	return j
}

// withEarlierPieces completes the runs that a query by state has given only the last piece of.
// Such a piece has no batch step. If accounting does not answer, they stay as they are.
func (c *Cluster) withEarlierPieces(ctx context.Context, all []attempt) []attempt {
	const idsPerQuery = 500
	type end struct{ id, time string }
	places := map[end]int{}
	var ids []string
	for i, a := range all {
		if len(nodeNames(a.row["NodeList"])) > 0 && !a.hasBatchStep() && checkIDs(rawID(a.row)) == nil {
			places[end{rawID(a.row), a.row["End"]}] = i
			ids = append(ids, rawID(a.row))
		}
	}
	for batch := range slices.Chunk(ids, idsPerQuery) {
		whole, _, _ := c.accounting(ctx, "--allusers", "--jobs="+strings.Join(batch, ","))
		for _, a := range whole {
			if i, isWanted := places[end{rawID(a.row), a.row["End"]}]; isWanted {
				all[i] = a
			}
		}
	}
	return all
}
