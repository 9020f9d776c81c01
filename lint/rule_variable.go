package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
)

// showsText matches echo, printf and what people name their functions for messages.
var showsText = text.Pattern(`(?i)(^|_)(echo|printf?|log|info|warn|debug|msg|message)(_|$)`)

// reliedOn returns the first read of each variable that the script depends on:
// it is never tested or given a default, and is more than printed.
func (s *analysis) reliedOn(wanted func(shell.Read) bool) (reads []shell.Read) {
	tried := 0
	guarded := map[string]bool{}
	seen := map[string]bool{}
	for _, read := range s.Trace.Reads {
		guarded[read.Name] = guarded[read.Name] || read.Defaulted || read.By == "test" || read.By == "["
	}
	for _, read := range s.Trace.Reads {
		shown := read.By == "<<" || showsText().MatchString(read.By)
		isHarmless := guarded[read.Name] || shown || read.Conditional
		if isHarmless || seen[read.Name] || !wanted(read) {
			continue
		}
		if tried == maxFindingsPerRule {
			s.reachLimit("only the first %d uses of variables that may be unset were checked", maxFindingsPerRule)
			break
		}
		tried++
		if read.By != "=" || s.isUsed(read.Into) {
			reads = append(reads, read)
			seen[read.Name] = true
		}
	}
	return reads
}

// isUsed reports whether anything but a message can depend on a variable.
func (s *analysis) isUsed(name string) bool {
	if strings.HasSuffix(name, "_THREADS") || strings.HasPrefix(name, "SRUN_") {
		return true
	}
	count := 0
	for _, line := range s.ShellLines {
		if strings.Contains(line, name) && directive.IsCommand(line) && !onlyEchoes(line) {
			count++
		}
	}
	return count > 1
}

func onlyEchoes(line string) bool {
	return strings.HasPrefix(strings.TrimSpace(line), "echo") && !strings.ContainsAny(line, ">|")
}

// counterparts lists, in each row, the names of one variable under Slurm, PBS, Torque and other schedulers.
var counterparts = [][]string{
	{"SLURM_SUBMIT_DIR", "PBS_O_WORKDIR", "PBS_O_WORKDIR", "SGE_O_WORKDIR", "LS_SUBCWD"},
	{"SLURM_JOB_ID", "PBS_JOBID", "PBS_JOBID", "SLURM_JOBID", "LSB_JOBID"},
	{"SLURM_JOB_NAME", "PBS_JOBNAME", "PBS_JOBNAME"},
	{"SLURM_ARRAY_TASK_ID", "PBS_ARRAY_INDEX", "PBS_ARRAYID", "SGE_TASK_ID", "LSB_JOBINDEX"},
	{"SLURM_CPUS_PER_TASK", "NCPUS", "PBS_NUM_PPN", "NSLOTS", "SLURM_CPUS_ON_NODE", "LSB_DJOB_NUMPROC"},
	{"SLURM_NTASKS", "", "PBS_NP", "SLURM_NPROCS"},
	{"SLURM_JOB_NUM_NODES", "", "PBS_NUM_NODES", "SLURM_NNODES"},
	{"SLURM_JOB_NODELIST", "PBS_NODEFILE", "PBS_NODEFILE", "SLURM_NODELIST"},
}

// counterpartsOf returns a variable's counterparts, which are "" where it has none.
func counterpartsOf(name string) []string {
	for _, names := range counterparts {
		if slices.Contains(names, name) {
			return names
		}
	}
	return make([]string, 3)
}

func (s *analysis) counterpartIndex() int {
	return slices.Index([]directive.Dialect{directive.Slurm, directive.PBS, directive.Torque}, s.Dialect)
}

var wrongSchedulerVariable = rule{
	id: "wrong-scheduler-variable",
	why: `Each scheduler sets only its own variables. Another's is empty, so cd goes to the home folder and every task of
		an array takes the same input. A default, as in ${SLURM_JOB_ID:-$PBS_JOBID}, serves both.`,
	bad:   "#SBATCH --time=1:00:00\ncd \"$PBS_O_WORKDIR\"\n./run",
	good:  "#SBATCH --time=1:00:00\ncd \"$SLURM_SUBMIT_DIR\"\n./run",
	check: checkForeignVariables,
}

func checkForeignVariables(s *analysis) (findings []Finding) {
	if s.Given == 0 && s.opts.Scheduler == "" || s.isForeign() || s.hasBothHeaders() {
		return nil
	}
	own := s.counterpartIndex()
	isForeign := func(read shell.Read) bool {
		names := counterpartsOf(read.Name)
		isSlurmName := strings.HasPrefix(read.Name, "SLURM_")
		switch {
		case s.env[read.Name] != "" || read.Name == names[own] || read.Name == "NCPUS" && read.AfterSource:
			return false
		case isOtherSchedulers(read.Name):
			return true
		case s.isSlurm():
			return !isSlurmName && read.Name != "NCPUS" && (names[0] != "" || strings.HasPrefix(read.Name, "PBS_"))
		}
		return isSlurmName || names[0] != "" && !s.Guessed && read.Name != "NCPUS"
	}
	for _, read := range s.reliedOn(isForeign) {
		fix := "use the variable that " + s.Dialect.Title() + " has for it"
		if name := counterpartsOf(read.Name)[own]; name != "" {
			fix = "write $" + name
		}
		// Some PBS sites go on setting these for the sake of old scripts.
		kept := s.Dialect == directive.PBS && strings.HasPrefix(read.Name, "PBS_NUM_")
		f := newFinding(noteIf(kept, Error), read.Span, fmt.Sprintf("%s does not set $%s, so it is empty here", s.Dialect.Title(), read.Name), fix)
		findings = append(findings, s.withOwnVariable(f, read))
	}
	return append(findings, s.foreignInCode()...)
}

// isOtherSchedulers is true of the variables that Grid Engine, LSF, OAR and Cobalt give a job.
func isOtherSchedulers(name string) bool { return otherSchedulersName().MatchString(name) }

var otherSchedulersName = text.Pattern(`^(SGE_(O_|TASK_)|LSB_|OAR_|COBALT_(JOBID|NODEFILE|JOBSIZE)$|(NHOSTS|PE_HOSTFILE)$)`)

func (s *analysis) hasBothHeaders() bool {
	header := s.Lines[:cmp.Or(s.FirstCommand, len(s.Lines))]
	has := func(marker string) bool {
		return slices.ContainsFunc(header, func(line string) bool { return strings.HasPrefix(line, marker) })
	}
	if !has(s.Dialect.Marker()) {
		return false
	}
	return s.foreignLine() > 0 || s.isSlurm() && (has("#PBS") || has("#BSUB"))
}

var unsetSchedulerVariable = rule{
	id: "unset-scheduler-variable",
	why: `Slurm sets $SLURM_CPUS_PER_TASK only with --cpus-per-task, and $SLURM_NTASKS only with an option for tasks.
		Otherwise they are empty, and a flag such as -t takes the next word for its value. A misspelt or invented name is empty too.`,
	bad:  "#SBATCH --mem=8G\nbwa mem -t $SLURM_CPUS_PER_TASK ref.fa reads.fq",
	good: "#SBATCH --mem=8G --cpus-per-task=8\nbwa mem -t $SLURM_CPUS_PER_TASK ref.fa reads.fq",
	check: func(s *analysis) []Finding {
		return slices.Concat(checkUnsetVariables(s), s.unsetInCode(), s.indexInCode())
	},
}

func checkUnsetVariables(s *analysis) (findings []Finding) {
	index := script.IndexVariables[s.Dialect]
	settled := s.isAsIntended(slices.Concat(coreOptions, gpuOptions)...)
	for _, read := range s.reliedOn(func(read shell.Read) bool {
		if read.Empty && settled {
			return true
		}
		// An array is often asked for on the command line, which only the wrapper sees.
		lacksIndex := read.Name == index && s.opts.Submitting && !s.Has("array") && s.env[index] == ""
		return lacksIndex && s.isAsIntended("array") && !s.Mentions(index+"=")
	}) {
		f := newFinding(Error, read.Span,
			fmt.Sprintf("$%s is empty, because the job is not an array", read.Name), "ask for an array, or give the variable a default")
		if options := script.SetBy[read.Name]; options != nil {
			f.Message = fmt.Sprintf("$%s is empty, because the job has no --%s", read.Name, options[0])
			// In a larger job, a default of 1 would leave the rest idle.
			f.Fix = "add --" + options[0]
			if strings.HasPrefix(read.Name, "SLURM_MEM_") {
				f.Fix = "use the other of $SLURM_MEM_PER_NODE and $SLURM_MEM_PER_CPU, or ask for memory with --" + options[0]
			} else if s.Request.Cores < 2 && !s.Request.CoresOpen && s.Request.GPUs < 2 {
				f.Fix += fmt.Sprintf(", or write ${%s:-1}", read.Name)
			}
		}
		// Libraries ignore an empty count of threads, which on one core does no harm.
		oneCoreEach := s.Request.Cores < 2 || slices.ContainsFunc(s.Runs, func(run script.Run) bool { return run.Launch != nil })
		f.Severity = noteIf(strings.HasSuffix(read.Into, "_THREADS") && oneCoreEach || read.By == ">", Error)
		findings = append(findings, f)
	}
	return append(findings, s.mistypedVariables()...)
}

var cpusPerNodeNotNumber = rule{
	id:   "cpus-per-node-not-number",
	why:  "On several nodes, $SLURM_JOB_CPUS_PER_NODE and $SLURM_TASKS_PER_NODE are lists such as 32(x2), not numbers.",
	bad:  "#SBATCH --nodes=2 --ntasks-per-node=1 --cpus-per-task=32\nexport OMP_NUM_THREADS=$SLURM_JOB_CPUS_PER_NODE\nsrun -c 32 ./solver",
	good: "#SBATCH --nodes=2 --ntasks-per-node=1 --cpus-per-task=32\nexport OMP_NUM_THREADS=$SLURM_CPUS_ON_NODE\nsrun -c 32 ./solver",
	check: func(s *analysis) (findings []Finding) {
		if !s.isSlurm() || s.Request.NodeCount() < 2 {
			return nil
		}
		counts := map[int]bool{}
		for _, run := range s.Runs {
			counts[run.Threads.Word.Span.Line] = true
			if run.Launch != nil {
				counts[run.Program.Span.Line] = true
			}
		}
		for _, read := range s.Trace.Reads {
			isList := read.Name == "SLURM_JOB_CPUS_PER_NODE" || read.Name == "SLURM_TASKS_PER_NODE"
			usedAsNumber := read.Arithmetic || counts[read.Span.Line]
			if isList && usedAsNumber && !containsAny(s.lineStart(read.Span.Line), "per_node%", "per_node/", "cut ", "sed ", "awk ") {
				findings = append(findings, newFinding(Error, read.Span,
					fmt.Sprintf("on several nodes, $%s is a list such as 32(x2), not a number", read.Name),
					"write $SLURM_CPUS_ON_NODE or $SLURM_NTASKS_PER_NODE"))
			}
		}
		return findings
	},
}
