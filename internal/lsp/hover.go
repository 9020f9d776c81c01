package lsp

import (
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/lsp/optionhelp"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
	"jobcoach/lint"
)

// hover explains the option under the cursor, and the rules of the findings there.
func (s *server) hover(uri string, at position) *hover {
	var sections, rules []string
	if d := s.scripts[uri]; d != nil && d.report.Scheduler != "" {
		line := d.line(at.Line)
		cursor := byteIndex(line, at.Character)
		if help := optionhelp.At(directive.Dialect(d.report.Scheduler), line, cursor); help != "" {
			sections = append(sections, help+describeRequest(d.report.Request))
		}
		rules = append(rules, silencedRuleAt(line, cursor))
	}
	for _, shown := range s.published[uri] {
		if shown.Range.contains(at) && !slices.Contains(rules, shown.Code) {
			rules = append(rules, shown.Code)
		}
	}
	for _, id := range rules {
		if rule, err := lint.Explain(id); err == nil {
			sections = append(sections, rule.Markdown())
		}
	}
	if len(sections) == 0 {
		return nil
	}
	return &hover{markupContent{"markdown", strings.Join(sections, "\n\n---\n\n")}}
}

var ruleID = text.Pattern(`[\w-]+`)

// silencedRuleAt returns the word under the cursor in a comment to jobcoach.
func silencedRuleAt(line string, cursor int) string {
	_, comment, _ := strings.Cut(line[:cursor], "#")
	if !strings.Contains(comment, "jobcoach") {
		return ""
	}
	for _, word := range ruleID().FindAllStringIndex(line, -1) {
		if cursor < word[1] {
			return line[word[0]:word[1]]
		}
	}
	return ""
}

// describeRequest shows how the scheduler reads the directives, which units and products can hide.
func describeRequest(r lint.Request) string {
	var parts []string
	count := func(n int, noun string) {
		if n > 0 {
			parts = append(parts, text.Count(n, noun))
		}
	}
	count(r.Nodes, "node")
	count(r.Cores, "core")
	count(r.GPUs, "GPU")
	if r.MemBytes > 0 {
		parts = append(parts, job.Bytes(r.MemBytes).String()+" of memory")
	}
	if r.TimeSeconds > 0 {
		parts = append(parts, job.Seconds(r.TimeSeconds).String())
	}
	if len(parts) == 0 {
		return ""
	}
	return "\n\nIn all, this script asks for: " + strings.Join(parts, ", ") + "."
}
