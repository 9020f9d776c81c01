package render

import (
	"fmt"

	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// Mean writes cores or a size on its own, for a script to use.
func (p Printer) Mean(m api.Mean, of api.Resource) error {
	fmt.Fprintf(p.Err, "The mean of %s. A mean is too small for about half of all jobs, so for what to request, run: jobcoach predict %s\n",
		text.Count(m.Jobs, "job"), text.Visible(text.ShellWord(m.Job)))
	key := "cores"
	value := int64(job.WholeCores(m.Value))
	written := fmt.Sprint(value)
	if of == api.Memory {
		key = "mem_bytes"
		value = int64(m.Value)
		written = schedulerSize(job.Bytes(m.Value))
	}
	if p.AsJSON {
		return p.JSON(map[string]any{key: value, "jobs": m.Jobs})
	}
	_, err := fmt.Fprintln(p.Out, written)
	return err
}

// schedulerSize writes a size as both Slurm and PBS accept it. It rounds up,
// and moves to a larger unit only where that adds under a tenth.
func schedulerSize(size job.Bytes) string {
	for _, unit := range []struct {
		size job.Bytes
		name string
	}{{job.GiB, "gb"}, {job.MiB, "mb"}} {
		if size >= 10*unit.size || size >= unit.size && size%unit.size == 0 {
			return fmt.Sprint(size.In(unit.size), unit.name)
		}
	}
	return fmt.Sprint(size.In(job.KiB), "kb")
}
