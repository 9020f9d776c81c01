package assistant

import (
	"fmt"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// gpuDevices adds each device's use and memory to the paragraph on a job.
func (r *result) gpuDevices(j job.Job) {
	var each []string
	for i, row := range j.GPURows() {
		each = append(each, row.Name+": "+r.fact(fmt.Sprint("gpu_device_", i+1), row))
	}
	if len(each) == 0 {
		return
	}
	r.add("%s.", strings.Join(each, "; "))
	if untouched := j.UntouchedGPUs(); untouched > 0 {
		r.fact("gpus_idle", text.Count(untouched, "GPU"))
		r.fact("gpus_used", text.Count(len(j.GPUDevices)-untouched, "GPU"))
	}
}
