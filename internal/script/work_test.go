package script

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func workOf(t *testing.T, body string) string {
	s, err := Parse([]byte("#!/bin/bash\n"+body+"\n"), Submitted{})
	require.NoError(t, err)
	return s.Work()
}

func TestWorkNamesThePrograms(t *testing.T) {
	for body, want := range map[string]string{
		"#SBATCH -c 8\nmodule load bwa\ncd /x\nbwa mem -t 8 ref.fa $1 | samtools sort -o a.bam": "bwa mem, samtools sort",
		"for f in *.fq; do /opt/bin/bwa mem ref.fa $f; done":                                    "bwa mem",
		"srun python3.11 src/train-2.py --rate 0.1 | tee log":                                   "python train.py",
		"mpirun -np 4 ./solver in.dat":                                                          "solver",
		"python -m lab.train --rate 0.1":                                                        "python lab.train",
		"uv run --frozen python fit.py":                                                         "python fit.py",
		"torchrun --nproc_per_node 4 train.py":                                                  "torchrun train.py",
		"./model.py 3":                                                                          "model.py",
		"echo hello":                                                                            "",
	} {
		assert.Equal(t, want, workOf(t, body), body)
	}
}

func TestWorkFallsBackOnTheWordsOfTheCode(t *testing.T) {
	first := workOf(t, "python -c 'import a; a.run(1)'")
	assert.Equal(t, first, workOf(t, "#SBATCH -t 5\npython -c 'import a; a.run(25)'"))
	assert.NotEqual(t, first, workOf(t, "python -c 'import b; b.run(1)'"))
}
