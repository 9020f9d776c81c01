package advice

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/advice/workload"
	"jobcoach/internal/config/yamlfile"
	"jobcoach/internal/job"
	"jobcoach/internal/site"
	"jobcoach/internal/testutil/property"
)

// onGPUs spreads devices of 80 GiB over a job's nodes. A busy one holds 6 GiB, and an idle one what the driver does.
func onGPUs(percents ...float64) func(*job.Job) {
	return func(j *job.Job) {
		j.GPUs, j.GPUsUsed, j.GPUDevices = len(percents), job.Some(0.0), nil
		for i, percent := range percents {
			d := job.GPUDevice{Node: j.Nodes[i*len(j.Nodes)/len(percents)], ID: fmt.Sprint(i), Busy: percent / 100, MemPeak: job.Some(900 * job.MiB), MemTotal: 80 * gib}
			if percent > 0 {
				d.MemPeak.Value = 6 * gib
			}
			j.GPUDevices = append(j.GPUDevices, d)
			j.GPUsUsed.Value += d.Busy
		}
	}
}

func gpuRun(percents ...float64) job.Job {
	j := on(1, ran(8, 8, 16*gib, 14*gib))
	j.Name, j.TimeLimit = "train", 2*3600
	return with(j, onGPUs(percents...))
}

func holding(j job.Job, sizes ...job.Bytes) job.Job {
	for i, size := range sizes {
		j.GPUDevices[i].MemPeak.Value = size * gib
	}
	return j
}

func TestOnlyUntouchedGPUsAreDropped(t *testing.T) {
	const four = "#SBATCH -c 8 --mem=16G -t 120\n#SBATCH --gres=gpu:a100:4\n"
	twoNodes := func(percents ...float64) job.Job { return with(on(2, gpuRun()), onGPUs(percents...)) }
	meanOnly := with(gpuRun(90, 0, 0, 0), func(j *job.Job) { j.GPUDevices = nil })
	failedEarly := with(gpuRun(90, 0, 0, 0), func(j *job.Job) { j.State, j.Elapsed.Value, j.CPU.Value = job.Failed, 300, 2400 })
	for name, c := range map[string]struct {
		job          job.Job
		script       string
		gpus         int
		lines, notes string
	}{
		"one of four": {gpuRun(92, 0, 0, 0), four + "python -u src/train.py --epochs 3", 1, "#SBATCH --gres=gpu:a100:1",
			"on line 4: torchrun --standalone --nproc_per_node=4 train.py"},
		"a launcher's count":  {gpuRun(95, 95, 0, 0), four + "torchrun --nproc-per-node=2 train.py", 2, "#SBATCH --gres=gpu:a100:2", "line 4 --nproc-per-node 4"},
		"vLLM's default":      {gpuRun(70, 0, 0, 0), four + "vllm serve model", 1, "#SBATCH --gres=gpu:a100:1", "--tensor-parallel-size 4"},
		"all on one device":   {gpuRun(99, 0, 0, 0), four + "torchrun --nproc_per_node=4 train.py", 1, "", "pick its own device"},
		"hidden from it":      {gpuRun(99, 0, 0, 0), four + "export CUDA_VISIBLE_DEVICES=0\npython train.py", 1, "", "leave CUDA_VISIBLE_DEVICES"},
		"a one-GPU program":   {gpuRun(99, 0, 0, 0), four + "pmemd.cuda -O", 1, "#SBATCH --gres=gpu:a100:1", "cannot use a second"},
		"on PBS":              {gpuRun(99, 0, 0, 0), "#PBS -l select=1:ncpus=8:mem=16gb:ngpus=4\n./run", 1, "#PBS -l select=1:ncpus=8:mem=16gb:ngpus=1", "1 of its 4"},
		"none at all":         {gpuRun(0, 0, 0, 0), four + "./run", 1, "#SBATCH --gres=gpu:a100:1", "no work on any GPU"},
		"a little on each":    {gpuRun(20, 20, 20, 20), four + "./run", 0, "", "waits for its data"},
		"a moment on one":     {gpuRun(90, 0.1, 0, 0), four + "./run", 2, "#SBATCH --gres=gpu:a100:2", "2 of its 4"},
		"data on an idle one": {holding(gpuRun(90, 0, 0, 0), 70, 40), four + "./run", 2, "#SBATCH --gres=gpu:a100:2", ""},
		"reserved on all":     {holding(gpuRun(90, 0, 0, 0), 78, 78, 78, 78), four + "./run", 0, "", "TF_FORCE_GPU_ALLOW_GROWTH"},
		"only their sum":      {meanOnly, four + "./run", 0, "", "only the sum"},
		"it failed early":     {failedEarly, four + "./run", 0, "", ""},
		"one on each node": {twoNodes(90, 0, 90, 0), "#SBATCH -N 2 -c 4\n#SBATCH --gpus-per-node=2\nsrun ./run", 2,
			"#SBATCH --gpus-per-node=1|#SBATCH --mem=8G", "keeps its 16 GiB"},
		"one node of two": {twoNodes(90, 90, 0, 0), "", 0, "", "no GPU on 1 of its 2 nodes"},
	} {
		r := alone(c.job, c.script)
		assert.Equal(t, c.gpus, r.GPUs, name)
		assert.Equal(t, c.lines, strings.Join(newLines(r), "|"), name)
		assert.Contains(t, strings.Join(r.Notes, " "), c.notes, name)
	}
}

func TestNeverFewerGPUsThanAnyRunTouched(t *testing.T) {
	cuts := 0
	property.Check(t, func(t *rapid.T) {
		var runs []job.Job
		touched := 0
		for i := range rapid.IntRange(1, 8).Draw(t, "runs") {
			j := gpuRun(rapid.SliceOfN(rapid.SampledFrom([]float64{0, 0, 0, 0.1, 90}), 4, 4).Draw(t, "use")...)
			j = holding(j, rapid.SliceOfN(rapid.SampledFrom([]job.Bytes{0, 0, 0, 0, 2, 70}), 4, 4).Draw(t, "memory")...)
			j.ID, j.State = fmt.Sprint(i), rapid.SampledFrom([]job.State{job.Completed, job.Failed, job.Cancelled}).Draw(t, "state")
			j.Start, j.End = j.Start.Add(time.Duration(i)*24*time.Hour), j.End.Add(time.Duration(i)*24*time.Hour)
			count := 0
			for _, d := range j.GPUDevices {
				if d.Busy > 0 || d.MemPeak.Value > 0 {
					count++
				}
			}
			touched = max(touched, count)
			runs = append(runs, j)
		}
		if r := last(runs); r.GPUs > 0 {
			cuts++
			require.GreaterOrEqual(t, r.GPUs, touched)
		}
	})
	assert.Positive(t, cuts)
}

func TestAScriptThatGainedALauncherKeepsItsGPUs(t *testing.T) {
	before := gpuRun(90, 0, 0, 0)
	next := job.Job{Name: "train", Cores: 8, GPUs: 4}
	for body, want := range map[string]int{"python train.py": 1, "torchrun --nproc_per_node=4 train.py": 0} {
		r := Evaluate(Policy{}, workload.Of(next, []job.Job{before}), func(j job.Job) job.Detail {
			if j.ID != "" {
				return job.Detail{Script: "#!/bin/bash\n#SBATCH -c 8 --gpus=4\npython train.py\n"}
			}
			return job.Detail{Script: "#!/bin/bash\n#SBATCH -c 8 --gpus=4\n" + body + "\n"}
		})
		assert.Equal(t, want, r.GPUs, body)
	}
}

func gpuSite(t *testing.T, types, more string) Policy {
	var s site.Site
	source := "queues:\n  q: {default: true, max_time: 24h, nodes: [{cores: 32, mem: 128G, gpus: 4, gpu_types: [" + types + "]}]}\n" + more
	require.NoError(t, yamlfile.Parse("site.yaml", source, &s))
	return Policy{Site: &s}
}

func TestASmallerGPU(t *testing.T) {
	const script = "#SBATCH -c 8 --mem=16G\n#SBATCH -t 120\n#SBATCH --gpus=1\npython train.py"
	const mig = "  mig: {nodes: [{cores: 32, mem: 128G, gpus: 7, gpu_types: [3g.40gb]}]}\n"
	onA100 := with(gpuRun(60), func(j *job.Job) { j.GPUType = "a100" })
	long := with(gpuRun(60), func(j *job.Job) { j.Elapsed.Value, j.CPU.Value, j.TimeLimit = 20*3600, 160*3600, 24*3600 })
	for name, c := range map[string]struct {
		job                 job.Job
		types, more, script string
		want, lines, note   string
	}{
		"the smallest that is fast enough": {gpuRun(60), "a100, 1g.10gb, 3g.40gb", "", script, "the GPU type 3g.40gb and a time limit of 2 h 15 min",
			"#SBATCH -t 2:15:00|#SBATCH --gpus=3g.40gb:1", "1.8 times as long"},
		"little work":   {gpuRun(5), "a100, 1g.10gb, 3g.40gb", "", script, "the GPU type 1g.10gb", "#SBATCH --gpus=1g.10gb:1", "6 GiB of its GPU's 80 GiB"},
		"with a margin": {holding(gpuRun(5), 8), "a100, 1g.10gb, 3g.40gb", "", script, "the GPU type 3g.40gb", "#SBATCH --gpus=3g.40gb:1", ""},
		"the site's speeds": {onA100, "a100, small", "gpu_types: {a100: {speed: 10}, small: {mem: 24G, speed: 10}}", script, "the GPU type small",
			"#SBATCH --gpus=small:1", "about as long"},
		"far slower":         {gpuRun(60), "a100, 1g.10gb", "", script, "", "", "5.2 times as long. If that suits you, try one run with --partition=q --gres=gpu:1g.10gb:1 --time=6:30:00"},
		"in another queue":   {gpuRun(5), "a100", mig, script, "", "", "--partition=mig --gres=gpu:3g.40gb:1."},
		"reserved memory":    {holding(gpuRun(5), 60), "a100, 3g.40gb", "", script, "", "", "XLA_PYTHON_CLIENT_PREALLOCATE=false"},
		"none smaller":       {gpuRun(60), "a100", "", script, "", "", "-"},
		"always busy":        {gpuRun(95), "a100, 3g.40gb", "", script, "", "", "-"},
		"too long on it":     {long, "a100, 3g.40gb", "", "", "", "", "-"},
		"no slices for two":  {gpuRun(40, 40), "a100, 3g.40gb", "", "", "", "", "-"},
		"a share of any GPU": {gpuRun(60), "a100, 3g.40gb", "", script + " --gpu-memory-utilization 0.07", "", "", "-"},
	} {
		r := evaluate(gpuSite(t, c.types, c.more), c.job, nil, c.script)
		assert.Equal(t, c.want, r.String(), name)
		assert.Equal(t, c.lines, strings.Join(newLines(r), "|"), name)
		assert.Equal(t, c.note != "-", r.IsWorthShowing(), name)
		if c.note != "-" {
			assert.Contains(t, strings.Join(r.Notes, " "), c.note, name)
		}
	}
}

func TestAScriptOnASlowerGPUKeepsItsLongerLimit(t *testing.T) {
	var runs []job.Job
	for i := range 8 {
		j := gpuRun(60)
		j.ID, j.Start = fmt.Sprint(i), j.Start.Add(time.Duration(i)*24*time.Hour)
		j.End, j.TimeLimit = j.Start.Add(time.Hour), 24*3600
		runs = append(runs, j)
	}
	policy := gpuSite(t, "a100, 1g.10gb", "")
	next := job.Job{Name: "train", Cores: 8, GPUs: 1, TimeLimit: 24 * 3600}
	onFast := evaluate(policy, next, runs, "#SBATCH -c 8 -t 1-0 --gpus=1\n./run").Time
	onSlow := evaluate(policy, next, runs, "#SBATCH -c 8 -t 1-0 --gpus=1g.10gb:1\n./run").Time
	assert.Less(t, onFast, job.Seconds(5*3600))
	assert.Equal(t, job.Seconds(6.5*3600), onSlow)
}

func TestStrandingIsNamedOnlyWhereTheRequestIsToShrink(t *testing.T) {
	policy := gpuSite(t, "a100", "")
	notes := func(cores int, load float64, mem, peak job.Bytes) string {
		return strings.Join(evaluate(policy, with(on(1, ran(cores, load, mem, peak)), onGPUs(90)), nil, "").Notes, " ")
	}
	assert.Contains(t, notes(30, 2, 120*gib, 9*gib), "Holding 30 cores and 120 GiB with 1 GPU leaves too little for 3 more of the node's 4 GPUs")
	assert.Contains(t, notes(8, 8, 64*gib, 9*gib), "Holding 64 GiB with 1 GPU leaves too little for 1 more")
	assert.NotContains(t, notes(30, 29, 120*gib, 110*gib), "too little")
	assert.NotContains(t, notes(12, 2, 48*gib, 9*gib), "too little")
}
