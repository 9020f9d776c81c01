package lint

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"jobcoach/internal/script"
	"jobcoach/internal/script/apps"
	"jobcoach/internal/script/directive"
	"jobcoach/lint/internal/disk"
)

var indexNames = []string{"array_task", "array_index", "arrayid", "sge_task_id", "lsb_jobindex"}

var arrayIndexUnused = rule{
	id: "array-index-unused",
	why: `All tasks of an array run the same script. Unless something reads the index, they all do the same work. Where a
		program that we cannot read may do so, this is a note.`,
	bad:   "#SBATCH --array=1-20\ngzip sample1.fq",
	good:  "#SBATCH --array=1-20\ngzip \"sample$SLURM_ARRAY_TASK_ID.fq\"",
	check: checkIndexUsed,
}

func checkIndexUsed(s *analysis) []Finding {
	a := s.Array()
	// One task at a time is a chain of restarts. Tasks can also tell themselves
	// apart by job id, by chance or by taking work from a queue.
	isParallel := a.Tasks >= 2 && a.AtOnce != 1
	if !isParallel || !s.Trace.Complete || len(s.Runs) == 0 ||
		s.Mentions(append([]string{"job_id", "jobid", "random", "flock", "mktemp", "worker"}, indexNames...)...) {
		return nil
	}
	doubt := slices.ContainsFunc(s.Trace.Calls, sourcesUnknownFile)
	for _, run := range s.Runs[:min(len(s.Runs), maxCallsChecked)] {
		m := s.modelOf(run)
		if s.codeMentions(run, indexNames...) || run.Is(apps.Opaque) {
			return nil
		}
		doubt = doubt || run.Is(apps.Unlisted, apps.SelfLaunching)
		if !doubt && run.Is(apps.Interpreter) {
			doubt = !m.IsKnown() || m.Variables[""] || m.MayDrawRandomly
		}
	}
	return []Finding{newFinding(noteIf(doubt, Warning), s.Options["array"].Span,
		fmt.Sprintf("the script never reads the array's index, so its %d tasks may all do the same work", a.Tasks),
		"pick each task's input with $"+script.IndexVariables[s.Dialect])}
}

var arraySharedLog = rule{
	id:    "array-shared-log",
	why:   "Tasks that write to one log overwrite each other, and the message of the one that failed is lost.",
	bad:   "#SBATCH --array=1-20\n#SBATCH --output=run.log\n./run \"$SLURM_ARRAY_TASK_ID\"",
	good:  "#SBATCH --array=1-20\n#SBATCH --output=run-%A_%a.log\n./run \"$SLURM_ARRAY_TASK_ID\"",
	check: checkArrayLogs,
}

func checkArrayLogs(s *analysis) []Finding {
	a := s.Array()
	// Torque adds the index by itself.
	if a.Tasks < 2 || a.AtOnce == 1 || s.Dialect == directive.Torque || strings.HasPrefix(s.Options["open-mode"].Value, "a") {
		return nil
	}
	for _, o := range []directive.Option{s.Options["output"], s.Options["error"]} {
		letters := strings.Join(strings.FieldsFunc(o.Value, unicode.IsDigit), "")
		apart := strings.Contains(letters, "%a") || containsAny(letters, "%j")
		fix := "put %A_%a in the name"
		if !s.isSlurm() {
			// A name without an extension may be a folder.
			isFolder := len(path.Ext(o.Value)) < 2 || s.opts.Dir != "" && s.disk.Stat(resolve(s.opts.Dir, o.Value)).State == disk.Folder
			apart = isFolder || strings.Contains(o.Value, "^array_index^")
			fix = "put ^array_index^ in the name"
		}
		isFile := o.Value != "" && o.Value != "none" && !strings.HasPrefix(o.Value, "/dev/")
		if isFile && !apart && !directive.HoldsShellSyntax(o.Value) {
			f := newFinding(Warning, o.Span, fmt.Sprintf("all %d tasks write to this one file, and overwrite each other", a.Tasks), fix)
			return []Finding{s.withIndexInLog(f, o)}
		}
	}
	return nil
}

var arrayMailFlood = rule{
	id:   "array-mail-flood",
	why:  "A mail for every task of a large array floods your inbox, and can get the cluster's mail server blocked.",
	bad:  "#SBATCH --array=1-500\n#SBATCH --mail-type=END,ARRAY_TASKS\n./run \"$SLURM_ARRAY_TASK_ID\"",
	good: "#SBATCH --array=1-500\n#SBATCH --mail-type=END\n./run \"$SLURM_ARRAY_TASK_ID\"",
	check: func(s *analysis) []Finding {
		o := s.Options["mail-type"]
		tasks := s.Array().Tasks
		slurmPerTask := s.isSlurm() && containsAny(o.Value, "array_tasks") && containsAny(o.Value, "all", "begin", "end")
		pbsPerTask := s.Dialect == directive.PBS && strings.Contains(o.Value, "j") && strings.ContainsAny(o.Value, "be")
		if !slurmPerTask && !pbsPerTask || tasks < 50 {
			return nil
		}
		return []Finding{newFinding(Warning, o.Span, fmt.Sprintf("this sends mail for each of %d tasks", tasks),
			"drop "+s.byScheduler("ARRAY_TASKS", "the j")+", and get one mail for the whole array")}
	},
}
