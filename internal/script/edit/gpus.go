package edit

import (
	"fmt"
	"regexp"

	"jobcoach/internal/text"
)

var perGPUProcesses = text.Pattern(`(?i)torchrun|torch\.distributed|accelerate|deepspeed|horovod|nproc|VISIBLE_DEVICES|parallel.size|gpus|devices`)

// setGPUs changes the GPUs of a job on one node. It reports false, and changes nothing,
// where the script may count on them all.
func (e *editor) setGPUs(from, to int) bool {
	hasRanks := e.Submission.Request.Ranks() > 1 && (e.isSlurm() || e.LaunchesTasks())
	if hasRanks || e.Matches(perGPUProcesses()) || e.Submission.Has("cpus-per-gpu", "mem-per-gpu", "exclusive") {
		return false
	}
	option := e.Submission.First("gpus", "gpus-per-node", "gpus-per-task", "ngpus", "gres")
	prefix := `|[\w.-]+:`
	if option.Name == "gres" {
		prefix = `(?:.*,)?gpu(?::[\w.-]+)?:`
	}
	count := regexp.MustCompile(fmt.Sprintf(`^(%s)%d(,.*|)$`, prefix, from))
	if !count.MatchString(option.Value) {
		return false
	}
	return e.update(option.Name, count.ReplaceAllString(option.Value, fmt.Sprint("${1}", to, "${2}")))
}
