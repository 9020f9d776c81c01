package lint

import (
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/script/shell"
)

var pathFromScript = rule{
	id: "path-from-script-location",
	why: `The scheduler runs a copy of the script from its own spool folder, so $0 and $BASH_SOURCE do not lead to the files
		beside the original. A script that falls back on another folder is not reported.`,
	bad:   "#SBATCH --time=1:00:00\ncd \"$(dirname \"$0\")\"\n./run",
	good:  "#SBATCH --time=1:00:00\ncd \"$SLURM_SUBMIT_DIR\"\n./run",
	check: checkOwnFolder,
}

func checkOwnFolder(s *analysis) []Finding {
	if s.Given == 0 && !s.opts.Submitting || s.Wrapped {
		return nil
	}
	for i, call := range s.Trace.Calls[:min(len(s.Trace.Calls), maxCallsChecked)] {
		word, found := usesOwnFolder(call)
		if !found || s.isUndoneCd(i) {
			continue
		}
		// A script that submits jobs may be one that is run by hand.
		severity := noteIf(!s.opts.Submitting && s.submitsJobs(), errorIf(s.opts.Submitting))
		return []Finding{newFinding(severity, word.Span,
			fmt.Sprintf("this path comes from the script's own location, but %s runs a copy of it from a spool folder", s.Dialect.Title()),
			fmt.Sprintf("start from $%s, the folder that you submit from, or write the path out", counterpartsOf("SLURM_SUBMIT_DIR")[s.counterpartIndex()]))}
	}
	return nil
}

// usesOwnFolder returns the word with which a call relies on the script's folder.
func usesOwnFolder(call shell.Call) (shell.Word, bool) {
	name := command(call)
	if call.Captured || call.Conditional || call.Tried {
		return shell.Word{}, false
	}
	var words []shell.Word
	if name != "[" && name != "test" && !showsText().MatchString(name) {
		words = slices.Clone(call.Args)
	}
	for _, redirect := range call.Redirects {
		if !redirect.Here {
			words = append(words, redirect.Word)
		}
	}
	// In a list of folders, such as PYTHONPATH, it may be the one that is not needed.
	at := slices.IndexFunc(words, func(w shell.Word) bool {
		return strings.Contains(w.Text, shell.OwnFolder) && !strings.Contains(w.Text, "PATH=")
	})
	if at < 0 {
		return shell.Word{}, false
	}
	return words[at], true
}

// isUndoneCd reports whether a call is a cd that another replaces before any work.
func (s *analysis) isUndoneCd(at int) bool {
	if command(s.Trace.Calls[at]) != "cd" {
		return false
	}
	end := len(s.Trace.Calls)
	if next := slices.IndexFunc(s.Runs, func(run script.Run) bool { return run.Call > at }); next >= 0 {
		end = s.Runs[next].Call
	}
	return slices.ContainsFunc(s.Trace.Calls[at+1:end], func(call shell.Call) bool {
		to := call.Args[len(call.Args)-1].Text
		return command(call) == "cd" && !call.Captured && strings.IndexAny(to, "/"+shell.Unknown) == 0 && !strings.Contains(to, shell.OwnFolder)
	})
}

func (s *analysis) submitsJobs() bool {
	return slices.ContainsFunc(s.Trace.Calls, func(call shell.Call) bool { return command(call) == "sbatch" || command(call) == "qsub" })
}
