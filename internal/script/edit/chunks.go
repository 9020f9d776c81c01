package edit

import (
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
)

// hasUnlikeChunks is true of a select or nodes with a +. The job's use does not show which chunk to change.
func (e *editor) hasUnlikeChunks() bool {
	options := e.Submission.Options
	return strings.Contains(options["-l select"].Value+options["-l nodes"].Value, "+")
}

// changeUnlikeChunks returns what is left to change for the job as a whole, and the
// memory that it has shared among the chunks.
func (e *editor) changeUnlikeChunks(j job.Job, to job.Recommended) (rest job.Recommended, shared job.Bytes) {
	rest = job.Recommended{Time: to.Time, CPUTime: to.CPUTime, Runs: to.Runs}
	lacksMem := func(c directive.Chunk) bool { return c.Mem == 0 || c.MemSpan.Line == 0 }
	switch {
	case to.Mem == 0:
	case !e.Submission.Has("-l select"):
		if to.Cores == 0 {
			rest.Mem = to.Mem
		}
	case !slices.ContainsFunc(e.Submission.Chunks, lacksMem):
		shared = e.shareAmongChunks(j, to.Mem)
		to.Mem = 0
	case to.Mem > j.Mem:
		e.note("Any of its chunks may have run out of memory, so raise the mem of each.")
	}
	if rest != to {
		e.note("Its request has several parts, joined by +, so share the new totals among them by hand.")
	}
	return rest, shared
}

// shareAmongChunks sizes each chunk by the most that it may have needed. No chunk grows
// in a cut or shrinks in a raise, so the sum that it returns may differ from total.
func (e *editor) shareAmongChunks(j job.Job, total job.Bytes) (sum job.Bytes) {
	weight := func(c directive.Chunk) float64 {
		if j.MemPeak == 0 {
			return float64(c.Mem)
		}
		return float64(j.FullestChunk(c.Mem))
	}
	weights := 0.0
	for _, c := range e.Submission.Chunks {
		weights += float64(c.Count) * weight(c)
	}
	for _, c := range e.Submission.Chunks {
		share := job.Bytes(float64(total) * weight(c) / weights).RoundUp(job.MiB)
		if total < e.Submission.Request.Mem {
			share = min(share, c.Mem)
		} else {
			share = max(share, c.Mem)
		}
		if share != c.Mem {
			e.replace(c.MemSpan, e.Submission.Dialect.Size(share))
		}
		sum += share * job.Bytes(c.Count)
	}
	return sum
}
