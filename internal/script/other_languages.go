package script

import (
	"regexp"
	"strings"

	"jobcoach/internal/script/apps"
	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
)

// AsShell returns a script in csh, Python, R or Julia with the commands that it stands for, or nil.
// It shows what work the script does, but not whether its syntax is right.
func (s *Script) AsShell() *Script {
	if s.IsBash() || s.Interpreter == "ksh" || s.Interpreter == "zsh" {
		return nil
	}
	other := *s
	start := s.startOf(s.Submission.Request)
	switch {
	case s.Interpreter == "csh" || s.Interpreter == "tcsh":
		source, ok := cshAsBash(s.Lines)
		if !ok {
			return nil
		}
		other.Trace = shell.Follow(source, start)
	case strings.HasPrefix(s.Interpreter, "python") || s.Interpreter == "Rscript" || s.Interpreter == "julia":
		at := strings.LastIndex(s.Lines[0], s.Interpreter)
		if at < 0 || strings.TrimSpace(s.Lines[0][at:]) != s.Interpreter {
			return nil // Its options may start threads.
		}
		span := text.Span{Line: 1, Start: at, End: at + len(s.Interpreter)}
		other.Trace = shell.Trace{Complete: true, Calls: []shell.Call{{
			Args:      []shell.Word{{Text: s.Interpreter, Span: span, Source: span}, {Text: "-"}, {Text: shell.Unknown, Variable: "@"}},
			Redirects: []shell.Redirect{{Word: shell.Word{Text: s.source, Source: span}, Here: true}},
			Dir:       s.StartDir(),
		}}}
	}
	if !other.Trace.Complete || other.Trace.Error != nil {
		return nil
	}
	other.given = start.Given
	other.addRuns(0, len(other.Trace.Calls), nil, apps.With(s.how.Apps))
	return &other
}

var (
	// onlyCsh matches what has no plain counterpart in bash.
	onlyCsh = text.Pattern(`^\s*(@|(switch|goto|alias|while|repeat|onintr|eval|if|else|foreach|set|setenv|unsetenv|source)\b)|` +
		`\$\{?\w+(:[a-z&]|\[)|\$\{?[#?<]|>&?!|>>&|;\s*(set|setenv|source)\b`)
	cshAssignment = text.Pattern(`^\s*(?:setenv\s+(\w+)\s+|set\s+(\w+)\s*=\s*)([^(\s].*)$`)
	cshLines      = []struct {
		pattern func() *regexp.Regexp
		bash    string
	}{
		{text.Pattern(`^\s*(source\s+\S*(cshrc|\.login|/init/t?csh|modules?\.csh|conda\.csh)|set\s+(echo|verbose|noglob)|unlimit.*)\s*$`), ":"},
		{text.Pattern(`^\s*foreach\s+(\w+)\s*\(.*\)\s*$`), "for $1 in *; do :"},
		{text.Pattern(`^\s*if\s*\(.*\)\s*then\s*$`), "if ((1)); then :"},
		{text.Pattern(`^\s*else\s+if\s*\(.*\)\s*then\s*$`), "elif ((1)); then :"},
		{text.Pattern(`^\s*else\s*$`), "else :"},
		{text.Pattern(`^\s*endif\s*$`), "fi"},
		{text.Pattern(`^\s*end\s*$`), "done"},
	}
)

// cshAsBash rewrites csh line by line. Commands and values keep their columns.
func cshAsBash(lines []string) (string, bool) {
	const maxLines = 2000
	if len(lines) > maxLines {
		return "", false
	}
	var bash strings.Builder
	for _, line := range lines {
		line, ok := cshLineAsBash(line)
		if !ok {
			return "", false
		}
		bash.WriteString(line + "\n")
	}
	return bash.String(), true
}

func cshLineAsBash(line string) (string, bool) {
	if strings.HasPrefix(strings.TrimSpace(line), "#") {
		return line, true
	}
	for _, known := range cshLines {
		if known.pattern().MatchString(line) {
			return known.pattern().ReplaceAllString(line, known.bash), !strings.Contains(line, "`")
		}
	}
	if m := cshAssignment().FindStringSubmatch(line); m != nil {
		start := m[2] + "="
		if m[1] != "" {
			start = "export " + m[1] + "="
		}
		line = strings.Repeat(" ", len(line)-len(m[3])-len(start)) + start + m[3]
	}
	return line, !onlyCsh().MatchString(line)
}
