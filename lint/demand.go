package lint

import (
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/script/apps"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
)

// ranksOf returns how many copies of a run start, if that is known.
func ranksOf(run script.Run, r directive.Request) (int, bool) {
	switch l := run.Launch; {
	case l == nil:
		return 1, true
	case l.Ranks.By != "":
		return l.Ranks.N, l.Ranks.Known && l.Ranks.N > 0
	default:
		// With one task, MPI launchers differ in what they take for their slots.
		return r.Ranks(), !l.Placed && (l.Name == "srun" || r.Tasks > 1)
	}
}

// coresFor returns the most cores that one process of a run can have.
func coresFor(run script.Run, r directive.Request) (int, bool) {
	cores := max(r.Cores, 1)
	perNode := r.MaxCoresOnNode()
	switch l := run.Launch; {
	case l == nil:
		return perNode, true
	case l.CoresPerRank.By != "":
		return min(l.CoresPerRank.N, perNode), l.CoresPerRank.Known && l.CoresPerRank.N > 0
	case l.Placed || l.Ranks.By != "" && !l.Ranks.Known:
		return perNode, true
	}
	ranks, known := ranksOf(run, r)
	if !known {
		return perNode, true
	}
	// More ranks than cores is another mistake.
	return min(max(cores/ranks, 1), perNode), true
}

// demand is the peak number of cores that a script keeps busy.
type demand struct {
	cores int
	// widest is the run that has the most threads, the first if several tie.
	widest   script.Run
	launches bool
	// doubtful says that the cores may have a use that we cannot see.
	doubtful bool
}

// demand is nil unless every program's use of cores is known.
func (s *analysis) demand() *demand { return s.peakDemand.get(s.findDemand) }

func (s *analysis) findDemand() *demand {
	r := s.Request
	if !s.Trace.Complete || r.Cores <= max(r.Nodes, 1) || r.GPUs > 0 || !s.isAsIntended(coreOptions...) {
		return nil
	}
	d := demand{doubtful: true}
	pipelines := map[int]int{}
	hidesWorkers := false
	glue := false
	for _, run := range s.Runs {
		run.Threads = s.threadsWithInput(run)
		if isSmallStep(run) || s.isNoCommand(run) {
			continue
		}
		if isPlainPerl(run) && !mayGetWorkerCount(run, r) {
			glue = true
			continue
		}
		if threads, doubt, ok := s.threadsOfCode(run); ok {
			run.Threads = threads
			hidesWorkers = hidesWorkers || doubt
		}
		ranks, known := ranksOf(run, r)
		if !known || !s.isMeasurable(run) || run.Launch != nil && ranks != r.Ranks() {
			return nil
		}
		cores := ranks * run.Threads.N
		if run.Pipeline > 0 && !run.Is(apps.Filter) && !isTextTool(run) {
			pipelines[run.Pipeline] += cores
			cores = pipelines[run.Pipeline]
		}
		d.cores = max(d.cores, cores)
		d.launches = d.launches || run.Launch != nil
		d.doubtful = d.doubtful && run.App.Quick && run.Rounds == 0 && !isLong(r)
		hidesWorkers = hidesWorkers || run.Is(apps.Interpreter) && run.Threads.By == script.OpenMPVariable
		if d.widest.App == nil || outranks(run, d.widest) {
			d.widest = run
		}
	}
	if d.cores == 0 || glue && d.cores == 1 && !mayBeMainWork(d.widest) {
		return nil
	}
	d.doubtful = d.doubtful || hidesWorkers || mayNeedCoresForMemory(r)
	return &d
}

// isNoCommand is true of prose and of a stray sign, which the shell fails to run.
func (s *analysis) isNoCommand(run script.Run) bool {
	return s.isProse(s.Trace.Calls[run.Call]) || slices.Contains([]string{"~", "EOF", "//", "%"}, s.written(run.Program))
}

// mayBeMainWork is true of a program that is worth threads, beside which Perl only connects the steps.
func mayBeMainWork(run script.Run) bool { return run.ThreadFlag() != "" && !run.App.Quick }

// isLong is true of a request too large for a step that is over at once.
func isLong(r directive.Request) bool { return r.Cores >= 8 && r.Time > 3600 }

// isSmallStep is false for a sort with a buffer and a tar with a compressor of its own, which are meant for large files.
func isSmallStep(run script.Run) bool {
	if run.Launch != nil || run.Threads.By != "" || run.Threads.Known {
		return false
	}
	if run.Name != "sort" && run.Name != "tar" {
		_, isWide := script.Flag(run.Args, "--transfers")
		return run.App.Quick || run.Name == "rclone" && !isWide
	}
	_, large := script.Flag(run.Args, "-S", "--buffer-size", "-I", "--use-compress-program")
	return !large
}

func isPlainPerl(run script.Run) bool {
	isPerl := run.Is(apps.Interpreter) && (run.Name == "perl" || strings.HasSuffix(run.Name, ".pl"))
	return isPerl && run.Launch == nil && run.Job == 0 && run.Threads.By == ""
}

func isTextTool(run script.Run) bool { return strings.HasSuffix(run.Name, "awk") || run.Name == "sed" }

func (s *analysis) isMeasurable(run script.Run) bool {
	t := run.Threads
	if t.By == script.OpenMPVariable && (mayGetWorkerCount(run, s.Request) || s.setsOtherThreads() || s.mayStartWorkers(run)) {
		return false
	}
	if !t.Known || t.N < 1 || run.Job != 0 || run.Is(apps.Opaque) {
		return false
	}
	return !run.Is(apps.SelfLaunching) || s.Request.OneNode() && t.By != ""
}

// mayStartWorkers is true of code that is held to few OpenMP threads for the sake of its own workers.
func (s *analysis) mayStartWorkers(run script.Run) bool {
	if !run.Is(apps.Interpreter) || run.Threads.N == 1 {
		return run.Is(apps.Interpreter)
	}
	m := s.modelOf(run)
	return len(s.Runs) > maxCodeReads || len(m.Workers) > 0 || m.MayRunPrograms
}

var threadsSetting = text.Pattern(`\b(\w+)_NUM_THREADS=(\S+)`)

// setsOtherThreads reports whether a library such as MKL or Rayon is given a count of its own.
func (s *analysis) setsOtherThreads() bool {
	return s.otherThreads.get(func() bool {
		same := map[string]bool{"1": true, script.OpenMPVariable: true}
		others := []string(nil)
		for number, line := range s.ShellLines {
			if !strings.Contains(line, "_NUM_THREADS=") || !directive.IsCommand(line) {
				continue
			}
			for _, m := range threadsSetting().FindAllStringSubmatch(s.lineStart(number), -1) {
				value := strings.Trim(m[2], `"'${};`)
				same[value] = same[value] || m[1] == "OMP"
				others = append(others, value)
			}
		}
		return slices.ContainsFunc(others, func(value string) bool { return !same[value] })
	})
}

// mayNeedCoresForMemory allows for sites that give memory only with cores.
func mayNeedCoresForMemory(r directive.Request) bool {
	return r.MemPerCore >= 4*job.GiB && r.Mem >= 32*job.GiB || r.Mem/job.Bytes(r.Cores) >= 32*job.GiB
}

// outranks prefers the run with more threads, and on a tie the one most likely to be the main program.
func outranks(a, b script.Run) bool {
	if a.Threads.N != b.Threads.N {
		return a.Threads.N > b.Threads.N
	}
	weight := func(run script.Run) int {
		return slices.Index([]bool{
			run.Threads.By != "",
			run.Is(apps.MPI) && !run.App.Quick,
			run.ThreadFlag() != "" && !run.App.Quick,
			!run.Is(apps.Filter),
			true,
		}, true)
	}
	return weight(a) < weight(b)
}

// mayHoldCount reports whether an argument is unknown, or comes from a scheduler variable other than the array index.
func mayHoldCount(arg shell.Word) bool {
	return arg.Given && !strings.Contains(arg.Text, script.ArrayIndex) || arg.Text == shell.Unknown
}

// mayGetWorkerCount reports whether a program gets an argument that may be a
// number of workers, for which one thread each is just right.
func mayGetWorkerCount(run script.Run, r directive.Request) bool {
	return slices.ContainsFunc(run.Args, func(arg shell.Word) bool {
		n, _ := arg.From(strings.LastIndexByte(arg.Text, '=') + 1).Int()
		fillsCores := n > 1 && n <= r.Cores && n*max(run.Threads.N, 1)*2 > r.Cores
		return fillsCores || mayHoldCount(arg)
	})
}

// busiestBackground returns the most threads that background jobs surely start
// together, and the run that takes the count there.
func (s *analysis) busiestBackground() (peak int, at script.Run) {
	live := map[int]int{}
	next := 0
	total := 0
	for i, call := range s.Trace.Calls {
		if name := command(call); name == "wait" || name == "jobs" || name == "sleep" {
			if call.Rounds != 0 {
				return 0, at // the loop paces itself
			}
			live = map[int]int{}
			total = 0
		}
		if next == len(s.Runs) || s.Runs[next].Call != i {
			continue
		}
		run := s.Runs[next]
		next++
		// While other work runs in the foreground, those before it may end.
		if run.Job == 0 && !run.Is(apps.Filter) {
			if run.Rounds != 0 {
				return 0, at
			}
			live = map[int]int{}
			total = 0
		}
		uncertain := run.Conditional || run.Rounds < 0
		if uncertain || run.Job == 0 || run.Launch != nil || run.Is(apps.Filter, apps.Opaque) {
			continue
		}
		threads := min(max(run.Threads.N, 1), 1<<20) * max(run.Rounds, 1)
		total += max(threads-live[run.Job], 0)
		live[run.Job] = max(live[run.Job], threads)
		if total > peak {
			peak, at = total, run
		}
	}
	return peak, at
}
