package lint

import (
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/script/apps"
	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
)

var missingWorkdir = rule{
	id: "missing-workdir",
	why: `A PBS job starts in your home folder, not where you submitted it, so relative paths lead to the wrong place.
		Slurm starts in the folder of submission.`,
	bad:   "#PBS -l walltime=1:00:00\n./run",
	good:  "#PBS -l walltime=1:00:00\ncd \"$PBS_O_WORKDIR\"\n./run",
	check: checkWorkdir,
}

func checkWorkdir(s *analysis) []Finding {
	fromHome := s.opts.Dir != "" && s.opts.Dir == s.env["HOME"]
	if s.isSlurm() || s.Given == 0 {
		return nil
	}
	if fromHome || s.Has("chdir", "workdir", "-l wd", "-W sandbox", "-W stagein") || s.hasBothHeaders() {
		return nil
	}
	for _, run := range s.Runs {
		for _, call := range s.Trace.Calls[:min(run.Call+1, maxCallsChecked)] {
			if name := command(call); name == "cd" || name == "pushd" || name == "" || sourcesUnknownFile(call) {
				return nil
			}
		}
		if run.Call >= maxCallsChecked {
			break
		}
		for _, use := range s.usesOf(run) {
			name := use.word.Text
			isRelative := name != "" && !strings.ContainsAny(name[:1], "/"+shell.Unknown)
			if isRelative && use.need != writing && !s.exists(name, run) && !s.history().wasNamed(name, run.Call) {
				return []Finding{newFinding(Warning, use.word.Span,
					fmt.Sprintf("the job starts in your home folder, so %s is looked for there", s.written(use.word)), `put cd "$PBS_O_WORKDIR" before it`)}
			}
		}
	}
	return nil
}

var unsafeRemove = rule{
	id: "unsafe-remove",
	why: `If the variable is not set in the job, rm -rf "$DIR"/* becomes rm -rf /*, and deletes every file that you own.
		${DIR:?} stops the script instead.`,
	bad:   "rm -rf \"$RESULTS\"/*",
	good:  "rm -rf \"${RESULTS:?}\"/*",
	check: checkRemove,
}

var siteVariable = text.Pattern(`^(HOME|PWD|USER|TMP|TEMP|SLURM_|PBS_)|TMPDIR|SCRATCH|^WORK$`)

var stopsIfUnset = text.Pattern(`^#!.*\s-[a-z]*u`)

// isExported reports whether the request hands a variable to the job by name.
func (s *analysis) isExported(name string) bool {
	return strings.Contains(s.First("export", "variables").Value, name)
}

func checkRemove(s *analysis) (findings []Finding) {
	guarded := map[string]bool{}
	for _, read := range s.Trace.Reads {
		guarded[read.Name] = guarded[read.Name] || read.By == "test" || read.By == "["
	}
	hasFlag := func(call shell.Call, letters string) bool {
		return slices.ContainsFunc(call.Args, func(w shell.Word) bool { return strings.HasPrefix(w.Text, "-") && strings.ContainsAny(w.Text, letters) })
	}
	if stopsIfUnset().MatchString(s.lineStart(1)) {
		return nil
	}
	for _, call := range s.Trace.Calls {
		if command(call) == "set" && hasFlag(call, "u") || script.HasArg(call.Args, "nounset") {
			break
		}
		if command(call) != "rm" || !hasFlag(call, "rR") {
			continue
		}
		for _, arg := range call.Args {
			name := arg.Variable
			everything := arg.Text == shell.Unknown+"/"+shell.Unknown && strings.HasSuffix(s.written(arg), "*") || arg.Text == shell.Unknown+"/"
			if !arg.Outside || !everything || guarded[name] {
				continue
			}
			mayBeSet := s.isExported(name) || siteVariable().MatchString(name)
			if !mayBeSet && len(findings) < maxFindingsPerRule && !s.Mentions(name+":?") {
				findings = append(findings, newFinding(Warning, arg.Span,
					fmt.Sprintf("the script never sets $%s; if the job lacks it, this deletes from / down", name), fmt.Sprintf("write ${%s:?}", name)))
			}
		}
	}
	return findings
}

var resultsLeftOnNode = rule{
	id:    "results-left-on-node",
	why:   "A node's own scratch space is wiped when the job ends. Results that are not copied back are lost.",
	bad:   "#SBATCH --time=1:00:00\ncd \"$TMPDIR\"\n~/run > result.txt",
	good:  "#SBATCH --time=1:00:00\ncd \"$TMPDIR\"\n~/run > result.txt\ncp result.txt \"$SLURM_SUBMIT_DIR\"",
	check: checkResultsKept,
}

var nodeScratch = text.Pattern(`^"?(\$\{?(TMPDIR|SLURM_TMPDIR|LOCAL_SCRATCH|LSCRATCH|PBS_JOBFS)\b|/tmp\b|/dev/shm\b|/lscratch\b)`)

// scratchRange returns the calls that last enter and then leave the node's scratch space. The first is -1 if none does.
func (s *analysis) scratchRange() (entered, left int) {
	entered = -1
	for i, call := range s.Trace.Calls {
		if command(call) != "cd" || call.Subshell != 0 {
			continue
		}
		switch to := call.Args[len(call.Args)-1]; {
		case nodeScratch().MatchString(s.written(to)):
			entered = i
			left = len(s.Trace.Calls)
		case len(call.Args) == 1 || strings.IndexAny(strings.TrimPrefix(s.written(to), `"`), "/$~-") == 0:
			left = min(left, i)
		}
	}
	return entered, left
}

func checkResultsKept(s *analysis) []Finding {
	if !s.Trace.Complete || s.Given == 0 || s.Mentions("trap ", "TMPDIR=") || s.Has("-W stageout") {
		return nil
	}
	entered, left := s.scratchRange()
	var last *script.Run
	for i, run := range s.Runs {
		inScratch := entered >= 0 && run.Call > entered && run.Call < left
		if inScratch && !run.Is(apps.Filter) && run.Name != "tar" {
			last = &s.Runs[i]
		}
	}
	if last == nil || last.Is(apps.Opaque) {
		return nil
	}
	leaves := func(w shell.Word) bool { return strings.ContainsAny(w.Text, "/"+shell.Unknown) }
	var result shell.Word
	for _, redirect := range s.Trace.Calls[last.Call].Redirects {
		if redirect.Write && !leaves(result) {
			result = redirect.Word
		}
	}
	if out, given := script.Flag(last.Args, "-o", "--output", "--out", "-out", "--outdir", "--out-dir", "--output-dir", "--output_dir"); given {
		result = out.Word
	}
	saved := slices.ContainsFunc(s.Trace.Calls[last.Call+1:], func(call shell.Call) bool {
		return slices.Contains([]string{"cp", "mv", "rsync", "tar", "scp", "cat", "sgather", "tee", "pbsdcp", "rclone", "aws", "gsutil", "globus", "zip"}, command(call))
	})
	if saved || leaves(result) || result.Text == "" && slices.ContainsFunc(last.Args, leaves) {
		return nil
	}
	return []Finding{newFinding(noteIf(result.Text == "", Warning), s.Trace.Calls[entered].Args[1].Span,
		"the job works in the node's own scratch space, and copies nothing back before that is wiped", "copy the results to a shared folder at the end")}
}
