package slurm

import (
	"fmt"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// A changed job's comment has the request that it was submitted with, so that it can be put back
// with no store, and so that accounting keeps it: nodes, tasks, tasks on each node, cores for
// each task, MiB for each node, MiB for each core, and minutes.
var originalMark = text.Pattern(` ?jobcoach:was:(\d{1,6}):(\d{1,6}):(\d{1,6}):(\d{1,6}):(\d{1,9}):(\d{1,9}):(\d{1,9})\b`)

func originalIn(comment string) (original job.Maybe[job.Request]) {
	if !strings.Contains(comment, "jobcoach:was:") {
		return original
	}
	m := originalMark().FindStringSubmatch(comment)
	if m == nil {
		return original
	}
	r := job.Request{TimeLimit: job.Seconds(60 * number(m[7])), Shape: job.Shape{
		Nodes: number(m[1]), Tasks: number(m[2]), TasksPerNode: number(m[3]), CoresPerTask: number(m[4]),
		MemPerNode: job.Bytes(number(m[5])) * job.MiB, MemPerCore: job.Bytes(number(m[6])) * job.MiB,
	}}
	if r.TimeLimit == 0 {
		r.TimeLimit = job.Unlimited
	}
	const maxMem = 1 << 60
	mem := float64(r.MemPerNode)*float64(r.Nodes) + float64(r.MemPerCore)*float64(r.Cores())
	if r.Nodes == 0 || r.Cores() == 0 || mem > maxMem {
		return original
	}
	return job.Some(r)
}

func addOriginal(j *job.Job, comment string) {
	if original := originalIn(comment); original.Known {
		j.SetOriginal(original.Value.Size())
	}
}

// withOriginal replaces a comment's note, or removes it for an unknown request.
func withOriginal(comment string, original job.Maybe[job.Request]) string {
	comment = originalMark().ReplaceAllString(comment, "")
	if original.Known {
		r := original.Value
		comment += fmt.Sprintf(" jobcoach:was:%d:%d:%d:%d:%d:%d:%d",
			r.Nodes, r.Tasks, r.TasksPerNode, r.CoresPerTask, r.MemPerNode.In(job.MiB), r.MemPerCore.In(job.MiB), minutes(max(r.TimeLimit, 0)))
	}
	return strings.TrimSpace(comment)
}
