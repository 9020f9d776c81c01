package filekind

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

var files = []struct {
	title, name, source string
	kind                string
	isJob               bool
}{
	{"a Snakefile", "workflow/Snakefile", "rule all:\n  input: 'a'\n", "a Snakefile", false},
	{"rules after an import, on stdin", "-", "import os\n\nrule all:\n  input: 'a'\n", "a Snakefile", false},
	{"a Snakefile that is submitted", "Snakefile", "#!/usr/bin/env snakemake\n#SBATCH -c 4\nrule all:\n", "", true},
	{"Nextflow by name", "main.nf", "#!/usr/bin/env nextflow\nworkflow {}\n", "a Nextflow file", false},
	{"Nextflow by content", "pipeline", "nextflow.enable.dsl=2\n", "a Nextflow file", false},
	{"a Makefile by name", "Makefile", "CC=gcc\n", "a Makefile", false},
	{"a Makefile by content", "-", "all: a.out\n\tcc a.c\n", "a Makefile", false},
	{"YAML by content", "-", "# settings\nsamples:\n  - a\n", "YAML", false},
	{"YAML that holds a script", "ci.yml", "script: |\n  #SBATCH -c 4\n", "YAML", false},
	{"JSON by content", "-", "{\n\"a\": 1}\n", "JSON", false},
	{"a manual that shows a script", "README.md", "Run:\n```\n#SBATCH -c 4\n```\n", "a document", false},
	{"a Python module", "train.py", "x = 1\n", "Python code", false},
	{"a Python program", "train.py", "#!/usr/bin/env python3\nimport torch\n", "Python code", false},
	{"a Python job", "train.py", "#!/usr/bin/env python3\n#SBATCH -c 4\nimport torch\n", "", true},
	{"a Python job with late directives", "train.py", "#!/usr/bin/env python3\nimport torch\n#SBATCH -c 4\n", "", true},
	{"Python that writes a job", "make.py", "job = \"\"\"\n#SBATCH -c 4\n\"\"\"\n", "Python code", false},
	{"R that writes a job", "make.R", "cat('#!/bin/bash\n#SBATCH -c 4\n')\n", "R code", false},
	{"R by content", "-", "library(brms)\n", "R code", false},
	{"an R job", "fit.R", "#!/usr/bin/env Rscript\n#PBS -l ncpus=4\nlibrary(brms)\n", "", true},
	{"shell code under another name", "run.py", "#!/bin/bash\npython x.py\n", "", false},
	{"a plain shell script", "setup.sh", "#!/bin/bash\nmake\n", "", false},
	{"shell code that holds Python", "job", "python - <<E\nimport os\nE\n", "", false},
	{"shell code in braces", "job", "{\n./run\n}\n", "", false},
	{"a job", "job.sh", "#!/bin/bash\n#SBATCH -c 4\n./run\n", "", true},
	{"a job with late directives", "job.sh", "#!/bin/bash\nset -e\n#SBATCH -c 4\n./run\n", "", true},
	{"a job with hidden bytes", "job.sh", "\ufeff#PBS -l ncpus=4\r./run\r", "", true},
	{"a job by its name", "job.sbatch", "./run\n", "", true},
	{"a script that submits jobs", "all.sh", "#!/bin/bash\nsbatch <<E\n#!/bin/bash\n#SBATCH -c 4\nE\n", "", false},
	{"a script that echoes a job", "all.sh", "echo \"#!/bin/bash\n#SBATCH -c 4\n\" > job.sh\n", "", false},
	{"batchtools' template", "slurm.tmpl", "#!/bin/bash\n<%\nn = resources$ncpus\n%>\n#SBATCH -c <%= n %>\n", "a template", false},
	{"a Jinja template", "job.sbatch", "#!/bin/bash\n#SBATCH -c {{ cores }}\n./run\n", "a template", false},
	{"Jinja below fixed directives", "job.j2", "#!/bin/bash\n#SBATCH -c 4\n{% for x in all %}\n./run\n{% endfor %}\n", "a template", false},
	{"a template for Python's format", "job.sh", "#!/bin/bash\n#SBATCH -c {cores}\n#SBATCH --time={time}\n", "a template", false},
	{"one pair of braces", "job.sh", "#!/bin/bash\n#SBATCH -o {name}.log\n./run\n", "", true},
	{"variables in directives", "job.sh", "#!/bin/bash\n#SBATCH -c ${cores}\n#SBATCH -t ${time}\n", "", true},
	{"braces in a command", "job.sh", "#!/bin/bash\n#SBATCH -c 4\ndocker ps --format '{{.ID}}'\n", "", true},
	{"a job that writes a template", "job.sh", "#!/bin/bash\n#SBATCH -c 4\ncat >t <<E\n#SBATCH -c {{ n }}\nE\n", "", true},
	{"an empty file", "job.sh", "", "", false},
}

func TestKinds(t *testing.T) {
	for _, file := range files {
		t.Run(file.title, func(t *testing.T) {
			kind, found := Of(file.name, []byte(file.source))
			assert.Equal(t, file.kind, kind.Name)
			assert.Equal(t, file.kind != "", found)
			assert.Equal(t, file.isJob, IsJob(file.name, []byte(file.source)))
		})
	}
}

func FuzzNoJobScriptHasAnotherKind(f *testing.F) {
	for _, file := range files {
		f.Add(file.name, file.source)
	}
	f.Fuzz(func(t *testing.T, name, source string) {
		_, isOther := Of(name, []byte(source))
		assert.False(t, isOther && IsJob(name, []byte(source)))
	})
}
