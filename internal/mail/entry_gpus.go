package mail

import (
	"fmt"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

func (e *Entry) addGPUs(a job.Alert) {
	j := a.Job
	e.Requested = text.Count(j.GPUs, "GPU")
	e.Used = fmt.Sprintf("%.0f%%", 100*j.GPUsUsed.Value/float64(max(j.GPUs, 1)))
	e.Untouched = j.UntouchedGPUs()
	e.Facts = append(e.Facts, fact{"Requested", e.Requested})
	if j.GPUsUsed.Known {
		e.Facts = append(e.Facts, fact{"Average use", e.Used})
	}
	for _, row := range j.GPURows() {
		e.Facts = append(e.Facts, fact{row.Name, row.String()})
	}
	e.Suggested = job.Recommended{GPUs: a.SuggestedGPUs, GPUType: shown(a.SuggestedGPUType)}.String()
	e.Unused = "most of its GPU memory"
	if a.SuggestedGPUs > 0 {
		e.Unused = text.Count(j.GPUs-a.SuggestedGPUs, "GPU")
	}
}
