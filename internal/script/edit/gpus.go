package edit

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

var (
	perGPUProcesses = text.Pattern(`(?i)torchrun|torch\.distributed|accelerate|deepspeed|horovod|nproc|parallel.size|gpus|devices`)
	fixedDevices    = text.Pattern(`VISIBLE_DEVICES=`)
	usesGPUCount    = text.Pattern(`(?i)gpus|devices`)
)

// changeGPUs returns the request without the changes that the owner has to make by hand.
func (e *editor) changeGPUs(j job.Job, to job.Recommended) job.Recommended {
	if to.GPUs == 0 && to.GPUType == "" {
		return to
	}
	nodes := max(len(j.Nodes), 1)
	isEditable := to.GPUs == 0 || !e.countsOnGPUs(to.GPUs/nodes)
	if isEditable && e.setGPUs(j.GPUs, cmp.Or(to.GPUs, j.GPUs), nodes, to.GPUType) {
		if to.GPUs > 0 && to.Mem == 0 {
			e.holdDefaultMemory(j)
		}
		return to
	}
	if to.GPUs > 0 {
		e.note("Its script may count on %d GPUs, so change that by hand: in the request, and wherever it starts its processes.", j.GPUs)
	} else {
		e.note("Change the type of its GPU by hand.")
	}
	to.GPUs, to.GPUType = 0, ""
	return to
}

// holdDefaultMemory is for a script that asks for none, which a site may give it with each GPU (DefMemPerGPU).
func (e *editor) holdDefaultMemory(j job.Job) {
	if e.isSlurm() && j.Mem > 0 && !e.Submission.Has("mem", "mem-per-cpu") && !e.ReadsMemPerCore() {
		e.setMemory(j.Mem)
		e.note("The line on memory keeps its %s, which could otherwise shrink with the GPUs.", j.Mem)
	}
}

// countsOnGPUs reports whether the script may break with only so many GPUs on a node.
func (e *editor) countsOnGPUs(each int) bool {
	hasRanks := e.Submission.Request.Ranks() > e.nodes && (e.isSlurm() || e.LaunchesTasks())
	if hasRanks || e.Matches(fixedDevices()) || e.Submission.Has("cpus-per-gpu", "mem-per-gpu", "ntasks-per-gpu", "exclusive") {
		return true
	}
	start, isKnown := e.GPUStart()
	if !isKnown || !start.Count.Known {
		return e.Matches(perGPUProcesses())
	}
	// The launcher's own flag may be the word, and any other may be a second count.
	mentions := 0
	for _, line := range e.Lines {
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			mentions += len(usesGPUCount().FindAllString(strings.Replace(line, start.Flag, "", 1), 1))
		}
	}
	return start.Count.N > each || mentions > 0
}

// setGPUs reports false, and changes nothing, where no directive has the job's count. A type of "" stays as it is.
func (e *editor) setGPUs(from, to, nodes int, gpuType string) bool {
	option := e.Submission.First("gpus", "gpus-per-node", "gpus-per-task", "ngpus", "gres")
	if option.Name != "gpus" || !e.isSlurm() {
		from, to = from/nodes, to/nodes
	}
	before := ``
	if option.Name == "gres" {
		before = `(?:.*,)?gpu:`
	}
	parts := regexp.MustCompile(fmt.Sprintf(`^(%s)([\w.+-]+:|)%d(,.*|)$`, before, from)).FindStringSubmatch(option.Value)
	if parts == nil || gpuType != "" && !e.isSlurm() {
		return false
	}
	if gpuType != "" {
		parts[2] = gpuType + ":"
	}
	return e.update(option.Name, fmt.Sprint(parts[1], parts[2], to, parts[3]))
}
