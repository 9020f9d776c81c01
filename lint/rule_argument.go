package lint

import (
	"fmt"
	"strings"

	"jobcoach/internal/text"
)

var badArgument = rule{
	id: "bad-argument",
	why: `argparse and Hydra stop a program that is given an option which it does not have, or that lacks one which it requires.
		The job waits its turn and then fails at once. The rule reports only if it has read all the options.`,
	bad:   "python - --epohcs 10 <<END\nimport argparse\nparser = argparse.ArgumentParser()\nparser.add_argument('--epochs')\nparser.parse_args()\nEND",
	good:  "python - --epochs 10 <<END\nimport argparse\nparser = argparse.ArgumentParser()\nparser.add_argument('--epochs')\nparser.parse_args()\nEND",
	check: checkArguments,
}

func checkArguments(s *analysis) (findings []Finding) {
	for _, run := range s.Runs[:min(len(s.Runs), maxCallsChecked)] {
		refusal := s.modelOf(run).Refusal
		if refusal.Option == "" || s.Trace.Calls[run.Call].Tried {
			continue
		}
		name := s.workName(run)
		switch {
		case refusal.Needed > 0:
			if len(brokenContinuation.check(s)) == 0 {
				entry, _ := s.EntryOf(run)
				findings = append(findings, newFinding(Warning, refusal.At,
					fmt.Sprintf("%s stops here, since %s gives it %s", name, s.lineName(run.Program.Span.Line), text.Count(len(entry.Args), "argument")),
					fmt.Sprintf("give it at least %d", refusal.Needed)))
			}
		case refusal.Word.Span.Line == 0:
			// A broken continuation explains a command that ends early.
			if len(brokenContinuation.check(s)) == 0 {
				findings = append(findings, newFinding(Warning, run.Program.Span,
					fmt.Sprintf("%s stops at once, since it requires %s", name, refusal.Option), "add "+refusal.Option+" and its value"))
			}
		case refusal.Choices != nil:
			findings = append(findings, newFinding(Warning, refusal.Word.Source,
				fmt.Sprintf("%s stops at once, since its %s does not take %s", name, refusal.Option, text.Clip(refusal.Word.Text, 60)),
				"write one of "+strings.Join(refusal.Choices, ", ")))
		default:
			fix := "remove it, or add it to the code"
			if refusal.Meant != "" {
				fix = "write " + refusal.Meant
			}
			findings = append(findings, newFinding(Warning, refusal.Word.Source,
				fmt.Sprintf("%s stops at once, since it has no option %s", name, text.Clip(refusal.Option, 60)), fix))
		}
	}
	return findings
}
