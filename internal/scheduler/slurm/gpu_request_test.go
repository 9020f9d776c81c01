package slurm

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/doctor/check"
	"jobcoach/internal/job"
	"jobcoach/internal/proc"
	"jobcoach/internal/testutil/property"
)

func gpusOf(j job.Job) string {
	if j.SharesGPUs {
		return fmt.Sprint(j.GPUs, " shared")
	}
	return fmt.Sprint(j.GPUs)
}

func TestAQueuedJobsGPUsComeFromItsRequest(t *testing.T) {
	for _, row := range table(`want|NodeList|NumTasks|Sockets|tres-alloc|tres-per-job|tres-per-node|tres-per-socket|tres-per-task
		0|n1|1|*|cpu=4|N/A|N/A|N/A|cpu=4
		0|n1|1|*|cpu=4|N/A|gres:gpu:0,gres/gpumem:30G,gres/gpufoo:1|N/A|N/A
		1|n1|1|*|cpu=4|N/A|gres:gpu|N/A|N/A
		1|n1|1|*|cpu=4|N/A|gres/gpu:a100|N/A|N/A
		4|n[1-2]|2|*|cpu=4|N/A|gres:gpu:a100:2|N/A|N/A
		3|n1|1|*|cpu=4|N/A|gres/gpu:1g.10gb:2,gres/tmp:9,gres/gpu:2080:1|N/A|N/A
		3|n[1-2]|2|*|cpu=4|gres/gpu:3|N/A|N/A|N/A
		6|n[1-2]|6|*|cpu=4|N/A|N/A|N/A|cpu=8,gres/gpu:h100=1
		8|n[1-2]|2|2|cpu=4|N/A|N/A|gres/gpu:2|N/A
		6||3|*|cpu=4,node=3|N/A|gres/gpu:2|N/A|N/A
		4|n1|1|*|gres/gpu=4|N/A|gres/gpu:1|N/A|N/A
		1 shared|n1|1|*|cpu=4|N/A|gres/shard:8|N/A|N/A
		2 shared|n[1-2]|2|*|cpu=4|N/A|gres:mps:50|N/A|N/A`) {
		assert.Equal(t, row["want"], gpusOf(queuedJob(row)), row)
	}
}

func TestTrackedShardsAreAPartOfOneGPU(t *testing.T) {
	for resources, want := range map[string]string{
		"cpu=1,gres/shard=3,gres/shard:a100=3": "1 shared", "gres/mps=50": "1 shared", "gres/gpu=2,gres/gpu:a100=2": "2", "gres/gpumem=3G": "0",
	} {
		assert.Equal(t, want, gpusOf(attempt{row: record{"JobID": "1", "NodeList": "n1", "AllocTRES": resources}}.job()), resources)
	}
}

func TestGPUsOfASubmission(t *testing.T) {
	const script = "#!/bin/sh\n#SBATCH --gres=gpu:2\ntrain --gpus 8\n"
	for _, c := range []struct{ line, script, want string }{
		{"sbatch job.sh", "", "0"},
		{"sbatch job.sh", script, "4"},
		{"sbatch --gres=gpu:a100:1 job.sh", script, "2"},
		{"sbatch --gres=none job.sh", script, "0"},
		{"/usr/bin/sbatch -G a100:3 job.sh --gpus 8", "", "3"},
		{"sbatch -n 6 --gpus-per-task=1 job.sh", "", "6"},
		{"sbatch -N2 --ntasks-per-node=3 --gpus-per-task=1 job.sh", "", "6"},
		{"sbatch --wrap train --gpus 8", "", "0"},
		{"srun --pty --gres=shard:2 bash", "", "2 shared"},
		{"salloc --gpus-per-node 1", "", "2"},
		{"", "", "0"},
	} {
		assert.Equal(t, c.want, gpusOf(submittedGPURequest(c.line, c.script).addTo(job.Job{Nodes: []string{"n1", "n2"}})), c.line)
	}
}

func TestFinishedJobsGetTheGPUsThatAccountingLeavesOut(t *testing.T) {
	now := time.Now()
	start := fmt.Sprint(now.Unix() - 600)
	var past []record
	for i, node := range []string{"g1", "g1", "g1", "g1", "c1"} {
		id := fmt.Sprint(i + 1)
		past = append(past, record{"JobID": id, "JobIDRaw": id, "State": "COMPLETED", "Start": start, "End": fmt.Sprint(now.Unix() - 60), "NodeList": node})
	}
	finished := func(tracked string) (gpus []string, calls int) {
		c := recorded(nil)
		c.runner = func(_ context.Context, call proc.Command) (proc.Output, error) {
			calls++
			args := strings.Join(call.Args, " ")
			switch {
			case call.Name == "scontrol":
				return proc.Output{Stdout: "GresTypes = gpu\nAccountingStoreFlags = job_script\nAccountingStorageTRES = " + tracked}, nil
			case call.Name == "sinfo":
				return proc.Output{Stdout: "c1|(null)|\ng1|tmp:9,gpu:a100:4(S:0-1)|\n"}, nil
			case call.Name == "squeue":
				return printed([]record{
					{"JobID": "1", "StartTime": start, "tres-per-node": "gres/gpu:1"},
					{"JobID": "4", "StartTime": fmt.Sprint(now.Unix()), "tres-per-node": "gres/gpu:4"},
				}, queueFields, testDelimiter), nil
			case strings.Contains(args, "SubmitLine"):
				return printed([]record{
					{"JobIDRaw": "2", "Start": start, "SubmitLine": "sbatch -G2 a.sh"},
					{"JobIDRaw": "4", "Start": "1000", "SubmitLine": "sbatch -G4 a.sh"},
				}, submitLineFields, testDelimiter), nil
			case slices.Contains(call.Args, "--batch-script") && slices.Contains(call.Args, "--jobs=3"):
				return proc.Output{Stdout: "Batch Script for 3\n---\n#!/bin/sh\n#SBATCH -G 3\n"}, nil
			case strings.Contains(args, "JobName"):
				return printed(past, accountingFields, testDelimiter), nil
			}
			return proc.Output{}, nil
		}
		listing, err := c.Finished(t.Context(), now.Add(-time.Hour), now)
		require.NoError(t, err)
		for _, j := range listing.Jobs {
			gpus = append(gpus, gpusOf(j))
		}
		return gpus, calls
	}
	gpus, callsUntracked := finished("cpu,mem")
	assert.Equal(t, []string{"1", "2", "3", "0", "0"}, gpus, "other runs under job 4's id do not count")
	gpus, callsTracked := finished("cpu,mem,gres/gpu")
	assert.Equal(t, []string{"0", "0", "0", "0", "0"}, gpus)
	assert.Less(t, callsTracked, callsUntracked)
}

func TestDoctorSaysWhichGPUFiguresSlurmGives(t *testing.T) {
	for _, row := range table(`status|GresTypes|AccountingStorageTRES|JobAcctGatherParams|SLURM_VERSION|says
		skipped|(null)|cpu||24.05.1|no GPUs
		warning|gpu,mps,tmp|cpu,gres/gpu:a100||24.05.1|add gres/gpu,gres/mps to AccountingStorageTRES
		warning|gpu,shard|cpu,gres/gpu||24.05.1|add gres/shard to
		ok|gpu|cpu,gres/gpu||22.05.8|not their use
		ok|gpu|cpu,gres/gpu,gres/gpuutil||23.11.4|one GPU to a task
		warning|gpu|cpu,gres/gpu,gres/gpuutil|DisableGPUAcct|24.05.1|remove DisableGPUAcct
		ok|gpu|cpu,gres/gpu,gres/gpuutil||24.05.1|upper bound`) {
		f := examineGPUs(row)
		assert.Equal(t, check.Status(row["status"]), f.Status, row)
		assert.Contains(t, f.Detail+f.Remedy, row["says"])
	}
}

func gpusAreInRange(t assert.TestingT, list string) {
	j := gresRequest{perNode: list, perTask: list, tasks: 1 << 30}.addTo(job.Job{})
	assert.True(t, j.GPUs >= 0 && j.GPUs <= maxGPUs, j.GPUs)
	assert.GreaterOrEqual(t, submittedGPURequest("sbatch --gres "+list, "").addTo(job.Job{}).GPUs, 0)
}

func TestAnyGRESGivesASaneCount(t *testing.T) {
	list := rapid.StringMatching(`((gres[:/])?(gpu|shard|mps)([:=](a100|-?\d{0,22})){0,3},?){0,4}`)
	property.Check(t, func(t *rapid.T) { gpusAreInRange(t, list.Draw(t, "list")) })
}

func FuzzGRES(f *testing.F) {
	f.Add("gres/gpu:a100=2,shard:1")
	f.Fuzz(func(t *testing.T, list string) { gpusAreInRange(t, list) })
}
