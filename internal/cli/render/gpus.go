package render

import (
	"cmp"
	"fmt"
	"text/tabwriter"

	"jobcoach/internal/job"
)

// gpuDevices writes a row for each of a job's GPUs, where they were measured one by one.
func (p Printer) gpuDevices(j job.Job) {
	rows := j.GPURows()
	if len(rows) == 0 {
		return
	}
	table := tabwriter.NewWriter(p.Out, 0, 0, 3, ' ', 0)
	fmt.Fprint(table, "\n\tBUSY\tMEMORY PEAK\n")
	for _, row := range rows {
		memory := cmp.Or(row.Memory, unknown)
		if row.IsUntouched {
			memory = "untouched"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", row.Name, row.Use, memory)
	}
	_ = table.Flush()
}
