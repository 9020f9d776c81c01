package advice

import (
	"fmt"
	"math"
	"strings"

	"jobcoach/internal/job"
)

// findPipeline also asks the script, since a job's name may say nothing.
func (e *evaluation) findPipeline() job.Pipeline {
	p := e.Job.Pipeline()
	if p.Rule == "" && e.script() != nil {
		if ofScript := job.PipelineOfWork(e.script().Work()); ofScript.Engine != "" {
			return ofScript
		}
	}
	return p
}

// notePipelineChange stands in for edits: an engine writes its scripts anew for each run.
func (e *evaluation) notePipelineChange() {
	p := e.Pipeline
	emit := "jobcoach workloads --emit " + string(p.Engine)
	switch {
	case p.IsGroup:
		e.note("Snakemake adds up this request from the rules of its group %s, so change those.", p.Rule)
	case p.Rule == "":
		e.note("%s writes this job's script, so set that in its %s: %s.", p.Engine.Title(), p.Noun(), e.pipelineSettings())
	default:
		e.note("Set that in %s's %s %s: %s. Or run: %s", p.Engine.Title(), p.Noun(), p.Rule, e.pipelineSettings(), emit)
	}
}

// PipelineRequest is what to write into a rule or process. Fewer threads keep the total
// memory, which the rule may give for each core.
func (r *Recommendation) PipelineRequest() job.Recommended {
	request := r.Recommended
	if request.Cores > 0 {
		request.Mem = r.NextMem()
	}
	// The cores of several nodes are tasks, and the engines' memory is for one node.
	if nodes := len(r.Job.Nodes); nodes > 1 {
		request.Cores = 0
		request.Mem = 0
		if r.Mem > r.Job.Mem || r.Nodes == 0 {
			request.Mem = (r.Mem / job.Bytes(nodes)).RoundUp(job.MiB)
		}
	}
	return request
}

// Minutes rounds a time limit up, as both engines take it.
func Minutes(limit job.Seconds) int { return int(math.Ceil(float64(limit) / 60)) }

func (e *evaluation) pipelineSettings() string {
	request := e.PipelineRequest()
	var settings []string
	add := func(isSet bool, snakemake, nextflow string) {
		if isSet && e.Pipeline.Engine == job.Nextflow {
			settings = append(settings, nextflow)
		} else if isSet {
			settings = append(settings, snakemake)
		}
	}
	add(request.Cores > 0, fmt.Sprint("threads: ", request.Cores), fmt.Sprint("cpus ", request.Cores))
	add(request.Mem > 0, fmt.Sprint("mem_mb=", request.Mem.In(job.MiB)), "memory "+NextflowMemory(request.Mem))
	add(request.Time > 0, fmt.Sprint("runtime=", Minutes(request.Time)), "time "+NextflowTime(request.Time))
	add(request.GPUs > 0 || request.GPUType != "", "its GPUs", "the GPUs in clusterOptions")
	add(len(e.Job.Nodes) > 1 && e.Cores+e.Nodes > 0, "its nodes and tasks", "the nodes and tasks in clusterOptions")
	return strings.Join(settings, ", ")
}

// NextflowMemory relies on Nextflow's units being binary.
func NextflowMemory(size job.Bytes) string {
	if size%job.GiB == 0 {
		return fmt.Sprintf("%d.GB", size.In(job.GiB))
	}
	return fmt.Sprintf("%d.MB", size.In(job.MiB))
}

// NextflowTime rounds up to minutes.
func NextflowTime(limit job.Seconds) string {
	minutes := Minutes(limit)
	if minutes%60 == 0 {
		return fmt.Sprintf("%d.h", minutes/60)
	}
	return fmt.Sprintf("%d.min", minutes)
}
