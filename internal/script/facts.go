package script

import (
	"regexp"
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script/apps"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

// The methods of this file take a nil script, which is one that is not known.

// OfJob reads the script of a submitted job.
func OfJob(d job.Detail) (*Script, error) {
	return Parse([]byte(d.Script), Submitted{Dialect: directive.Dialect(d.Scheduler), Env: d.Env})
}

// Matches reports whether a line that is no comment has the pattern.
func (s *Script) Matches(pattern *regexp.Regexp) bool {
	return s != nil && slices.ContainsFunc(s.Lines, func(line string) bool {
		return directive.IsCommand(line) && pattern.MatchString(line)
	})
}

var (
	taskWords       = text.Pattern(`\b(srun|mpirun|mpiexec)\b|PBS_(NODEFILE|NP\b)|SLURM_(NTASKS|NPROCS|TASKS_PER|NNODES|JOB_NUM_NODES|(JOB_)?NODELIST)`)
	memPerCoreWords = text.Pattern(`SLURM_MEM_PER_CPU`)
)

// LaunchesTasks reports whether the script starts ranks, or reads how many it was given.
func (s *Script) LaunchesTasks() bool {
	if s == nil {
		return false
	}
	return s.Matches(taskWords()) || slices.ContainsFunc(s.Runs, func(run Run) bool { return run.Launch != nil })
}

// StaysOnFirstNode is true only of a script that surely starts no task, here or on another node.
func (s *Script) StaysOnFirstNode() bool {
	if s == nil || !s.Trace.Complete || s.LaunchesTasks() {
		return false
	}
	return !slices.ContainsFunc(s.Runs, func(run Run) bool { return run.Is(apps.Opaque, apps.SelfLaunching) })
}

// ReadsMemPerCore reports whether the script needs its memory to be requested by the core.
func (s *Script) ReadsMemPerCore() bool { return s.Matches(memPerCoreWords()) }

// IsChain reports whether the script is meant to run into its time limit and go on from a checkpoint.
func (s *Script) IsChain() bool {
	if s == nil {
		return false
	}
	sub := s.Submission
	return sub.Has("signal", "dependency") || sub.Array().AtOnce == 1 ||
		s.Mentions("checkpoint", "resume", "restart", "requeue", "dmtcp", " -cpi", "sbatch ", "qsub ")
}

// LineComputingZero returns a line whose arithmetic on the job's size gives a program 0 or less, or 0 if none does.
func (s *Script) LineComputingZero() int {
	if s == nil {
		return 0
	}
	for _, run := range s.Runs {
		for _, arg := range run.Args {
			n, isNumber := arg.From(strings.LastIndexByte(arg.Text, '=') + 1).Int()
			if isNumber && n < 1 && arg.Given {
				return arg.Span.Line
			}
		}
	}
	return 0
}

// Parallelism returns the most threads or ranks that the script itself tells a program to use.
// It is 1 where the script tells none, and 0 where the script is not known.
func (s *Script) Parallelism() int {
	if s == nil {
		return 0
	}
	largest := 1
	for _, run := range s.Runs {
		count := 1
		if run.Threads.By != "" && run.Threads.Known {
			count = max(run.Threads.N, 1)
		}
		if run.Launch != nil && run.Launch.Ranks.Known {
			count *= max(run.Launch.Ranks.N, 1)
		}
		largest = max(largest, count)
	}
	return largest
}
