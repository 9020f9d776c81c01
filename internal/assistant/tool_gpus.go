package assistant

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/assistant/router"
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

// gpuHours adds a workload's, and its last run's devices.
func (r *result) gpuHours(u report.Usage, last job.Job) {
	switch {
	case u.GPUs.Requested > 0:
		r.add("The average use of its %s was %s, which left %s of %s idle.", r.fact("gpus_requested", text.Count(last.GPUs, "GPU")), r.share("gpus", u.GPUs.Used/u.GPUs.Requested),
			r.fact("gpu_hours_idle", report.Figure(u.GPUs.Unused())+" GPU-hours"), r.fact("gpu_hours_requested", report.Figure(u.GPUs.Requested)+" GPU-hours"))
	case last.GPUs > 0:
		r.add("The use of its %s was not measured.", r.fact("gpus_requested", text.Count(last.GPUs, "GPU")))
	}
	if len(last.GPUDevices) > 0 {
		r.add("In the last run,")
		r.gpuDevices(last)
	}
}

// gpuMemory begins an answer to a question on it.
func (r *result) gpuMemory(j job.Job) {
	var fullest job.GPUDevice
	for _, d := range j.GPUDevices {
		if d.MemPeak.Value > fullest.MemPeak.Value {
			fullest = d
		}
	}
	if fullest.MemPeak.Value > 0 && fullest.MemTotal > 0 {
		verdict := fmt.Sprintf("GPU memory: the run used at most %s of a card's %s (%s), so any card or slice with more than that holds it.",
			fullest.MemPeak.Value, fullest.MemTotal, percent(float64(fullest.MemPeak.Value)/float64(fullest.MemTotal)))
		r.parts = slices.Insert(r.parts, 0, part{text: verdict})
	}
}

// gpus speaks of one job where one is meant, and else of each workload that has GPUs.
func (q *questionState) gpus(ctx context.Context, args router.Arguments) (*result, error) {
	if args.Job == "" {
		args.Kind = router.KindGPU
	}
	if !isOfOneJob(args.Subject) {
		return q.workloads(ctx, args)
	}
	return onOneJob(hasEnded, func(q *questionState, ctx context.Context, args router.Arguments) (*result, error) {
		d, r, err := q.jobDetails(ctx, args.Job)
		if err == nil && d.Job.GPUs == 0 {
			r.say("Job %s asked for no GPU.", r.title(d.Job.Job))
			return r, nil
		}
		return q.efficiency(ctx, args)
	})(q, ctx, args)
}
