package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
)

var (
	// distinctiveNames are so long that a near miss is surely a typo.
	distinctiveNames = strings.Fields("PBS_O_WORKDIR PBS_NODEFILE PBS_ARRAY_INDEX PBS_ARRAYID SLURM_SUBMIT_DIR SLURM_ARRAY_TASK_ID SLURM_CPUS_PER_TASK")
	// commonNames may be close to a user's own variables, such as SLURM_JOBNAME.
	commonNames = strings.Fields(`SLURM_NTASKS SLURM_NPROCS SLURM_NTASKS_PER_NODE SLURM_CPUS_ON_NODE SLURM_JOB_NAME SLURM_JOB_NODELIST
		SLURM_JOB_NUM_NODES SLURM_ARRAY_JOB_ID`)
	// guessedNames are too far from the real name to be typos.
	guessedNames = map[string]string{
		"SLURM_CPUS_PER_NODE": "SLURM_CPUS_ON_NODE", "SLURM_NUM_NODES": "SLURM_JOB_NUM_NODES", "SLURM_O_WORKDIR": "SLURM_SUBMIT_DIR",
		"SLURM_TASK_ID": "SLURM_ARRAY_TASK_ID", "SLURM_ARRAY_ID": "SLURM_ARRAY_TASK_ID", "SLURM_ARRAY_INDEX": "SLURM_ARRAY_TASK_ID",
	}
	similarRealNames = strings.Fields(`PBS_ARRAY_ID SLURM_GPUS_PER_TASK SLURM_TRES_PER_TASK SLURM_ARRAY_TASK_MIN SLURM_NTASKS_PER_CORE
		SLURM_TASKS_PER_NODE SLURM_GPUS_ON_NODE`)
)

func (s *analysis) mistypedVariables() (findings []Finding) {
	for _, read := range s.reliedOn(func(read shell.Read) bool {
		meant, sure := meantVariable(read.Name)
		if meant == "" || s.env[read.Name] != "" {
			return false
		}
		return sure || !read.AfterSource && !s.isExported(read.Name)
	}) {
		meant, sure := meantVariable(read.Name)
		fix := "write $" + meant
		if rest, ok := strings.CutPrefix(read.Name, meant+"_"); ok {
			fix = fmt.Sprintf("write ${%s}_%s, since the shell takes the _ for part of the name", meant, rest)
		} else if names := counterpartsOf(meant); slices.Index(names, meant) < 3 && s.Given > 0 && !s.Guessed {
			fix = "write $" + cmp.Or(names[s.counterpartIndex()], meant)
		}
		findings = append(findings, newFinding(errorIf(sure), read.Span, fmt.Sprintf("no scheduler sets $%s, so it is empty", read.Name), fix))
	}
	return findings
}

// nameWithSuffix is a variable followed by more of a file's name, as in $SLURM_ARRAY_TASK_ID_R1.fq.
var nameWithSuffix = text.Pattern(`^(SLURM_(?:ARRAY_TASK_ID|ARRAY_JOB_ID|JOB_?ID|JOB_NAME)|PBS_(?:ARRAY_INDEX|ARRAYID|JOBID|JOBNAME))_(\w{0,2}|\w*[a-z]\w*)$`)

func meantVariable(name string) (meant string, sure bool) {
	if !strings.HasPrefix(name, "PBS_") && !strings.HasPrefix(name, "SLURM_") {
		return "", false
	}
	if slices.Contains(distinctiveNames, name) || slices.Contains(commonNames, name) || slices.Contains(similarRealNames, name) {
		return "", false
	}
	if m := nameWithSuffix().FindStringSubmatch(name); m != nil {
		return m[1], true
	}
	if meant, sure = text.Nearest(name, distinctiveNames); !sure {
		meant, _ = text.Nearest(name, commonNames)
	}
	return cmp.Or(guessedNames[name], meant), sure
}
