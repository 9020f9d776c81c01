package rerun

import (
	"slices"

	"jobcoach/internal/script"
	"jobcoach/internal/script/apps"
	"jobcoach/internal/script/shell"
)

// checkCores looks for a command that would use the cores which the restart takes away. Only
// a script's one step has surely been measured; of several, the job may not have reached it.
func (c *checker) checkCores(s *script.Script, file string) {
	runs := slices.DeleteFunc(slices.Clone(s.Runs), func(run script.Run) bool { return run.Captured })
	if len(runs) == 0 {
		return
	}
	isInFirstStep := func(run script.Run) bool {
		return run.Call == runs[0].Call || run.Pipeline != 0 && run.Pipeline == runs[0].Pipeline
	}
	hasOneStep := !slices.ContainsFunc(runs, func(run script.Run) bool { return !isInFirstStep(run) && !isBrief(run) })
	losesMostCores := 2*c.To.Cores() <= c.Detail.Shape.Cores()
	background := 0
	for _, run := range runs {
		at := place{file, run.Program.Span.Line}
		if run.Job != 0 {
			background++
		}
		isSideBySide := run.Job != 0 && (background > c.To.Cores() || run.Rounds != 0)
		isWide := isSideBySide || c.asksForMoreCores(run)
		switch {
		case isBrief(run) || hasOneStep && isInFirstStep(run):
		case isWide && !isInFirstStep(run) && losesMostCores:
			c.danger(at, "would use the job's cores, and may be still to come")
		case isWide || run.Is(apps.Threaded) && !run.Threads.Known:
			c.doubt(at, "can use more cores than the job has used so far")
		}
	}
}

func isBrief(run script.Run) bool { return run.App.Quick }

// asksForMoreCores reports whether the script gives a program more threads than the job would keep.
func (c *checker) asksForMoreCores(run script.Run) bool {
	kept := c.To.Cores()
	if run.Launch != nil {
		kept = c.To.CoresPerTask
	}
	threads := run.Threads
	isSetByScheduler := threads.By == script.OpenMPVariable && threads.Word.Source.Line == 0
	if threads.By != "" && !isSetByScheduler && (!threads.Known || threads.N > kept) {
		return true
	}
	return slices.ContainsFunc(run.Args, func(arg shell.Word) bool {
		n, isNumber := arg.Int()
		return arg.Given && isNumber && n > kept && n <= c.Detail.Shape.Cores()
	})
}
