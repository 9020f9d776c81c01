package edit

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/internal/script"
)

const gib = job.GiB

func ran(cores int, load float64, mem, peak job.Bytes) job.Job {
	return job.Job{
		State: job.Completed, User: "alice", Nodes: []string{"n1"}, Cores: cores, Mem: mem, MemPeak: peak,
		Elapsed: job.Some[job.Seconds](3600), CPU: job.Some(job.Seconds(3600 * load)),
	}
}

func with(j job.Job, change func(*job.Job)) job.Job {
	change(&j)
	return j
}

func parsed(t *testing.T, source string) *script.Script {
	s, err := script.OfJob(job.Detail{Script: "#!/bin/bash\n" + source + "\n"})
	require.NoError(t, err)
	return s
}

func TestEdits(t *testing.T) {
	cores := func(n int) job.Recommended { return job.Recommended{Cores: n, Nodes: 1} }
	memory := job.Recommended{Mem: 6 * gib}
	memoryOn := func(n int) job.Recommended { return job.Recommended{Mem: 6 * gib, Cores: n, Nodes: 1} }
	eight, busy := ran(8, 2, 16*gib, gib), ran(8, 8, 16*gib, gib)
	twoNodes := with(eight, func(j *job.Job) { j.Nodes = []string{"n1", "n2"} })
	fourGPUs := with(eight, func(j *job.Job) { j.GPUs = 4 })
	for source, c := range map[string]struct {
		to   job.Recommended
		job  job.Job
		want string
	}{
		"#SBATCH -c8 -t 5 # cores":                                                         {cores(2), eight, "#SBATCH -c2 -t 5 # cores|#SBATCH --mem=16G"},
		"#SBATCH -c 8\nN=8\nbwa mem -t $N x":                                               {cores(2), eight, "#SBATCH -c 2|N=2|#SBATCH --mem=16G"},
		"#SBATCH -n 8\nmpirun -np 8 ./a":                                                   {cores(2), eight, "#SBATCH -n 2|mpirun -np 2 ./a|#SBATCH --mem=16G"},
		"#SBATCH -N 2 --ntasks-per-node=4\n./a":                                            {cores(1), twoNodes, "#SBATCH -N 1 --ntasks-per-node=1|#SBATCH --mem=16G"},
		"#SBATCH -n 2 -c 4\nsrun ./a":                                                      {cores(3), eight, "#SBATCH -n 2 -c 2|#SBATCH --mem=16G"},
		"#SBATCH --exclusive\n./a":                                                         {cores(2), eight, "|#SBATCH --cpus-per-task=2|#SBATCH --mem=16G"},
		"#SBATCH -c 8\n#SBATCH --mem-per-cpu=2G":                                           {cores(1), ran(8, 1, 16*gib, 10*gib), "#SBATCH -c 1|#SBATCH --mem-per-cpu=16G"},
		"#SBATCH -c 8 # default memory":                                                    {cores(1), ran(8, 1, 16*gib, 10*gib), "#SBATCH -c 1 # default memory|#SBATCH --mem=16G"},
		"#PBS -l select=2:ncpus=4:mpiprocs=4:mem=8gb":                                      {cores(2), twoNodes, "#PBS -l select=1:ncpus=2:mpiprocs=2:mem=16gb"},
		"#PBS -l nodes=1:ppn=8,pmem=2gb\nbwa mem -t 8":                                     {cores(2), eight, "#PBS -l nodes=1:ppn=2,pmem=8gb|bwa mem -t 2"},
		"#PBS -l select=1:ncpus=8":                                                         {memory, busy, "#PBS -l select=1:ncpus=8:mem=6gb"},
		"#PBS -l ncpus=8,mem=16gb":                                                         {memory, busy, "#PBS -l ncpus=8,mem=6gb"},
		"#PBS -l walltime=9:00:00":                                                         {job.Recommended{Time: 5400}, eight, "#PBS -l walltime=1:30:00"},
		"#SBATCH -N 2 --ntasks-per-node=4 --mem=8G":                                        {job.Recommended{Nodes: 1}, twoNodes, "#SBATCH -N 1 --ntasks-per-node=8 --mem=16G"},
		"#SBATCH -N 2 --ntasks-per-node=2 -c 2 --gres=gpu:2\nsrun ./a":                     {cores(4), with(twoNodes, func(j *job.Job) { j.GPUs = 4 }), "#SBATCH -N 2 --ntasks-per-node=2 -c 1 --gres=gpu:2|#SBATCH --mem=8G"},
		"#PBS -l select=2:ncpus=4:ngpus=1":                                                 {cores(2), with(twoNodes, func(j *job.Job) { j.GPUs = 2 }), "#PBS -l select=2:ncpus=1:ngpus=1"},
		"#SBATCH --mem=16G\njava -Xmx12g a\njava -Xmx2g b":                                 {memory, busy, "#SBATCH --mem=6G|java -Xmx5120m a"},
		"#SBATCH -N 2 -n 8\nsrun -N2 ./a":                                                  {job.Recommended{Nodes: 1}, twoNodes, "#SBATCH -N 1 -n 8|srun -N1 ./a"},
		"#SBATCH --mincpus=8":                                                              {cores(2), eight, "#SBATCH --mincpus=2|#SBATCH --cpus-per-task=2|#SBATCH --mem=16G"},
		"#SBATCH -c 8\n./a $SLURM_MEM_PER_CPU":                                             {memory, busy, "#SBATCH --mem-per-cpu=768M"},
		"#SBATCH --mem=16G\njava -Xms8g -Xmx12g a\nsbatch --wrap 'java -Xmx90g b'":         {memory, busy, "#SBATCH --mem=6G|java -Xms5120m -Xmx5120m a"},
		"#PBS -l select=2:ncpus=4:mem=9gb":                                                 {memory, twoNodes, "#PBS -l select=2:ncpus=4:mem=3gb"},
		"#SBATCH -N 2 -n 8 --mem=10G":                                                      {cores(2), with(ran(8, 2, 20*gib, 9*gib), func(j *job.Job) { j.Nodes, j.MemUneven = twoNodes.Nodes, 16*gib }), "#SBATCH -N 1 -n 2 --mem=20G"},
		"#PBS -l select=2:ncpus=4":                                                         {memoryOn(2), twoNodes, "#PBS -l select=1:ncpus=2:mem=6gb"},
		"#PBS -l select=1:ncpus=2:mem=8gb+1:ncpus=6:mem=8gb":                               {memoryOn(2), twoNodes, "#PBS -l select=1:ncpus=2:mem=3gb+1:ncpus=6:mem=3gb"},
		"#PBS -l nodes=a:ppn=4+b:ppn=4,walltime=9:00:00":                                   {job.Recommended{Cores: 2, Time: 5400}, twoNodes, "#PBS -l nodes=a:ppn=4+b:ppn=4,walltime=1:30:00"},
		"#PBS -l nodes=a:ppn=4+b:ppn=4,mem=16gb":                                           {memory, twoNodes, "#PBS -l nodes=a:ppn=4+b:ppn=4,mem=6gb"},
		"#SBATCH -t 9:00:00 --time-min=5:00:00":                                            {job.Recommended{Time: 5400}, eight, "#SBATCH -t 1:30:00 --time-min=1:30:00"},
		"#SBATCH -t 9:00:00 --time-min=30":                                                 {job.Recommended{Time: 5400}, eight, "#SBATCH -t 1:30:00 --time-min=30"},
		"#SBATCH -N 2 --ntasks-per-node=4 --mem=8G\n#SBATCH --exclusive\nmpirun -np 8 ./a": {job.Recommended{Cores: 5}, twoNodes, "#SBATCH -N 2 --ntasks-per-node=3 --mem=8G||mpirun -np 6 ./a"},
		"#SBATCH -n 4\nsrun ./threaded":                                                    {job.Recommended{Cores: 16}, ran(4, 16, gib, gib), "#SBATCH --cpus-per-task=4"},
		"#SBATCH -N 2 --exclusive --mem=8G\nsrun ./threaded":                               {job.Recommended{Cores: 4}, twoNodes, "#SBATCH -N 2  --mem=8G|#SBATCH --cpus-per-task=2"},
		"#SBATCH --mem 16G":                                                                {memory, eight, "#SBATCH --mem 6G"},
		"#SBATCH -N 2 --mem=8G":                                                            {memory, with(twoNodes, func(j *job.Job) { j.CPU.Value *= 4 }), "#SBATCH -N 2 --mem=3G"},
		"#SBATCH -N 2 --ntasks-per-node=4 --mem=9G":                                        {memoryOn(2), twoNodes, "#SBATCH -N 1 --ntasks-per-node=2 --mem=6G"},
		"#SBATCH -c 8 --mem-per-cpu=2G\nbwa mem -t 8 x":                                    {memoryOn(2), eight, "#SBATCH -c 2 --mem-per-cpu=3G|bwa mem -t 2 x"},
		"#SBATCH -p gpu --exclusive\n./a":                                                  {cores(2), with(eight, func(j *job.Job) { j.GPUs = 4 }), "#SBATCH -p gpu |#SBATCH --gres=gpu:4|#SBATCH --cpus-per-task=2|#SBATCH --mem=16G"},
		"#SBATCH -c 8\r\n#SBATCH --mem-per-cpu=2048\r\n./a":                                {memory, busy, "#SBATCH --mem-per-cpu=768M"},
		"#SBATCH -c 16 --mem-per-cpu=2G\n#SBATCH -t 1-0":                                   {job.Recommended{Cores: 2, Mem: 6 * gib, Time: 5400}, ran(16, 2, 32*gib, gib), "#SBATCH -c 2 --mem-per-cpu=3G|#SBATCH -t 1:30:00"},
		"#SBATCH --gres=gpu:a100:4,tmp:4\npython a.py":                                     {job.Recommended{GPUs: 1}, fourGPUs, "#SBATCH --gres=gpu:a100:1,tmp:4|#SBATCH --mem=16G"},
		"#SBATCH --gres=tmp:4,gpu:4":                                                       {job.Recommended{GPUs: 2}, fourGPUs, "#SBATCH --gres=tmp:4,gpu:2|#SBATCH --mem=16G"},
		"#SBATCH -G v100:4":                                                                {job.Recommended{GPUs: 2}, fourGPUs, "#SBATCH -G v100:2|#SBATCH --mem=16G"},
		"#PBS -l select=1:ncpus=8:ngpus=4":                                                 {job.Recommended{GPUs: 1}, fourGPUs, "#PBS -l select=1:ncpus=8:ngpus=1"},
		"#PBS -l nodes=1:ppn=8:gpus=4":                                                     {job.Recommended{GPUs: 1}, fourGPUs, "#PBS -l nodes=1:ppn=8:gpus=1"},
		"#SBATCH -G 4\ntorchrun --nproc_per_node=4 a.py":                                   {job.Recommended{GPUs: 1}, fourGPUs, ""},
	} {
		var after []string
		for _, edit := range Request(parsed(t, source), c.job, c.to, Queue{}).Edits {
			after = append(after, edit.After)
		}
		assert.Equal(t, c.want, strings.Join(after, "|"), source)
	}
}

func TestNotesSayWhatElseToChange(t *testing.T) {
	for source, want := range map[string]string{
		"#SBATCH -n 8\nsrun ./part":                      "its own fixed part",
		"#SBATCH -c 8\n./a $((SLURM_CPUS_PER_TASK - 1))": "Line 3 would then compute 0",
		"#SBATCH -c 8\nbwa mem ref.fa a.fq":              "bwa mem on line 3 uses one",
		"#SBATCH -n 8\nsrun simpleFoam -parallel":        "numberOfSubdomains in system/decomposeParDict to 1",
		"#SBATCH -N 2 -n 8 -w n[1-2]":                    "no more than 1 node in",
		"#PBS -l select=1:ncpus=8,place=excl":            "take excl out",
		"#SBATCH -n 8\nrunParallel interFoam":            "numberOfSubdomains",
	} {
		result := Request(parsed(t, source), ran(8, 1, gib, gib), job.Recommended{Cores: 1}, Queue{})
		assert.Contains(t, strings.Join(result.Notes, " "), want, source)
		assert.Equal(t, strings.Contains(source, "Foam"), len(result.Edits) == 0, source)
	}
}

func TestARequestFromOutsideTheScriptIsNoticed(t *testing.T) {
	j := ran(8, 2, 16*gib, gib)
	assert.False(t, IsOverridden(parsed(t, "#SBATCH -c 8"), j))
	assert.True(t, IsOverridden(parsed(t, "#SBATCH -c 4"), j))
	assert.True(t, IsOverridden(parsed(t, "# This script was created by sbatch --wrap.\n\n./a"), ran(1, 1, gib, gib)))
}
