package lint

import (
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/script/apps"
	"jobcoach/internal/script/shell"
)

// pendingOutput is a file that a run in the background is still writing.
type pendingOutput struct {
	file   shell.Word
	writer script.Run
}

var outputFlags = strings.Fields("-o -O -out --out --output --outfile --output-file --output_file --out-file --out_file")

// outputsUsedEarly finds a command that takes the output of a background run with no wait between them.
func (s *analysis) outputsUsedEarly() (findings []Finding) {
	const maxPending = 50
	if s.Mentions("mkfifo", "mknod") {
		return nil
	}
	var pending []pendingOutput
	runs := s.Runs
	for i, call := range s.Trace.Calls[:min(len(s.Trace.Calls), maxCallsChecked)] {
		name := command(call)
		// A pause or a loop that polls is the author's own way to wait.
		if slices.Contains([]string{"wait", "sleep", "jobs", "kill"}, name) {
			pending = nil
		}
		run, isRun := script.Run{Args: call.Args[1:], Context: call.Context}, len(runs) > 0 && runs[0].Call == i
		if isRun {
			run, runs = runs[0], runs[1:]
		}
		watches := name == "tail" || name == "tee" || call.Endless && name == "grep"
		if (isRun || name == "mv") && !watches && !call.Conditional {
			findings = append(findings, s.readsPending(run, call, pending)...)
		}
		if isRun && run.Job != 0 && len(pending) < maxPending {
			for _, file := range outputsOf(run, call) {
				pending = append(pending, pendingOutput{file, run})
			}
		}
	}
	return findings
}

func outputsOf(run script.Run, call shell.Call) (files []shell.Word) {
	for _, redirect := range call.Redirects {
		if redirect.Write && !redirect.Stderr {
			files = append(files, redirect.Word)
		}
	}
	if flag, found := script.Flag(run.Args, outputFlags...); found && !run.Is(apps.Filter) {
		files = append(files, flag.Word)
	}
	// A log is looked at while it grows, and a name without a dot may be a folder or a format.
	return slices.DeleteFunc(files, func(file shell.Word) bool {
		name := file.Text[strings.LastIndexByte(file.Text, '/')+1:]
		return !strings.Contains(name, ".") || containsAny(name, "log")
	})
}

func (s *analysis) readsPending(run script.Run, call shell.Call, pending []pendingOutput) []Finding {
	var inputs []shell.Word
	for i, arg := range run.Args {
		isOutput := i > 0 && strings.HasPrefix(run.Args[i-1].Text, "-") && containsAny(run.Args[i-1].Text, "-o", "out")
		if !isOutput {
			inputs = append(inputs, arg)
		}
	}
	for _, use := range redirectUses(call) {
		if use.need == reading {
			inputs = append(inputs, use.word)
		}
	}
	for _, p := range pending {
		at := slices.IndexFunc(inputs, func(input shell.Word) bool { return s.isSameFile(p.file, input) })
		isInSameJob := run.Job == p.writer.Job || run.Subshell != 0 && run.Pipeline != 0 && run.Pipeline == p.writer.Pipeline
		if at >= 0 && !isInSameJob {
			return []Finding{newFinding(Warning, inputs[at].Span,
				fmt.Sprintf("%s on %s still writes this in the background, so it is missing or half written here",
					s.written(p.writer.Program), s.lineName(p.writer.Program.Span.Line)), "put wait before this line")}
		}
	}
	return nil
}

// isSameFile compares what is written where a name is unknown. A pattern takes in the files of a loop.
func (s *analysis) isSameFile(output, input shell.Word) bool {
	written := strings.ReplaceAll(s.written(input), `"`, "")
	if start, end, isPattern := strings.Cut(input.Text, shell.Unknown); isPattern && strings.Contains(written, "*") {
		isSpecific := len(start+end) >= len("*.o") && !strings.Contains(end, shell.Unknown)
		isInSameFolder := strings.Count(output.Text, "/") == strings.Count(input.Text, "/")
		return isSpecific && isInSameFolder && strings.HasPrefix(output.Text, start) && strings.HasSuffix(output.Text, end)
	}
	return output.Text == input.Text && (output.Known() || strings.ReplaceAll(s.written(output), `"`, "") == written)
}
