package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/script/apps"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

// formatCount writes a count as its flag, variable or line of input.
func formatCount(t script.Count, value any) string {
	switch {
	case t.Capped:
		return t.By
	case strings.HasSuffix(t.By, "="):
		return fmt.Sprint(t.By, value)
	case strings.ContainsAny(t.By[:1], "-+"):
		return fmt.Sprint(t.By, " ", value)
	case strings.Contains(t.By, " in "):
		return t.By
	}
	return fmt.Sprint(t.By, "=", value)
}

// coresVariable holds the cores that one process has.
func (s *analysis) coresVariable(by string) string {
	switch {
	case s.Dialect == directive.PBS:
		return "$NCPUS"
	case s.Dialect == directive.Torque:
		return "$PBS_NUM_PPN"
	case s.Has("cpus-per-task"):
		return "$SLURM_CPUS_PER_TASK"
	case s.Request.Tasks > 1 && by == script.OpenMPVariable:
		return "${SLURM_CPUS_PER_TASK:-1}"
	}
	return "$SLURM_CPUS_ON_NODE"
}

func (s *analysis) useRequestFix(t script.Count, cores int) string {
	if t.Capped {
		return "work on more inputs at once"
	}
	if strings.Contains(t.By, " ") {
		return fmt.Sprintf("make that come to %d", cores)
	}
	return "write " + formatCount(t, s.coresVariable(t.By))
}

var threadsExceedCores = rule{
	id: "threads-exceed-cores",
	why: `Threads beyond the job's cores take turns, which is slower than running fewer; where jobs are not confined,
		they slow the neighbours instead. Take the count from the scheduler's variable, and the two never drift apart.`,
	bad:   "#SBATCH --cpus-per-task=4\nbwa mem -t 16 ref.fa reads.fq",
	good:  "#SBATCH --cpus-per-task=4\nbwa mem -t \"$SLURM_CPUS_PER_TASK\" ref.fa reads.fq",
	check: func(s *analysis) []Finding { return s.unlessForWholeNodes(checkThreadsAbove(s)) },
}

func checkThreadsAbove(s *analysis) (findings []Finding) {
	r := s.Request
	if s.mayGetMoreCores() || !s.isAsIntended(coreOptions...) {
		return nil
	}
	perCore := 1
	if s.Options["hint"].Value == "multithread" || s.First("threads-per-core", "ntasks-per-core").Value > "1" {
		perCore = 2
	}
	findings = append(s.tooManyOMPThreads(), s.tooManyWorkers(perCore)...)
	for _, run := range s.Runs {
		if s.expectsWholeNodes(run.Launch) && run.Threads.N <= run.Launch.CoresPerRank.N {
			continue
		}
		t := s.threadsWithInput(run)
		if each, given := script.Flag(run.Args, run.App.RankThreadFlags...); given && t.By == "" {
			t = each // there is at least one rank
		}
		cores, known := coresFor(run, r)
		if run.Is(apps.SelfLaunching) {
			cores = max(r.Cores, 1)
		}
		// What xargs and make start often waits for files, so one more does no harm.
		oneSpare := run.Is(apps.Opaque) && t.N == cores+1
		fits := t.N <= cores*perCore || oneSpare
		setOutside := t.Word.Span.Line == 0 && t.By != ""
		if !known || !t.Known || fits || setOutside {
			continue
		}
		if t.By == "" {
			// A default that is only a few threads too high is not the author's mistake.
			if t.N >= 2*cores && t.N-cores > 4 {
				findings = append(findings, newFinding(Warning, run.Program.Span,
					fmt.Sprintf("%s starts %d threads unless told otherwise, but the job has %s", run.Name, t.N, text.Count(cores, "core")),
					"add "+run.ThreadFlag()+" "+s.coresVariable("")))
			}
			continue
		}
		holder := "the job has"
		fix := s.useRequestFix(t, cores)
		if cores < r.Cores {
			holder = "that process has"
		} else if run.Launch == nil {
			fix += ", or ask for " + text.Count(t.N, "core")
		}
		findings = append(findings, newFinding(Warning, t.Word.Span,
			fmt.Sprintf("%s starts %d threads, but %s %s, so they will wait on each other",
				formatCount(t, t.Word.Text), t.N, holder, text.Count(cores, "core")), fix))
	}
	if peak, at := s.busiestBackground(); len(findings) == 0 && peak >= 2*perCore*r.MaxCoresOnNode() && peak >= 4 {
		findings = append(findings, newFinding(Warning, at.Program.Span,
			fmt.Sprintf("the programs in the background start %d threads together, but the job has %s", peak, text.Count(r.MaxCoresOnNode(), "core")),
			"start fewer at once, as xargs -P does, or ask for more cores"))
	}
	return findings
}

func (s *analysis) tooManyOMPThreads() []Finding {
	r := s.Request
	threads := r.CoresPerTask * max(r.TasksPerNode, 1)
	overloads := r.CoresPerTask > 1 && r.FirstNodeCores > 0 && threads > r.FirstNodeCores
	if s.Dialect != directive.PBS || !overloads || s.Mentions(script.OpenMPVariable+"=") ||
		!slices.ContainsFunc(s.Runs, func(run script.Run) bool { return run.App.OpenMP || run.Name == "" }) {
		return nil
	}
	return []Finding{newFinding(Warning, s.Options["select"].Span,
		fmt.Sprintf("ompthreads starts %d threads in each chunk, which has %s", threads, text.Count(r.FirstNodeCores, "core")),
		"make mpiprocs times ompthreads come to ncpus")}
}

var threadsBelowCores = rule{
	id: "threads-below-cores",
	why: `The program is told to use far fewer threads than the job has cores, so the rest sit idle and closed to
		others. Leaving up to a third of them for helpers is not reported. An srun -c on every step limits it in the same way.`,
	bad:   "#SBATCH --cpus-per-task=16\nbwa mem -t 4 ref.fa reads.fq",
	good:  "#SBATCH --cpus-per-task=16\nbwa mem -t \"$SLURM_CPUS_PER_TASK\" ref.fa reads.fq",
	check: func(s *analysis) []Finding { return s.withPastUse(checkThreadsBelow(s)) },
}

func checkThreadsBelow(s *analysis) []Finding {
	d := s.demand()
	r := s.Request
	if d == nil {
		return s.narrowSteps()
	}
	t := d.widest.Threads
	cores := r.Cores
	if !d.launches && !d.widest.Is(apps.SelfLaunching) {
		cores = r.MaxCoresOnNode()
	}
	// Several tasks and no launcher may be a program that launches itself.
	mayLaunch := r.Tasks > 1 && s.isSlurm() && !d.launches && t.By == script.OpenMPVariable
	isSerial := t.By == "" && d.cores == 1
	if isSerial || mayLaunch || d.cores*3 > s.physical(cores)*2 {
		return nil
	}
	fewer := s.fewerCoresFix(d.cores)
	// Cores that the queue would give anyway are a chance missed, and no waste.
	severity := noteIf(d.doubtful || s.physical(cores)-d.cores < 2 || fewer == "", Warning)
	if t.By == "" {
		var moreThreads string
		if flag := d.widest.ThreadFlag(); flag != "" {
			moreThreads = fmt.Sprintf("give %s its threads with %s %s", d.widest.Name, flag, s.coresVariable(""))
		}
		if moreThreads == "" && fewer == "" {
			return nil
		}
		leavesHalfIdle := cores >= 2*d.cores+2 || cores == 2*d.cores && t.N == d.cores && t.N >= 4
		f := newFinding(noteIf(!leavesHalfIdle, severity), d.widest.Program.Span,
			fmt.Sprintf("nothing here keeps more than %d of the job's %d cores busy", d.cores, cores), orElse(moreThreads, fewer))
		return []Finding{s.withThreads(f, d)}
	}
	if w, ok := s.modelOf(d.widest).Widest(); ok && w.At == t.Word.Span {
		return []Finding{newFinding(severity, w.At,
			fmt.Sprintf("%s keeps only %d of the job's %d cores busy", s.workersName(w), d.cores, cores), orElse(s.workersFix(d.widest, w), fewer))}
	}
	return []Finding{newFinding(severity, t.Word.Span,
		fmt.Sprintf("%s keeps only %d of the job's %d cores busy", formatCount(t, t.Word.Text), d.cores, cores),
		orElse(s.useRequestFix(t, cores), fewer))}
}

var serialOnManyCores = rule{
	id: "serial-on-many-cores",
	why: `Reserving cores does not make a program use them. One that is serial, or is left at its default of one
		thread, runs just as fast on one core, and the job starts sooner. The rule reports only if it knows every program.
		From four cores up, it reads Python, R and Julia code, which must use only libraries that are known to keep to one.`,
	bad:   "#SBATCH --cpus-per-task=16\nbwa mem ref.fa reads.fq",
	good:  "#SBATCH --cpus-per-task=16\nbwa mem -t \"$SLURM_CPUS_PER_TASK\" ref.fa reads.fq",
	check: func(s *analysis) []Finding { return s.withPastUse(checkSerial(s)) },
}

func checkSerial(s *analysis) []Finding {
	if findings := s.idleHeadJob(); findings != nil {
		return findings
	}
	d := s.demand()
	if d == nil || d.cores > 1 || d.widest.Threads.By != "" || d.widest.Is(apps.MPI) {
		return nil
	}
	first, fewer := s.oneCoreFix()
	var moreThreads string
	if flag := d.widest.ThreadFlag(); flag != "" {
		moreThreads = fmt.Sprintf("give %s its threads: %s", d.widest.Name, formatCount(script.Count{By: flag}, s.coresVariable("")))
	} else if s.modelOf(d.widest).JuliaThreads.Found() {
		moreThreads = "give julia its threads: --threads " + s.coresVariable("")
	} else if w, ok := s.modelOf(d.widest).Widest(); ok && w.Found() {
		moreThreads = fmt.Sprintf("give %s on %s the job's cores", w.What, s.lineName(w.Use.Line))
	} else if d.widest.App.Input == apps.Gaussian {
		moreThreads = fmt.Sprintf("put %%NProcShared=%d in its input", s.Request.MaxCoresOnNode())
	}
	cores := s.physical(s.Request.Cores)
	if cores == 1 || fewer == "" && moreThreads == "" {
		return nil
	}
	work := s.workName(d.widest) + " on " + s.lineName(d.widest.Program.Span.Line)
	if d.widest.Is(apps.Filter) && d.widest.Endless {
		work = "the loop at " + s.lineName(d.widest.Program.Span.Line)
	}
	f := newFinding(noteIf(d.doubtful || cores == 2, Warning), first.Span,
		fmt.Sprintf("the job asks for %d cores, but %s uses one, and nothing else here uses more", s.Request.Cores, work), orElse(fewer, moreThreads))
	return []Finding{s.withThreads(f, d)}
}

// oneCoreFix returns the first option that asks for several cores, and how to ask for as few as the queue gives.
func (s *analysis) oneCoreFix() (first directive.Option, fix string) {
	var ones []string
	for _, name := range directive.CoreOptions {
		if o, ok := s.Options[name]; ok && o.Value != "1" {
			ones = append(ones, o.With(1))
			first = cmp.Or(first, o)
		}
	}
	cores := s.fewestCores(1)
	switch {
	case cores != 1:
		fix = s.fewerCoresFix(1)
	case len(ones) == 0 || first.Origin == directive.Translated:
		fix = "ask for one core" + s.keepDefaultMemory(1)
	default:
		if s.Request.Tasks > 1 && s.Has("mpiprocs") {
			ones = append(ones, "mpiprocs=1")
		}
		fix = "write " + strings.Join(ones, " and ") + s.keepDefaultMemory(1)
	}
	if o := s.First("mem-per-cpu", "pmem"); o.Name != "" && s.Request.OneNode() && cores > 0 {
		fix += fmt.Sprintf(" (and %s to keep the memory)", o.With(s.Dialect.Size(s.Request.Mem/job.Bytes(cores))))
	}
	return first, fix
}
