package router

import "jobcoach/internal/job"

// The values of Arguments.Focus.
const (
	OnCores     = "cores"
	OnMemory    = "memory"
	OnTime      = "time"
	OnGPUs      = "gpus"
	OnGPUMemory = "gpu_memory"
)

var focusCues = map[string]pattern{
	OnCores:  cue(`cores?\b cpus?\b threads?\b`),
	OnMemory: cue(`mem(?:ory|_mb)?\b ram\b \d+.?(?:g|gb|gib|gigs?)\b`),
	OnTime:   cue(`wall.?time time.?limit time\b \d+.?(?:h|hours?|days?)\b`),
	OnGPUs:   cue(`gpus?\b`),
}

// focus is the one resource whose request a question doubts, or "".
func (q question) focus() string {
	if q.has(gpuMemoryCue) {
		return OnGPUMemory
	}
	if !q.has(predictCue, doubtCue) {
		return ""
	}
	return q.onlyResource()
}

// onlyResource is "" where a question names none, or several.
func (q question) onlyResource() (resource string) {
	for name, cue := range focusCues {
		if !q.has(cue) || name == OnTime && q.contains("next time") {
			continue
		}
		if resource != "" {
			return ""
		}
		resource = name
	}
	return resource
}

var (
	gpuMemoryCue = cue(`vram (?:gpu|video|card|cuda).(?:mem|ram) \d+.?(?:g|gb|gib).(?:\w+.)?(?:card|gpu|[avh]100) smaller.(?:gpu|card) mig\b slice`)
	doubtCue     = cue(`need overkill worth silly survive problem safe close faster shou?l?d get.away using.all all.\d+ less\b fewer more\b help\b ok\b okay right\b`)
	suspicionCue = cue(`because due.to problem issue cause reason fault too\b also enough (?:was|is).(?:it|that|this)\b`)
)

// suspected is the cause that a follow-up on a failure asks about, as in "was it the memory?".
func (q question) suspected() job.Cause {
	switch {
	case !q.has(suspicionCue) || q.has(howMuchCue):
		return ""
	case q.has(focusCues[OnMemory], memoryKillCue):
		return job.CauseOutOfMemory
	case q.contains("time limit", "walltime", "timeout", "enough time"):
		return job.CauseTimeout
	}
	return ""
}

var howMuchCue = cue(`how.(?:much|many|long) should would will \d+.?(?:g|gb|gib|h)\b`)
