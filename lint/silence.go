package lint

import (
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/text"
)

// silencer is a comment that switches rules off: for the whole script if it has
// a line of its own, else for its line.
type silencer struct {
	span      text.Span
	rules     []string
	wholeFile bool
}

var silencing = text.Pattern(`#\s*jobcoach:?\s+(?:disable|ignore)[=:\s]\s*([\w-]+(?:\s*,\s*[\w-]+)*)`)

func readSilencers(s *script.Script) (silencers []silencer) {
	const maxSilencers = 1000
	for i, line := range s.Lines {
		if !strings.Contains(line, "jobcoach") || s.Trace.Quoted[i+1] || len(silencers) == maxSilencers {
			continue
		}
		if at := silencing().FindStringSubmatchIndex(line); at != nil {
			silencers = append(silencers, silencer{
				span:      text.Span{Line: i + 1, Start: at[2], End: at[3]},
				rules:     ruleIDs(line[at[2]:at[3]]),
				wholeFile: strings.TrimSpace(line[:at[0]]) == "",
			})
		}
	}
	return silencers
}

func (s *analysis) silences(f Finding) bool {
	// A silenced finding still makes a restart unsafe.
	if s.opts.Restarting {
		return false
	}
	return s.isSilencedInCalledFile(f) || slices.ContainsFunc(s.silenced, func(c silencer) bool {
		return (c.wholeFile || c.span.Line == f.span.Line) && c.names(f.Rule)
	})
}

func (c silencer) names(rule string) bool {
	return slices.Contains(c.rules, rule) || slices.Contains(c.rules, "all")
}

// isSilencedInCalledFile reports whether a finding's own line in another file has such a comment.
func (s *analysis) isSilencedInCalledFile(f Finding) bool {
	if s.Called.At(f.span.Line) == nil {
		return false
	}
	m := silencing().FindStringSubmatch(s.lineStart(f.span.Line))
	return m != nil && silencer{rules: ruleIDs(m[1])}.names(f.Rule)
}

func ruleIDs(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }

var unknownRule = rule{
	id:   "unknown-rule",
	why:  "A comment that silences a rule must give its id, which is in brackets at the end of each finding.",
	bad:  "# jobcoach disable=serial-on-many-core\n./run",
	good: "# jobcoach disable=serial-on-many-cores\n./run",
	check: func(s *analysis) (findings []Finding) {
		for _, c := range s.silenced {
			for _, id := range c.rules {
				if _, err := Explain(id); err != nil && id != "all" {
					findings = append(findings, newFinding(Note, c.span, fmt.Sprint(err), "jobcoach explain lists the rules"))
					break
				}
			}
		}
		return findings
	},
}
