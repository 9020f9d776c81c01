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

func TestWhatIsNotCertainIsLeft(t *testing.T) {
	for _, source := range []string{
		"#!/bin/bash\n#SBATCH -t 5\nset -e\n#SBATCH -t 50\n",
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
