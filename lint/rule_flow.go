package lint

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/script/apps"
	"jobcoach/internal/script/shell"
)

var backgroundWithoutWait = rule{
	id: "background-without-wait",
	why: `A job ends when its script does, and the scheduler then kills whatever still runs in the background. A server
		or a monitor beside work in the foreground needs no wait. The next command starts at once,
		so it finds the output of one in the background missing or half written.`,
	bad:   "#SBATCH --cpus-per-task=2\n./run a &\n./run b &",
	good:  "#SBATCH --cpus-per-task=2\n./run a &\n./run b &\nwait",
	check: func(s *analysis) []Finding { return append(s.outputsUsedEarly(), checkWait(s)...) },
}

func checkWait(s *analysis) []Finding {
	if !s.Trace.Complete || s.Given == 0 && !s.Wrapped && !s.opts.Submitting {
		return nil
	}
	var last *script.Run
	for i, run := range s.Runs {
		// What follows in the foreground keeps the job alive, unless it is over at once.
		takesTime := !run.Is(apps.Filter) || run.Endless || run.Name == "sleep" || run.Name == "tail"
		if run.Job != 0 && !run.Is(apps.Filter) {
			last = &s.Runs[i]
		} else if run.Job == 0 && takesTime {
			last = nil
		}
	}
	if last == nil {
		return nil
	}
	for i, call := range s.Trace.Calls {
		name := command(call)
		inTrap := name == "trap" && len(call.Args) > 1 && (strings.Contains(call.Args[1].Text, "wait") || s.Mentions("wait"))
		waitsOrKills := name == "wait" && call.Job == 0 || name == "kill"
		if inTrap || i > last.Call && waitsOrKills {
			return nil
		}
	}
	return []Finding{newFinding(Error, last.Program.Span,
		fmt.Sprintf("the script ends while %s still runs in the background, and the job's end kills it", s.written(last.Program)),
		"add wait at the end, or drop the &")}
}

var idleForever = rule{
	id: "idle-forever",
	why: `A job that only sleeps holds its cores until the time limit, whether or not you are there. An interactive job
		frees them when you leave. Keeping a notebook or another server alive is not reported.`,
	bad:  "#SBATCH --time=12:00:00\nsleep infinity",
	good: "#SBATCH --time=12:00:00\n./run",
	check: func(s *analysis) []Finding {
		if slices.ContainsFunc(s.Runs, func(run script.Run) bool { return !run.Is(apps.Filter) }) {
			return nil
		}
		for _, run := range s.Runs {
			sleepsForever := run.Name == "sleep" && script.HasArg(run.Args, "infinity", "inf")
			followsNothing := run.Name == "tail" && script.HasArg(run.Args, "-f") && script.HasArg(run.Args, "/dev/null")
			if sleepsForever || followsNothing {
				return []Finding{newFinding(Warning, run.Program.Span, "this holds the job's cores until its time limit, and does no work",
					"use "+s.byScheduler("salloc", "qsub -I")+" for work by hand")}
			}
		}
		return nil
	},
}

var schedulerFlood = rule{
	id: "scheduler-flood",
	why: `Each squeue, qstat or sbatch is a request to the one controller that everyone shares. A tight loop of them, or
		a thousand submissions in place of one array, slows it for the whole cluster.`,
	bad:   "while squeue -h -j \"$1\" | grep -q .; do\n  sleep 1\ndone",
	good:  "while squeue -h -j \"$1\" | grep -q .; do\n  sleep 60\ndone",
	check: checkFlood,
}

func checkFlood(s *analysis) (findings []Finding) {
	const minPollSeconds, manyJobs = 10, 1000
	sleepsEnough := slices.ContainsFunc(s.Trace.Calls, func(call shell.Call) bool {
		if command(call) != "sleep" || !call.Endless || len(call.Args) < 2 {
			return false
		}
		seconds, err := strconv.ParseFloat(strings.TrimSuffix(call.Args[1].Text, "s"), 64)
		return err != nil || seconds >= minPollSeconds
	})
	// A loop that reads a list, or does real work in each round, is not polling.
	paced := sleepsEnough || slices.ContainsFunc(s.Trace.Calls, func(call shell.Call) bool { return call.Endless && command(call) == "read" }) ||
		slices.ContainsFunc(s.Runs, func(run script.Run) bool { return run.Endless && !run.Is(apps.Filter, apps.Serial) })
	for _, call := range s.Trace.Calls {
		name := command(call)
		isQuery := name == "squeue" || name == "qstat" || name == "sacct"
		switch {
		case call.Endless && !paced && isQuery:
			findings = append(findings, newFinding(Warning, call.Args[0].Span, "this loop asks the scheduler again and again, with hardly a pause",
				"sleep 60 in each round, or let a dependency do the waiting"))
		case call.Rounds >= manyJobs && !call.Conditional && (name == "sbatch" || name == "qsub"):
			findings = append(findings, newFinding(Warning, call.Args[0].Span,
				fmt.Sprintf("this submits %d jobs one by one", call.Rounds), "submit one job array"))
		}
	}
	return findings
}
