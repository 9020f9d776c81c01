package resize

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/internal/script"
)

const gib = job.GiB

func TestShrink(t *testing.T) {
	threads := job.Shape{Nodes: 1, Tasks: 1, CoresPerTask: 8, MemPerCore: gib}
	tasks := job.Shape{Nodes: 2, Tasks: 8, TasksPerNode: 4, CoresPerTask: 1, MemPerNode: 4 * gib}
	small := job.Shape{Nodes: 1, Tasks: 1, CoresPerTask: 2, MemPerNode: 8 * gib}
	hybrid := job.Shape{Nodes: 2, Tasks: 2, CoresPerTask: 4, MemPerCore: gib}
	for name, c := range map[string]struct {
		detail job.Detail
		want   any
	}{
		"memory per core is kept":    {job.Detail{Shape: threads, Script: "./a"}, job.Shape{Nodes: 1, Tasks: 1, CoresPerTask: 2, MemPerNode: 8 * gib}},
		"unused tasks collapse":      {job.Detail{Shape: tasks, Script: "./a"}, job.Shape{Nodes: 1, Tasks: 1, TasksPerNode: 1, CoresPerTask: 2, MemPerNode: 8 * gib}},
		"ranks keep their places":    {job.Detail{Shape: hybrid, Script: "srun ./a"}, job.Shape{Nodes: 2, Tasks: 2, CoresPerTask: 1, MemPerCore: 4 * gib}},
		"threads follow":             {job.Detail{Shape: threads, Script: "bwa mem -t $SLURM_CPUS_PER_TASK"}, job.Shape{Nodes: 1, Tasks: 1, CoresPerTask: 2, MemPerNode: 8 * gib}},
		"a notebook":                 {job.Detail{Shape: threads, Script: "apptainer exec lab.sif jupyter lab --no-browser"}, "a notebook or a desktop"},
		"a portal's session":         {job.Detail{Shape: threads, Script: "./a", Dir: "/home/a/ondemand/data/sys/dashboard/batch_connect/sys/rstudio/output/1"}, "a notebook or a desktop"},
		"a notebook run in batch":    {job.Detail{Shape: threads, Script: "# not jupyter lab\njupyter nbconvert --execute a.ipynb"}, job.Shape{Nodes: 1, Tasks: 1, CoresPerTask: 2, MemPerNode: 8 * gib}},
		"launcher":                   {job.Detail{Shape: tasks, Script: "mpirun ./a"}, "all 8 of its tasks"},
		"reads the task count":       {job.Detail{Shape: tasks, Script: "./a $SLURM_NTASKS"}, "all 8 of its tasks"},
		"hidden script":              {job.Detail{Shape: tasks, Script: "bash inner"}, "all 8 of its tasks"},
		"memory needs two nodes":     {job.Detail{Shape: tasks, Script: "./a", NodeMem: 6 * gib}, "all 8 of its tasks"},
		"memory limit per core":      {job.Detail{Shape: threads, Script: "./a", MaxMemPerCore: 2 * gib}, "at most 2 GiB"},
		"fixed OpenMP":               {job.Detail{Shape: threads, Script: "export OMP_NUM_THREADS=8\n./a"}, "line 2 of its script"},
		"fixed srun":                 {job.Detail{Shape: hybrid, Script: "srun -c 4 ./a"}, "sets -c to 4"},
		"arithmetic reaches zero":    {job.Detail{Shape: threads, Script: "./a $((SLURM_CPUS_PER_TASK-6))"}, "line 2 of its script would compute 0 or less"},
		"a core more avoids zero":    {job.Detail{Shape: threads, Script: "./a $((SLURM_CPUS_PER_TASK-2))"}, job.Shape{Nodes: 1, Tasks: 1, CoresPerTask: 3, MemPerNode: 8 * gib}},
		"submits last":               {job.Detail{Shape: threads, Script: "./a\nsbatch next.sh"}, job.Shape{Nodes: 1, Tasks: 1, CoresPerTask: 2, MemPerCore: 4 * gib}},
		"a queue of two nodes":       {job.Detail{Shape: tasks, Script: "./a", MinNodes: 2}, "fewer than 2 nodes"},
		"two nodes that it keeps":    {job.Detail{Shape: hybrid, Script: "srun ./a", MinNodes: 2}, job.Shape{Nodes: 2, Tasks: 2, CoresPerTask: 1, MemPerCore: 4 * gib}},
		"a stale variable, and srun": {job.Detail{Shape: threads, Script: "srun ./a", StaleVariable: "SLURM_TRES_PER_TASK"}, "SLURM_TRES_PER_TASK would keep"},
		"a stale variable, unused":   {job.Detail{Shape: threads, Script: "bwa mem x", StaleVariable: "SLURM_TRES_PER_TASK"}, small},
		"steps side by side":         {job.Detail{Shape: threads, Script: "for i in 1 2 3; do srun -n1 -c1 ./a & done; wait"}, "would run in turn"},
		"a step's memory":            {job.Detail{Shape: threads, Script: "srun --mem-per-cpu=1G ./a"}, "less memory"},
		"threads from outside":       {job.Detail{Shape: threads, Script: "bwa mem -t $THREADS"}, "how it was submitted"},
		"threads as an argument":     {job.Detail{Shape: threads, Script: "bwa mem -t $1"}, "how it was submitted"},
		"threads from nproc":         {job.Detail{Shape: threads, Script: "N=$(nproc)\nbwa mem -t $N"}, small},
		"inherited OpenMP":           {job.Detail{Shape: threads, Script: "./a", Env: map[string]string{script.OpenMPVariable: "8"}}, "submitted with OMP_NUM_THREADS=8"},
		"inherited srun cores":       {job.Detail{Shape: threads, Script: "srun ./a", Env: map[string]string{script.SrunCoresVariable: "8"}}, "submitted with SRUN_CPUS"},
	} {
		c.detail.Script = "#!/bin/bash\n" + c.detail.Script
		got, err := Shrink(job.Job{Cores: 8}, c.detail, 2)
		if reason, refused := c.want.(string); refused {
			assert.ErrorContains(t, err, reason, name)
		} else {
			require.NoError(t, err, name)
			assert.Equal(t, c.want, got, name)
		}
	}
}
