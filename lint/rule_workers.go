package lint

import (
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/script/apps"
	"jobcoach/internal/script/code"
	"jobcoach/internal/text"
)

// tooManyWorkers finds code that starts far more workers than its process has cores.
func (s *analysis) tooManyWorkers(perCore int) (findings []Finding) {
	for _, run := range s.Runs {
		cores, known := s.coresForCode(run)
		m := s.modelOf(run)
		if !known || m.MayReachNodes {
			continue
		}
		var widest code.Workers
		for _, w := range s.workersOf(run) {
			if w.Known && w.N > widest.N && !w.MayBeUnused {
				widest = w
			}
		}
		isReported := run.Threads.Known && run.Threads.By != "" && run.Threads.N == widest.N
		if widest.N < fewestTooMany(widest.Kind, cores*perCore) || isReported {
			continue
		}
		holder, fix := "the job has", s.workersFix(run, widest)
		if cores < s.Request.Cores {
			holder = "that process has"
		} else {
			fix += ", or ask for " + text.Count(widest.N, "core")
		}
		findings = append(findings, newFinding(Warning, widest.At,
			fmt.Sprintf("%s starts %d %s, but %s %s, so they will wait on each other", s.workersName(widest), widest.N, kindOfWorkers(widest), holder, text.Count(cores, "core")), fix))
	}
	return findings
}

// fewestTooMany allows for a few workers more than cores, which cost little. Loaders mostly wait for files.
func fewestTooMany(kind code.WorkerKind, cores int) int {
	if kind == code.Loaders {
		return max(2*cores+1, cores+3)
	}
	return min(max((3*cores+1)/2, cores+3), 3*cores)
}

// coresForCode shares a launcher's cores among the processes that it starts.
func (s *analysis) coresForCode(run script.Run) (int, bool) {
	cores, known := coresFor(run, s.Request)
	if l := s.Launcher(run); l != nil {
		if processes, ok := l.PerNode(); ok && processes > 0 {
			cores = max(cores/processes, 1)
		}
	}
	return cores, known && !s.expectsWholeNodes(run.Launch)
}

// workersOf takes a flag at its word where the code was not read whole.
func (s *analysis) workersOf(run script.Run) []code.Workers {
	m := s.modelOf(run)
	entry, isCode := s.EntryOf(run)
	if flag, ok := script.Flag(run.Args, "-t", "--threads"); ok && run.Name == "julia" && m.JuliaThreads.Found() && len(entry.Args) == 0 {
		at := flag.Word.Source
		count := code.Count{Evidence: code.Evidence{What: run.Name, At: at}, Use: at, Setting: flag.By, N: flag.N, Known: flag.Known}
		return append(slices.Clone(m.Workers), code.Workers{Kind: code.Threads, Count: count})
	}
	if !isCode || m.Complete && len(m.UnknownLibraries) == 0 || slices.ContainsFunc(m.Workers, func(w code.Workers) bool { return w.Known }) {
		return m.Workers
	}
	flag, ok := script.Flag(entry.Args, "--num_workers", "--num-workers", "--dataloader_num_workers", "--n_workers", "--n-workers")
	if !ok {
		return m.Workers
	}
	at := flag.Word.Source
	count := code.Count{Evidence: code.Evidence{What: s.workName(run), At: at}, Use: at, Setting: flag.By, N: flag.N, Known: flag.Known}
	return []code.Workers{{Kind: code.Loaders, Count: count}}
}

var countsWholeNode = rule{
	id: "counts-whole-node",
	why: `os.cpu_count(), detectCores(), a bare Pool() and Vina without --cpu count every core of the node, not those
		of the job, and start that many workers.`,
	bad:   "#SBATCH --cpus-per-task=4\nRscript -e 'parallel::mclapply(1:99, f, mc.cores = parallel::detectCores())'",
	good:  "#SBATCH --cpus-per-task=4\nRscript -e 'parallel::mclapply(1:99, f, mc.cores = parallelly::availableCores())'",
	check: checkWholeNodeCounts,
}

func checkWholeNodeCounts(s *analysis) (findings []Finding) {
	if s.mayGetMoreCores() || s.mayFillNode() || !s.isAsIntended(coreOptions...) {
		return nil
	}
	for _, run := range s.Runs[:min(len(s.Runs), maxCallsChecked)] {
		if run.App.Input == apps.Vina && run.Threads.By == "" && s.inputOf(run).read && s.inputOf(run).settings[0].Cores == 0 {
			findings = append(findings, newFinding(Warning, run.Program.Span,
				"vina sizes itself by the whole node, not by the job", "add --cpu "+s.coresVariable("")))
		}
		workers := s.modelOf(run).Workers
		at := slices.IndexFunc(workers, func(w code.Workers) bool { return w.WholeNode != "" && !w.MayBeUnused })
		if at < 0 {
			continue
		}
		w := workers[at]
		counter := w.WholeNode
		if !strings.HasPrefix(counter, w.What) {
			counter = w.What + " with " + counter
		}
		findings = append(findings, newFinding(Warning, w.At,
			fmt.Sprintf("%s starts a worker for each core of the whole node, not for the job's %d", counter, s.Request.MaxCoresOnNode()),
			s.workersFix(run, w)))
	}
	if s.opts.Restarting {
		return findings
	}
	return s.unlessForWholeNodes(findings)
}

func kindOfWorkers(w code.Workers) string {
	if w.Kind == code.Threads {
		return "threads"
	}
	return "workers"
}
