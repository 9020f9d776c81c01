package lint

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
)

// replacing repairs the start of a span, if the script has the old text there and not a variable that holds it.
func (s *analysis) replacing(f Finding, span text.Span, old, with string) Finding {
	line := s.Line(span.Line)
	start, end := span.In(line)
	if span.Line > len(s.Lines) || !strings.HasPrefix(line[start:end], old) {
		return f
	}
	return f.repairedBy(text.Span{Line: span.Line, Start: start, End: start + len(old)}, with)
}

// startsLine reports whether a line can be put before a word without splitting a command.
func (s *analysis) startsLine(w shell.Word) bool {
	above := strings.TrimSpace(s.Line(w.Span.Line - 1))
	goesOn := above != "" && strings.ContainsAny(above[len(above)-1:], `\|&`)
	return strings.TrimSpace(s.before(w)) == "" && !goesOn && !s.Trace.Quoted[w.Span.Line]
}

var spacedAssignment = text.Pattern(`^\s*[A-Za-z_]\w*(\s*=\s*)(?:"[^"]*"|'[^']*'|[^\s"'#;&|<>()]+)\s*(?:\s#.*)?$`)

// withoutSpaces repairs a line that is one assignment of one word. Of more words, the rest would be run as a command.
func (s *analysis) withoutSpaces(f Finding) Finding {
	if m := spacedAssignment().FindStringSubmatchIndex(s.Line(f.span.Line)); m != nil {
		return f.repairedBy(text.Span{Line: f.span.Line, Start: m[2], End: m[3]}, "=")
	}
	return f
}

// withOwnVariable repairs the variables that mean the same under every scheduler, and that the job is sure to have.
func (s *analysis) withOwnVariable(f Finding, read shell.Read) Finding {
	own := counterpartsOf(read.Name)[s.counterpartIndex()]
	isFolder := own == "SLURM_SUBMIT_DIR" || own == "PBS_O_WORKDIR"
	isIndex := own == script.IndexVariables[s.Dialect] && s.Has("array")
	isSame := isFolder || isIndex || slices.Contains([]string{"SLURM_JOB_ID", "SLURM_JOB_NAME", "PBS_JOBNAME"}, own)
	// A file that the script reads in may set the old name on purpose.
	if !isSame || read.AfterSource || s.Options["export"].Value != "" && s.isExported(read.Name) {
		return f
	}
	line := s.Line(read.Span.Line)
	start, end := read.Span.In(line)
	at := strings.Index(line[start:end], read.Name)
	if at < 0 {
		return f
	}
	return s.replacing(f, text.Span{Line: read.Span.Line, Start: start + at, End: end}, read.Name, own)
}

// withIndexInLog puts each task's index before the extension of a log's name, unless the script itself names that file.
func (s *analysis) withIndexInLog(f Finding, o directive.Option) Finding {
	if o.Origin != directive.Directive || s.Mentions(path.Base(o.Value)) {
		return f
	}
	extension := path.Ext(o.Value)
	name := strings.TrimSuffix(o.Value, extension) + s.byScheduler("_%a", "_^array_index^") + extension
	f.done = "write " + o.With(name)
	return s.replacing(f, o.ValueSpan, o.Value, name)
}

// takeThreadsFirst are programs that take their flag for threads straight after their name, and
// whose memory hardly grows with it.
var takeThreadsFirst = []string{
	"bwa mem", "bwa aln", "bwa-mem2 mem", "bowtie", "bowtie2", "hisat2", "STAR", "blastn", "blastp", "blastx", "tblastn", "tblastx",
	"salmon quant", "kallisto quant", "featureCounts", "cutadapt", "kraken2",
}

// withThreads gives a program the cores that the job asks for anyway. To ask for fewer would change the request.
func (s *analysis) withThreads(f Finding, d *demand) Finding {
	run := d.widest
	if f.Severity == Note || d.doubtful || run.Threads.N != 1 {
		return f
	}
	name := run.Program
	if _, subcommand, has := strings.Cut(run.Name, " "); has && firstWord(run.Args) == subcommand {
		name = run.Args[0]
	}
	isAlone := run.Launch == nil && run.Job == 0 && name.Span.Line <= len(s.Lines)
	if !isAlone || !slices.Contains(takeThreadsFirst, run.Name) || !strings.HasSuffix(s.written(name), name.Base()) {
		return f
	}
	variable := s.coresVariable("")
	switch r := s.Request; {
	case s.tasksCanBeCores():
		f = s.withTasksAsCores(f)
		f.done += ", and "
		variable = "$SLURM_CPUS_PER_TASK"
	case !r.OneNode() || r.Tasks > 1 && s.Dialect == directive.PBS || s.Guessed:
		return f
	case r.Tasks > 1 && s.Has("cpus-per-task"):
		return f
	}
	flag := formatCount(script.Count{By: run.ThreadFlag()}, `"`+variable+`"`)
	f.done += fmt.Sprintf("give %s its threads: %s", run.Name, flag)
	return f.repairedBy(text.Span{Line: name.Span.Line, Start: name.Span.End, End: name.Span.End}, " "+flag)
}

// tasksCanBeCores is true where --ntasks only stands for a number of cores, which one node can be expected to have.
func (s *analysis) tasksCanBeCores() bool {
	const usualNode = 32
	tasks := s.Options["ntasks"]
	isPlain := tasks.Name != "" && tasks.Origin == directive.Directive && tasks.Span.Line == tasks.ValueSpan.Line
	countsTasks := s.Has("cpus-per-task", "ntasks-per-node", "ntasks-per-core", "ntasks-per-socket", "ntasks-per-gpu", "gpus-per-task", "tres-per-task") ||
		s.Mentions("srun", "mpirun", "mpiexec", "SLURM_NTASKS", "SLURM_NPROCS", "SLURM_TASKS_PER_NODE")
	fits := s.Request.Nodes == 1 || s.Request.Nodes == 0 && s.Request.Tasks <= usualNode
	return isPlain && !countsTasks && fits && s.Request.Tasks > 1
}

func (s *analysis) withTasksAsCores(f Finding) Finding {
	tasks := s.Options["ntasks"]
	option := fmt.Sprint("--cpus-per-task=", s.Request.Tasks)
	f.done = "write " + option + ", which keeps the cores on one node"
	return f.repairedBy(tasks.Span, option)
}
