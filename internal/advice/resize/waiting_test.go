package resize

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/advice"
	"jobcoach/internal/job"
)

var eightCores = job.Request{Shape: job.Shape{Nodes: 1, Tasks: 1, CoresPerTask: 8, MemPerCore: 2 * job.GiB}, TimeLimit: 7200}

func waitingWith(body string, change func(*job.Detail)) Waiting {
	d := job.Detail{Script: "#!/bin/bash\n#SBATCH -c 8\n" + body + "\n", Scheduler: "slurm", Shape: eightCores.Shape}
	if change != nil {
		change(&d)
	}
	return NewWaiting(job.Job{ID: "7", State: job.Pending, Cores: 8, TimeLimit: 7200}, eightCores, d)
}

func recommending(r job.Recommended) *advice.Recommendation {
	return &advice.Recommendation{Recommended: r}
}

func TestAScriptThatFixesItsOwnCountsKeepsItsCores(t *testing.T) {
	for body, why := range map[string]string{
		"bwa mem -t 8 ref.fa r.fq":                      "line 3 of its script sets -t to 8",
		"./tool --threads 6 in":                         "sets --threads to 6",
		"./tool --num-workers=8":                        "sets --num-workers to 8",
		"./tool -p 8 in":                                "sets -p to 8",
		"export MKL_NUM_THREADS=8\n./tool":              "sets MKL_NUM_THREADS to 8",
		"srun -c 8 ./tool":                              "line 3",
		"mpirun -np 8 ./tool":                           "line 3",
		"python -c 'from m import Pool; Pool(8).map()'": "sets Pool to 8",
		"Rscript -e 'mclapply(x, f, mc.cores = 8)'":     "sets mc.cores to 8",

		"./tool --threads $SLURM_CPUS_PER_TASK":      "",
		"./tool -t ${SLURM_CPUS_PER_TASK:-8}":        "",
		"./tool --threads 2 -k 8 -t 5 # once -t ten": "",
		"# ./tool --threads 8\n./tool":               "",
		"srun ./tool":                                "",
	} {
		to, err := waitingWith(body, nil).FewerCores(recommending(job.Recommended{Cores: 2}))
		if why != "" {
			assert.ErrorContains(t, err, why, body)
			continue
		}
		require.NoError(t, err, body)
		assert.Equal(t, job.Size{Cores: 2, Mem: 16 * job.GiB, TimeLimit: 7200}, to.Size(), body)
	}
}

func TestWhatElseKeepsAWaitingJobsCores(t *testing.T) {
	for why, change := range map[string]func(*job.Detail){
		"submitted with OMP_NUM_THREADS=8":    func(d *job.Detail) { d.Env = map[string]string{"OMP_NUM_THREADS": "8"} },
		"submitted with SRUN_CPUS_PER_TASK=8": func(d *job.Detail) { d.Env = map[string]string{"SRUN_CPUS_PER_TASK": "8"} },
		"SLURM_TRES_PER_TASK would keep":      func(d *job.Detail) { d.StaleVariable = "SLURM_TRES_PER_TASK" },
		"no job of under 8 cores":             func(d *job.Detail) { d.MinCores = 8 },
		"at most 4 GiB of memory with each":   func(d *job.Detail) { d.MaxMemPerCore = 4 * job.GiB },
	} {
		_, err := waitingWith("srun ./tool", change).FewerCores(recommending(job.Recommended{Cores: 2}))
		assert.ErrorContains(t, err, why)
	}
	longer := recommending(job.Recommended{Cores: 2})
	longer.LongestRun = 3 * 3600
	_, err := waitingWith("./tool", nil).FewerCores(longer)
	assert.EqualError(t, err, "on 2 cores it could take 3 h, and its time limit is 2 h")
}

func TestGeneratedJobsAndSessionsAreLeftAlone(t *testing.T) {
	for body, why := range map[string]string{
		"nxf_main() { :; }\nnxf_main":                        "workflow engine",
		"python -m snakemake --snakefile Snakefile --mode 2": "workflow engine",
		"bash /data/cromwell-executions/wf/1/script":         "workflow engine",
		"jupyter lab": "notebook",
	} {
		assert.ErrorContains(t, waitingWith(body, nil).Obstacle(), why, body)
	}
	assert.NoError(t, waitingWith("./tool", nil).Obstacle())
}

func TestAnOwnerGetsAllThatCanBeChangedInPlace(t *testing.T) {
	for _, c := range []struct {
		body        string
		recommended job.Recommended
		want, notes string
	}{
		{"./tool", job.Recommended{Cores: 2, Mem: 4 * job.GiB, Time: 3600}, "2, 4 GiB, 1 h", ""},
		{"./tool", job.Recommended{Cores: 12}, "12, 16 GiB, 2 h", ""},
		{"./tool", job.Recommended{Mem: 32 * job.GiB, Time: 4 * 3600}, "8, 32 GiB, 2 h", "only an admin can raise that; for the 4 h"},
		{"./tool --threads 8", job.Recommended{Cores: 2, Mem: 4 * job.GiB}, "8, 4 GiB, 2 h", "It keeps its 8 cores, because line 3"},
		{"java -Xmx14g -jar a.jar", job.Recommended{Cores: 2, Mem: 4 * job.GiB}, "2, 16 GiB, 2 h", "It keeps its memory, because line 3 of its script names an amount of its own (-Xmx14g)"},
		{"bwa mem 1.fa 2.fq | samtools sort -m 12G", job.Recommended{Mem: 4 * job.GiB}, "8, 16 GiB, 2 h", "(-m 12G)"},
		{"bwa mem 1.fa 2.fq", job.Recommended{Mem: 4 * job.GiB}, "8, 4 GiB, 2 h", ""},
	} {
		to, notes := waitingWith(c.body, nil).Recommended(recommending(c.recommended))
		assert.Equal(t, c.want, fmt.Sprintf("%d, %s, %s", to.Cores(), to.Mem(), to.TimeLimit), c.body)
		assert.Contains(t, strings.Join(notes, " "), c.notes)
		assert.Equal(t, c.notes == "", notes == nil, notes)
	}
}
