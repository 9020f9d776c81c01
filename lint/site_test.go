package lint

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/config/yamlfile"
)

func TestFindingsFollowTheQueue(t *testing.T) {
	const kinds = "nodes: [{cores: 128, mem: 256G}, {cores: 32, mem: 1T, count: 2}, {cores: 16, mem: 64G, gpus: 4, gpu_types: [a100]}, {cores: 8, mem: 32G}]"
	const threads = "nodes: {cores: 64, threads_per_core: 2}"
	const whole = "whole_nodes: true, nodes: {cores: 32}"
	// Each case has the keys of the default queue, a script, and a part of its one finding, or "" for none.
	for _, c := range [][3]string{
		{"min_cores: 8", "#SBATCH -c 4", "error: queue q takes no job of under 8 cores, and this one asks for 4; no queue fits; ask for more"},
		{"min_cores: 8", "#SBATCH --exclusive", ""},
		{"min_cores: 8", "#PBS -l walltime=1:00:00", ""},
		{"min_cores: 8", "#PBS -l select=2:ncpus=2", "under 8 cores, and this one asks for 4"},
		{"min_nodes: 2", "#SBATCH -N 1", "under 2 nodes"},
		{"min_nodes: 2", "#SBATCH -n 1", ""},
		{"min_nodes: 2", "#SBATCH -N 1 -q tiny", ""},
		{"min_mem: 64G", "#SBATCH --mem=8G", "under 64 GiB"},
		{"min_gpus: 1", "#SBATCH -p q", "under 1 GPU, and this one asks for 0"},
		{"min_time: 4h", "#PBS -l walltime=1:00:00", "under 4 h"},
		{"max_cpu_time: 4h", "#PBS -l cput=5:00:00", "at most 4 h of CPU time"},
		{"", "#SBATCH -q big -c 4", "QOS big takes no job of under 8 cores, and this one asks for 4; ask for more, or use another QOS"},
		{"", "#SBATCH -q pair", "QOS pair takes no job of under 2 nodes"},
		{"qos: big", "#SBATCH -c 4", "queue q takes no job of under 8 cores"},
		{"qos: big", "#SBATCH -c 4 -q over", ""},
		{"qos: over", "#SBATCH -c 4 -q big", ""},

		{"max_mem_per_node: 16G", "#SBATCH --mem=17G", "gives at most 16 GiB of a node"},
		{"max_mem_per_core: 4G", "#SBATCH -c 2 --mem=8G", ""},
		{"max_mem_per_core: 4G", "#SBATCH --mem=16G\nbwa mem -t 4 x", "note: its queue gives at most 4 GiB with each core, so Slurm gives the job 4 cores, not 1"},
		{"max_mem_per_core: 4G", "#SBATCH -n 4 -c 1 --mem-per-cpu=8G\nsrun ./worker", "that it then finds; write --cpus-per-task=2 and --mem-per-cpu=4G"},
		{"max_mem_per_core: 2G, nodes: {cores: 8, mem: 64G}", "#SBATCH --mem=32G", "gives at most 16 GiB with all the cores of a node"},

		{kinds, "#SBATCH -c 32 --mem=1T", ""},
		{kinds, "#SBATCH -c 200", "has nodes of 128 cores"},
		{kinds, "#SBATCH -c 64 --mem=512G", "has at most 256 GiB on nodes with 64 cores"},
		{kinds, "#SBATCH -c 32 --gpus=1", "has GPU nodes of 16 cores"},
		{kinds, "#SBATCH -N 1 --gres=gpu:8", "has nodes of 4 GPUs"},
		{kinds, "#SBATCH -N 3 --mem=512G\nsrun ./a", "has only 2 nodes of that size"},
		{kinds, "#PBS -l select=1:ncpus=1+2:ncpus=200", "has nodes of 128 cores"},
		{kinds, "#PBS -l select=1:ncpus=128+1:ncpus=1:ngpus=2", ""},

		{"min_cores: 4", "#SBATCH -c 16\ngzip x", "; ask for only 4 cores"},
		{"min_cores: 16", "#SBATCH -c 16\ngzip x", ""},
		{"max_mem_per_core: 4G", "#SBATCH -c 16 --mem=16G\ngzip x", "; ask for only 4 cores"},
		{"default_mem_per_core: 2G", "#SBATCH -c 16\ngzip x", "; write -c 1 (and --mem=32G to keep the memory)"},
		{"default_mem_per_core: 2G", "#SBATCH -c 16\nbwa mem -t 4 x", "ask for only 4 cores (and --mem=32G to keep the memory)"},
		{"default_mem_per_core: 2G, max_mem_per_core: 2G", "#SBATCH -c 16\ngzip x", "(if 2 GiB will do, since its 32 GiB come with the cores)"},
		{"default_mem_per_core: 2G", "#SBATCH -c 2\njava -Xmx16g -jar a.jar", "grow to 16 GiB, and the job has 4 GiB"},

		{whole, "#SBATCH -c 32\ngzip x", ""},
		{whole, "#SBATCH -c 1 --mem=0\nbwa mem -t 32 x", ""},
		{whole, "#SBATCH -c 32\nbwa mem -t 4 x", "note: -t 4 keeps only 4 of the job's 32 cores busy; write -t $SLURM_CPUS_PER_TASK."},
		{whole, "#SBATCH -N 4 --ntasks-per-node=32\nmpirun -np 40 ./a", "or ask for only 2 nodes"},

		{threads, "#SBATCH -c 16\nbwa mem -t 8 x", ""},
		{threads, "#SBATCH -c 2\ngzip x", ""},
		{threads, "#SBATCH -n 32\nmpirun -np 16 ./a", ""},
		{threads, "#SBATCH -c 32\nbwa mem -t 4 x", "or ask for only 8 cores"},
		{threads, "#SBATCH -c 16 --hint=nomultithread\nbwa mem -t 8 x", "or ask for only 8 cores"},
	} {
		var site Site
		require.NoError(t, yamlfile.Parse("site.yaml", "slurm_version: 24.05.1\nqueues:\n  q: {default: true, "+c[0]+"}\n"+
			"qos: {big: {min_cores: 8}, over: {min_cores: 2, overrides_queue: true}, tiny: {lifts_min_nodes: true}, pair: {min_nodes: 2}}", &site))
		report, err := Check("job.sh", []byte("#!/bin/bash\n"+c[1]+"\n"), Options{Site: &site})
		require.NoError(t, err)
		var got []string
		for _, f := range report.Findings {
			got = append(got, fmt.Sprintf("%s: %s; %s.", f.Severity, f.Message, f.Fix))
		}
		if c[2] == "" {
			assert.Empty(t, got, c[1])
			continue
		}
		assert.Len(t, got, 1, c[1])
		assert.Contains(t, strings.Join(got, "\n"), c[2], c[1])
	}
}

func TestTheOptionsOfSlurm2605AndPyxisAreKnown(t *testing.T) {
	for options := range strings.SplitSeq("--mem-update=20@30:00|--requeue=expedite|--exclusive=allocation|--resources=flat:2|--segment 4 --spread-segments|"+
		"--container-image a.sqsh --container-save b.sqsh|--container-unshare net|--container-readonly --no-container-remap-root|"+
		"--container-entrypoint --container-entrypoint-log|--no-container-entrypoint --container-mount-home", "|") {
		report, err := Check("job.sh", []byte("#!/bin/bash\n#SBATCH "+options+"\n./run\n"), Options{})
		require.NoError(t, err)
		assert.Empty(t, report.Findings, options)
	}
	for _, option := range []string{"--mem-update=20", "--requeue=yes", "--container-writable=1"} {
		assert.NotEmpty(t, findingsOf(t, "directive-bad-option", "#!/bin/bash\n#SBATCH "+option+"\n./run\n", Options{}), option)
	}
}
