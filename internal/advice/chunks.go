package advice

import (
	"slices"

	"jobcoach/internal/advice/measure"
	"jobcoach/internal/job"
)

// isChunkBound is true of a run of PBS or Torque whose fullest chunk was not measured.
func isChunkBound(run *job.Job) bool {
	return run.Layout != "" && run.Chunks() > 1 && run.Profile == nil && run.MemSource == ""
}

// holdFullestChunk keeps a cut in memory from going below what one chunk of a run may have held.
// The runs may have had fewer chunks than the job, or have been stored with only their total.
func (e *evaluation) holdFullestChunk() {
	if e.Mem == 0 || !slices.ContainsFunc(e.evidence(), func(run *job.Job) bool { return run.Layout != "" }) {
		return
	}
	r := e.layout()
	isUnlike := r.Mem > 0 && r.MemPerNode == 0 && e.script() != nil && len(e.script().Submission.Chunks) > 1
	if r.Nodes < 2 || r.Packed || isUnlike {
		return
	}
	if e.Mem > e.Job.Mem && e.Job.Mem > 0 {
		e.noteChunkBound()
		return
	}
	var fullest job.Bytes
	for _, run := range e.evidence() {
		chunks := job.Bytes(run.Chunks())
		fullest = max(fullest, run.MemNeed()/chunks)
		if isChunkBound(run) && run.Mem > 0 {
			fullest = max(fullest, run.FullestChunk(run.Mem/chunks))
		}
	}
	e.Mem = max(e.Mem, measure.Memory(fullest*job.Bytes(r.Nodes)))
	if e.Job.Mem > 0 && e.Mem >= e.Job.Mem {
		e.Mem = 0
	}
	e.noteChunkBound()
}

func (e *evaluation) noteChunkBound() {
	isSizedByBound := func(run *job.Job) bool {
		wasKilledByCgroup := run.MemHasCache && run.State == job.OutOfMemory
		return isChunkBound(run) && !wasKilledByCgroup
	}
	if slices.ContainsFunc(e.recent, isSizedByBound) {
		e.note("The scheduler reports only the memory of all its chunks together, so each is sized as if it were the fullest. " +
			"If you know that they hold equal parts, less will do.")
	}
}

// withoutChunkBound returns a run with only what it is known to have needed.
func withoutChunkBound(run *job.Job) *job.Job {
	if !isChunkBound(run) {
		return run
	}
	known := *run
	known.MemUneven = 0
	return &known
}

// showMeasuredMemory keeps what the chunks may have needed from being shown as what they used.
func (e *evaluation) showMeasuredMemory() {
	if !slices.ContainsFunc(e.recent, isChunkBound) {
		return
	}
	most := 0.0
	for _, run := range e.workload.Runs {
		most = max(most, memoryLimit.need(withoutChunkBound(run)))
	}
	e.Evidence.Memory.Most = min(e.Evidence.Memory.Most, most)
}
