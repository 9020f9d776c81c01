package advice

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"jobcoach/internal/advice/measure"
	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

// setMemoryForFewerCores shares the memory among the cores and nodes that are left once the
// owner has followed the advice on those too. It returns a sentence that says so, where that matters.
func (e *editor) setMemoryForFewerCores(j job.Job, total job.Bytes, cores int) string {
	e.setMemory(total, e.nodes, e.cores)
	if cores == 0 {
		return ""
	}
	asItIs := e.edits()
	smaller := newEditor(e.Script, j)
	smaller.setCores(j, cores)
	total = onFewerNodes(j, total, smaller.nodes)
	// A line that holds both must not put the old cores back, and new cores need all their lines.
	if slices.ContainsFunc(asItIs, func(edit job.Edit) bool { return isAboutCores(smaller.changes[edit.Line], e.changes[edit.Line]) }) {
		*e = *smaller
	}
	e.setMemory(total, smaller.nodes, smaller.cores)
	// With fewer cores, the memory's own line may be right as it stands.
	if len(e.edits()) == 0 {
		*e = *smaller
		e.setMemory(total, e.nodes, e.cores)
	}
	if slices.Equal(asItIs, e.edits()) {
		return ""
	}
	return fmt.Sprintf("That line is for a job of %s, which is all that this one needs. Use it only with that many.", text.Count(smaller.cores, "core"))
}

// onFewerNodes takes from a total what was there only to make the dropped nodes like the fullest.
func onFewerNodes(j job.Job, total job.Bytes, nodes int) job.Bytes {
	if j.MemUneven == 0 || j.State != job.Completed || nodes >= len(j.Nodes) {
		return total
	}
	return min(total, max(measure.Memory(j.MemPeak), total/job.Bytes(len(j.Nodes))*job.Bytes(nodes)))
}

// isAboutCores reports whether any of a line's changes is to something other than its memory.
func isAboutCores(changes, toMemory []change) bool {
	return slices.ContainsFunc(changes, func(c change) bool {
		return !slices.ContainsFunc(toMemory, func(m change) bool { return m.span == c.span })
	})
}

// holdMemory keeps advice about cores from starving the job of the memory that
// came with them.
func (e *editor) holdMemory(j job.Job, nodes, cores int) {
	left := j.Mem / job.Bytes(j.Cores) * job.Bytes(cores)
	if e.Submission.Has("mem") {
		left = j.Mem / job.Bytes(max(len(j.Nodes), 1)) * job.Bytes(nodes)
	}
	needed := j.Mem
	if j.State == job.Completed && j.MemPeak > 0 && !j.FirstNodeOnly {
		needed = min(needed, onFewerNodes(j, measure.Memory(j.MemNeed()), nodes))
	}
	if left < needed && e.Submission.Options["mem"].Value != "0" {
		e.setMemory(needed, nodes, cores)
	}
}

func (e *editor) setMemory(total job.Bytes, nodes, cores int) {
	e.lowerHeaps(total / job.Bytes(nodes))
	sub := e.Submission
	share := func(shares int) string { return sub.Dialect.Size((total + job.Bytes(shares) - 1) / job.Bytes(shares)) }
	switch {
	case sub.Dialect == directive.Torque && !sub.Has("mem") && e.update("pmem", share(cores)):
	case !e.isSlurm() && !sub.Has("select"):
		e.set("mem", share(1))
	case !e.isSlurm():
		// A job-wide mem is refused beside select, so it can only go in the chunk.
		if chunk := sub.Options["-l select"]; !e.update("mem", share(nodes)) && chunk.Origin == directive.Directive {
			end := chunk.ValueSpan
			end.Start = end.End
			e.replace(end, ":mem="+share(max(sub.Request.Nodes, 1)))
		}
	case !e.update("mem-per-cpu", share(cores)) && !e.update("mem-per-gpu", share(max(sub.Request.GPUs, 1))):
		if !sub.Has("mem") && mentions(e.Script, aboutCore) {
			e.set("mem-per-cpu", share(cores))
		} else {
			e.set("mem", share(nodes))
		}
	}
}

var javaHeap = text.Pattern(`-Xm[xs](\d{1,9})([gGmM])\b`)

// lowerHeaps keeps Java from growing past the new request. The peak, which held the heap, is about five sixths
// of that. The heap that it starts with, -Xms, may be no larger.
func (e *editor) lowerHeaps(memory job.Bytes) {
	most := (memory * 5 / 6).RoundUp(job.MiB)
	for i, line := range e.Lines {
		isForAnother := e.Trace.Quoted[i+1] || strings.Contains(line, "sbatch ") || strings.Contains(line, "qsub ")
		if !strings.Contains(line, "-Xm") || !directive.IsCommand(line) || isForAnother {
			continue
		}
		for _, m := range javaHeap().FindAllStringSubmatchIndex(line, -1) {
			n, _ := strconv.Atoi(line[m[2]:m[3]])
			heap := job.Bytes(n) * job.MiB
			lowered := line[m[2]:m[5]]
			if strings.EqualFold(line[m[4]:m[5]], "g") {
				heap = job.Bytes(n) * job.GiB
			}
			if heap >= memory || heap > most && line[m[2]-1] == 's' {
				lowered = fmt.Sprint(most.In(job.MiB), "m")
			}
			e.replace(text.Span{Line: i + 1, Start: m[2], End: m[5]}, lowered)
		}
	}
}
