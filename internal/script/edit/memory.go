package edit

import (
	"fmt"
	"strconv"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

// holdMemory keeps fewer cores or nodes from taking away the memory that came with them.
func (e *editor) holdMemory(j job.Job) {
	left := j.Mem / job.Bytes(max(j.Cores, 1)) * job.Bytes(e.cores)
	if e.Submission.Has("mem") {
		left = j.Mem / job.Bytes(max(len(j.Nodes), 1)) * job.Bytes(e.nodes)
	}
	// Dividing loses a few bytes.
	isLess := left+job.MiB < j.Mem
	if isLess && e.Submission.Options["mem"].Value != "0" {
		e.setMemory(j.Mem)
		e.holdsMemory = true
	}
}

// setMemory shares the total among the cores or nodes that the edits so far leave.
func (e *editor) setMemory(total job.Bytes) {
	nodes, cores := e.nodes, e.cores
	e.lowerHeaps(total / job.Bytes(nodes))
	sub := e.Submission
	share := func(shares int) string { return sub.Dialect.Size((total + job.Bytes(shares) - 1) / job.Bytes(shares)) }
	switch {
	case sub.Dialect == directive.Torque && !sub.Has("mem") && e.update("pmem", share(cores)):
	case sub.Dialect == directive.Torque && !sub.Has("mem") && e.queue.MemPerCore:
		e.set("pmem", share(cores))
	case !e.isSlurm() && !sub.Has("select"):
		e.set("mem", share(1))
	case !e.isSlurm():
		// A job-wide mem is refused beside select, so it can only go in the chunk.
		if chunk := sub.Options["-l select"]; !e.update("mem", share(nodes)) && chunk.Origin == directive.Directive {
			end := chunk.ValueSpan
			end.Start = end.End
			e.replace(end, ":mem="+share(nodes))
		}
	case e.queue.WholeNodes && sub.Has("mem-per-cpu") && !e.ReadsMemPerCore():
		// There it counts for each core of the nodes, also for those that were not asked for.
		e.replace(sub.Options["mem-per-cpu"].Span, "--mem="+share(nodes))
	case !e.update("mem-per-cpu", share(cores)) && !e.update("mem-per-gpu", share(max(sub.Request.GPUs, 1))):
		if !sub.Has("mem") && e.ReadsMemPerCore() {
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
