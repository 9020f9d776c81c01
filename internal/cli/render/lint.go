package render

import (
	"fmt"
	"strings"

	"jobcoach/internal/text"
	"jobcoach/lint"
)

// Rule explains one.
func (p Printer) Rule(rule lint.Rule) error {
	if p.AsJSON {
		return p.JSON(rule)
	}
	indent := func(example string) string {
		return "    " + strings.ReplaceAll(strings.TrimSpace(showHidden.Replace(example)), "\n", "\n    ")
	}
	fmt.Fprintf(p.Out, "%s\n\n%s\n\nBad:\n%s\n\nGood:\n%s\n\nTo silence it in one script: # jobcoach disable=%[1]s\n",
		rule.ID, text.Wrap(rule.Why, 78), indent(rule.Bad), indent(rule.Good))
	return nil
}

var showHidden = strings.NewReplacer("\r", "␍", "\x00", "␀")

// Rules lists them.
func (p Printer) Rules() error {
	if p.AsJSON {
		return p.JSON(map[string]any{"rules": lint.Rules()})
	}
	for _, rule := range lint.Rules() {
		fmt.Fprintln(p.Out, rule.ID)
	}
	return nil
}

// LintSummary never calls a script clean that was checked only in part.
func LintSummary(reports []lint.Report) string {
	findings, partial := 0, 0
	for _, report := range reports {
		findings += len(report.Findings)
		if len(report.LimitsReached) > 0 {
			partial++
		}
	}
	incomplete := text.Count(partial, "script") + " reached a limit and could not be fully checked"
	counted := text.Count(findings, "finding") + " in " + text.Count(len(reports), "script")
	switch {
	case findings == 0 && partial == 0:
		return counted
	case findings == 0:
		return incomplete + "; nothing was found in what was checked"
	case partial > 0:
		counted += "; " + incomplete
	}
	return counted + "; jobcoach explain RULE says more"
}
