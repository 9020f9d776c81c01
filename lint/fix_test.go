package lint

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCertainRepairs(t *testing.T) {
	const bash = "#!/bin/bash\n"
	for broken, want := range map[string]string{
		"\ufeff#!/bin/bash\r\n#SBATCH --mem=4\r\n# caf\xe9\r\n./run": bash + "#SBATCH --mem=4G\n# caf\xe9\n./run",
		"#SBATCH -t 5\n./run\n":                                                                       bash + "#SBATCH -t 5\n./run\n",
		"\n  #!/bin/bash -l\n./run\n":                                                                 "#!/bin/bash -l\n\n./run\n",
		"#!bin/bash -l\n./run\n":                                                                      "#!/bin/bash -l\n./run\n",
		bash + "set -e\n#SBATCH -t 5 # why\n\n#SBATCH -c 2":                                           bash + "#SBATCH -t 5 # why\n#SBATCH -c 2\nset -e\n\n",
		bash + "  #SBATCH -c 2\n#sbatch --cpu-per-gpu=x\n#SBTACH -t 5":                                bash + "#SBATCH -c 2\n#sbatch --cpu-per-gpu=x\n#SBATCH -t 5",
		bash + "#SBATCH --mem = 1.5G\n#SBATCH –-time=30 # a – b\n":                                    bash + "#SBATCH --mem = 1.5G\n#SBATCH --time=30 # a – b\n",
		bash + "#SBATCH --cpu-per-task=4 --mem=16GiB -t 1h30m\n":                                      bash + "#SBATCH --cpus-per-task=4 --mem=16G -t 1:30:00\n",
		bash + "#SBATCH -c 2\n\u00a0\n#SBATCH\u00a0-t 5\n":                                            bash + "#SBATCH -c 2\n\n#SBATCH -t 5\n",
		bash + "#SBATCH --mem=16 GB\n#SBATCH --tmp=1G\n":                                              bash + "#SBATCH --mem=16GB\n#SBATCH --tmp=1G\n",
		bash + "#SBATCH --mem=16 # number of GB\n":                                                    bash + "#SBATCH --mem=16G # number of GB\n",
		bash + "#SBATCH --mem=4G\n#SBATCH --mem=8G --job-nme=x\n":                                     bash + "#SBATCH --mem=4G\n#SBATCH --mem=8G --job-name=x\n",
		bash + "#SBATCH --mem=4G\n#SBTACH --mem-per-cpu=1G\n" + strings.Repeat("./a \\ \n  -b\n", 60): bash + "#SBATCH --mem=4G\n#SBTACH --mem-per-cpu=1G\n" + strings.Repeat("./a \\\n  -b\n", 60),
		"#PBS -l mem=1 tb\n":                                                                          "#PBS -l mem=1tb\n",
		bash + "#SBATCH --mem=4G\n  #SBATCH --mem-per-cpu=2G\n#SBTACH -t 5\n":                         bash + "#SBATCH --mem=4G\n  #SBATCH --mem-per-cpu=2G\n#SBATCH -t 5\n",
		bash + "#SBATCH --jobname=a --task-per-node=2 --partiton=b\n":                                 bash + "#SBATCH --job-name=a --tasks-per-node=2 --partition=b\n",
		"#PBS -l select=1:mem=16 # why\n#PBS -l wall_time=1-00:00:00":                                 "# why\n#PBS -l select=1:mem=16gb\n#PBS -l walltime=24:00:00",
	} {
		got, err := Fix([]byte(broken), Options{})
		require.NoError(t, err)
		assert.Equal(t, want, string(got))
	}
}

func TestCertainRepairsOfTheBody(t *testing.T) {
	const job = "#!/bin/bash\n#SBATCH -t 5:00:00\n"
	for broken, want := range map[string]string{
		"#SBATCH -c 16\nbwa mem r a\n":                             "#SBATCH -c 16\nbwa mem -t \"$SLURM_CPUS_PER_TASK\" r a\n",
		"#SBATCH -n 16\nbwa mem r a | samtools sort -o b\n":        "#SBATCH --cpus-per-task=16\nbwa mem -t \"$SLURM_CPUS_PER_TASK\" r a | samtools sort -o b\n",
		"#SBATCH -n 16\nbwa mem -t 16 r a\n":                       "#SBATCH --cpus-per-task=16\nbwa mem -t 16 r a\n",
		"#SBATCH -N 1 --ntasks-per-node=8\n/opt/blastn -query q\n": "#SBATCH -N 1 --ntasks-per-node=8\n/opt/blastn -num_threads \"$SLURM_CPUS_ON_NODE\" -query q\n",
		"cd ${PBS_O_WORKDIR}\n./a $PBS_O_WORKDIR\n":                "cd ${SLURM_SUBMIT_DIR}\n./a $SLURM_SUBMIT_DIR\n",
		"#SBATCH -a 1-4 -o run.log\n./a $PBS_ARRAYID\n":            "#SBATCH -a 1-4 -o run_%a.log\n./a $SLURM_ARRAY_TASK_ID\n",
		"#SBATCH -n 4\nsrun -l -np 4 ./a\n":                        "#SBATCH -n 4\nsrun -l -n 4 ./a\n",
		"conda activate e\n./a\n":                                  "eval \"$(conda shell.bash hook)\"\nconda activate e\n./a\n",
		"N = 4 # four\n./a $N\n":                                   "N=4 # four\n./a $N\n",
		"module\u00a0load\u00a0gcc\n./a\n":                         "module load gcc\n./a\n",
		"$N=4\n./a $N\n":                                           "N=4\n./a $N\n",
		"Export N=4\nmodlue load gcc\n./a\n":                       "export N=4\nmodule load gcc\n./a\n",
	} {
		got, repaired, err := Repair([]byte(job+broken), Options{})
		require.NoError(t, err)
		assert.Equal(t, job+want, string(got))
		assert.NotEmpty(t, repaired)
	}
}

func TestARepairMayChangeOnlyWhatItsFindingNames(t *testing.T) {
	was := Request{Tasks: 4, Cores: 4, MemPerNodeBytes: 1, TimeSeconds: 60}
	for _, c := range []struct {
		rule   string
		is     Request
		passes bool
	}{
		{shellTypo.id, was, true},
		{shellTypo.id, Request{Tasks: 4, Cores: 4, MemPerNodeBytes: 2, TimeSeconds: 60}, false},
		{memoryWithoutUnit.id, Request{Tasks: 4, Cores: 4, MemPerNodeBytes: 2, TimeSeconds: 60}, true},
		{memoryWithoutUnit.id, Request{Tasks: 4, Cores: 4, MemPerNodeBytes: 2, TimeSeconds: 120}, false},
		{serialOnManyCores.id, Request{CPUsPerTask: 4, Cores: 4, MemPerNodeBytes: 1, TimeSeconds: 60}, true},
		{serialOnManyCores.id, Request{CPUsPerTask: 8, Cores: 8, MemPerNodeBytes: 1, TimeSeconds: 60}, false},
		{directiveAfterCommand.id, Request{Tasks: 4, Cores: 4, MemPerNodeBytes: 1, TimeSeconds: 60, GPUs: 1}, true},
		{directiveAfterCommand.id, Request{Tasks: 4, Cores: 4, MemPerNodeBytes: 1}, false},
	} {
		assert.Equal(t, c.passes, isOnlyRepaired(Report{Request: was}, Report{Request: c.is}, []Finding{{Rule: c.rule}}), "%+v", c)
	}
}

func TestWhatIsNotCertainIsLeft(t *testing.T) {
	for _, source := range []string{
		"#!/bin/bash\n#SBATCH -t 5\nset -e\n#SBATCH -t 50\n",
		"#!/bin/bash\n#SBATCH -c 16\nsamtools sort a.bam\n",
		"#!/bin/bash\n#SBATCH -c 16\nB=\"bwa mem\"\n$B r a\n",
		"#!/bin/bash\n#SBATCH -c 16\nbwa mem -t 4 r a\n",
		"#!/bin/bash\n#SBATCH -n 128\nbwa mem r a\n",
		"#!/bin/bash\n#SBATCH -N 2 -n 16\nbwa mem r a\n",
		"#!/bin/bash\n#SBATCH -c 16\nfor f in a b c; do bwa mem r $f & done\nwait\n",
		"#!/bin/bash\n#SBATCH -t 5\n./a $PBS_NODEFILE $PBS_ARRAYID\n",
		"#!/bin/bash\n#SBATCH -t 5\nN = a b\n./a $N\n",
		"#!/bin/bash\n#SBATCH -t 5\ntrue &&\nconda activate e\n./a\n",
		"#!/bin/bash\nN=4\n#SBATCH -J $N\n",
		"#!/bin/bash\n#SBATCH --cpus=4 -t 24\n",
		"#!/bin/bash\n# jobcoach disable=memory-without-unit\n#SBATCH --mem=16\n",
		"#SBATCH -t 5\nimport os\n",
		"#!/bin/bash\n#SBATCH --cpus-per-node=16\n#SBATCH --ncpus_per_node=16\n#SBATCH --include=n1\n#SBATCH --time-max=5\n#SBATCH --pmem=4G\n",
		"#!/bin/bash\n#SBATCH --cores-per-task=4\n#SBATCH --ntasks-per-cpu=1\n#SBATCH --cpus-per-socket=2\n#SBATCH --gpus-per-cpu=1\n",
		"#!/bin/bash\n#SBATCH --mem=32 # MB\n",
		"#!/bin/bash\n#SBATCH -n 64 --mem-per-cpu=50\n",
		"#!/bin/bash\n./run small\n#SBATCH --exclusive\n",
		"#!/bin/bash\nif [ -n \"$1\" ]; then\n#SBATCH --gres=gpu:1\n./run\nfi\n",
		"#!/bin/bash\n#SBATCH --mem=4G\n  #SBATCH --mem-per-cpu=2G\n",
		"#!/bin/bash\n./run --a 1 \\\n  --b 2 \\ \necho finished\n",
	} {
		got, err := Fix([]byte(source), Options{})
		require.NoError(t, err)
		assert.Equal(t, source, string(got))
	}
}
