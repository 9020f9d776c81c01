package lint

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
)

// The names that the schedulers set, from their manuals and their source. Slurm's are without SLURM_, and PBS's without PBS_.
const (
	slurmNames = `ARRAY_JOB_ID ARRAY_TASK_COUNT ARRAY_TASK_ID ARRAY_TASK_MAX ARRAY_TASK_MIN ARRAY_TASK_STEP CLUSTERS CLUSTER_NAME CONF
		CONTAINER CONTAINER_ID CPUS_ON_NODE CPUS_PER_GPU CPUS_PER_TASK CPU_BIND DISTRIBUTION EXPORT_ENV GPUS GPUS_ON_NODE GPUS_PER_NODE
		GPUS_PER_SOCKET GPUS_PER_TASK GPU_BIND GPU_FREQ GTIDS HET_SIZE HINT HOSTFILE JOB_ID JOBID JOB_ACCOUNT JOB_CPUS_PER_NODE
		JOB_DEPENDENCY JOB_END_TIME JOB_GID JOB_GPUS JOB_GROUP JOB_LICENSES JOB_NAME JOB_NICS JOB_NODELIST JOB_NUM_NODES JOB_PARTITION JOB_QOS
		JOB_RESERVATION JOB_SLUID JOB_START_TIME JOB_UID JOB_USER LOCALID MEM_BIND MEM_PER_CPU MEM_PER_GPU MEM_PER_NODE NETWORK NNODES NODEID
		NODELIST NODE_ALIASES NPROCS NTASKS NTASKS_PER_CORE NTASKS_PER_GPU NTASKS_PER_NODE NTASKS_PER_SOCKET NTASKS_PER_TRES OVERCOMMIT
		PRIO_PROCESS PROCID PROFILE RESTART_COUNT SHARDS_ON_NODE STEPID STEP_GPUS STEP_ID STEP_NODELIST STEP_NUM_NODES STEP_NUM_TASKS
		STEP_TASKS_PER_NODE SUBMIT_DIR SUBMIT_HOST TASKS_PER_NODE TASK_PID THREADS_PER_CORE TRES_PER_TASK UMASK`
	pbsNames = `ACCOUNT ARRAY_ID ARRAY_INDEX ARRAYID ENVIRONMENT GPUFILE JOBCOOKIE JOBDIR JOBFS JOBID JOBNAME MICFILE MOMPORT NCPUS NGPUS NNODES
		NODEFILE NODENUM NP NUM_NODES NUM_PPN O_HOME O_HOST O_INITDIR O_LANG O_LOGNAME O_MAIL O_PATH O_QUEUE O_SERVER O_SHELL O_SYSTEM O_TZ
		O_WORKDIR QUEUE SERVER TASKNUM VERSION VMEM VNODENUM WALLTIME`
)

var (
	// distinctiveNames are so long that a near miss is surely a typo.
	distinctiveNames = strings.Fields("PBS_O_WORKDIR PBS_NODEFILE PBS_ARRAY_INDEX PBS_ARRAYID SLURM_SUBMIT_DIR SLURM_ARRAY_TASK_ID SLURM_CPUS_PER_TASK")
	// inventedNames match what people make up, each with the name that does exist. The first that matches counts.
	inventedNames = []struct {
		pattern func() *regexp.Regexp
		real    string
	}{
		{text.Pattern(`^SLURM_(JOB_)?(ARRAY_?|TASK_?){1,2}(ID|INDEX|IDX|NUM|NUMBER)$`), "SLURM_ARRAY_TASK_ID"},
		{text.Pattern(`^SLURM_ARRAY_(TASK_)?(SIZE|COUNT|LENGTH|N?TASKS)$`), "SLURM_ARRAY_TASK_COUNT"},
		{text.Pattern(`^SLURM_(JOB_)?(NUM_|N_?)?(CPU|CORE)S?_(PER|ON)_NODES?$`), "SLURM_CPUS_ON_NODE"},
		{text.Pattern(`^SLURM_(JOB_|TASK_)?(NUM_|N_?)?(CPU|CORE|THREAD)S?(_COUNT|_PER_(TASK|JOB)S?)?$`), "SLURM_CPUS_PER_TASK"},
		{text.Pattern(`^SLURM_(JOB_)?(NUM_|N_?)?(TASK|PROC)S(_COUNT)?$`), "SLURM_NTASKS"},
		{text.Pattern(`^SLURM_(JOB_)?((NUM_|N_?)?NODES|NODE_COUNT)$`), "SLURM_JOB_NUM_NODES"},
		{text.Pattern(`^SLURM_(JOB_)?((NUM_|N_?)GPUS|GPU_COUNT)$`), "SLURM_GPUS_ON_NODE"},
		{text.Pattern(`^SLURM_(JOB_)?(MEM|MEMORY)(_PER_(TASK|JOB))?$`), "SLURM_MEM_PER_NODE"},
		{text.Pattern(`^SLURM_(O_|JOB_|SUBMIT_)?WORK(ING)?_?DIR$`), "SLURM_SUBMIT_DIR"},
		{text.Pattern(`^SLURM_NODE_?(RANK|INDEX)$`), "SLURM_NODEID"},
		{text.Pattern(`^SLURM_(GLOBAL_|TASK_)?RANK$`), "SLURM_PROCID"},
		{text.Pattern(`^SLURM_LOCAL_?RANK$`), "SLURM_LOCALID"},
		{text.Pattern(`^SLURM_NODE_?NAME$`), "SLURMD_NODENAME"},
		{text.Pattern(`^PBS_(ARRAY_)?TASK_?ID$`), "PBS_ARRAY_INDEX"},
		{text.Pattern(`^PBS_(O_)?(WORK|WORKING|SUBMIT)_?DIR$`), "PBS_O_WORKDIR"},
	}
)

func (s *analysis) mistypedVariables() (findings []Finding) {
	isMistyped := func(read shell.Read) bool {
		meant, sure := meantVariable(read.Name)
		if meant == "" || s.env[read.Name] != "" {
			return false
		}
		return sure || !read.AfterSource && !s.isExported(read.Name)
	}
	for _, read := range append(s.reliedOn(isMistyped), s.typosBehindGuards()...) {
		meant, sure := meantVariable(read.Name)
		fix := "write $" + meant
		if rest, ok := strings.CutPrefix(read.Name, meant+"_"); ok {
			fix = fmt.Sprintf("write ${%s}_%s, since the shell takes the _ for part of the name", meant, rest)
		} else if names := counterpartsOf(meant); slices.Index(names, meant) < 3 && s.Given > 0 && !s.Guessed {
			fix = "write $" + cmp.Or(names[s.counterpartIndex()], meant)
		}
		outcome := "it is empty"
		if read.Defaulted {
			outcome = "its default always applies"
		}
		findings = append(findings, newFinding(errorIf(sure && !read.Defaulted), read.Span,
			fmt.Sprintf("no scheduler sets $%s, so %s", read.Name, outcome), fix))
	}
	return findings
}

// typosBehindGuards returns the sure typos that a default, a test or a branch hides. One beside the right name is a fallback.
func (s *analysis) typosBehindGuards() (reads []shell.Read) {
	seen := map[string]bool{}
	for _, read := range s.Trace.Reads {
		isHidden := read.Defaulted || read.Conditional || read.By == "test" || read.By == "["
		if !isHidden || seen[read.Name] || showsText().MatchString(read.By) || read.By == "<<" {
			continue
		}
		seen[read.Name] = true
		meant, sure := meantVariable(read.Name)
		others := strings.ReplaceAll(s.lineStart(read.Span.Line), read.Name, "")
		if sure && s.env[read.Name] == "" && !containsAny(others, "slurm_", "pbs_") && !strings.HasPrefix(read.Name, meant+"_") {
			reads = append(reads, read)
		}
	}
	return reads
}

// nameWithSuffix is a variable followed by more of a file's name, as in $SLURM_ARRAY_TASK_ID_R1.fq.
var nameWithSuffix = text.Pattern(`^(SLURM_(?:ARRAY_TASK_ID|ARRAY_JOB_ID|JOB_?ID|JOB_NAME)|PBS_(?:ARRAY_INDEX|ARRAYID|JOBID|JOBNAME))_(\w{0,2}|\w*[a-z]\w*)$`)

// meantVariable returns the scheduler's variable that a name was meant to be, or "". A user or a site
// may have set a name that is not surely a typo.
func meantVariable(name string) (meant string, sure bool) {
	upper := strings.ToUpper(name)
	family, rest, _ := strings.Cut(upper, "_")
	_, isNearSlurm := text.Nearest(family, []string{"SLURM", "SLRUM", "SLUMR", "SULRM"})
	isSchedulers := family == "PBS" || family == "SBATCH" || isNearSlurm && family != "SLURMD"
	if rest == "" || !isSchedulers {
		return "", false
	}
	prefix, list := "SLURM_", slurmNames
	if family == "PBS" {
		prefix, list = "PBS_", pbsNames
	}
	if name == prefix+rest && slices.Contains(strings.Fields(list), rest) {
		return "", false
	}
	var names []string
	for known := range strings.FieldsSeq(list) {
		names = append(names, prefix+known)
	}
	if m := nameWithSuffix().FindStringSubmatch(name); m != nil {
		return m[1], true
	}
	switch {
	case slices.Contains(names, prefix+rest):
		// SBATCH_ names are settings of sbatch, which a user may have exported.
		return prefix + rest, slices.Contains(distinctiveNames, prefix+rest)
	case family == "SBATCH" || upper != name:
		return "", false
	}
	near, _ := text.Nearest(prefix+rest, names)
	if slices.Contains(distinctiveNames, near) {
		return near, true
	}
	for _, invented := range inventedNames {
		if invented.pattern().MatchString(name) {
			return invented.real, false
		}
	}
	// A short name is near many words, such as PBS_JOBS and SLURM_CONFIG.
	if _, isClose := text.Nearest(rest, []string{strings.TrimPrefix(near, prefix)}); isClose && containsAny(near, "job", "task", "node", "proc", "per_") {
		return near, false
	}
	return "", false
}
