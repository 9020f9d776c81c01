package filekind

import (
	"strings"

	"jobcoach/internal/text"
)

var template = Kind{Name: "a template", Advice: "check a script that was made from it"}

var (
	// templateBlock starts a statement of brew (batchtools), ERB (Open OnDemand) or Jinja.
	templateBlock = text.Pattern(`^\s*(<%|\{%)`)
	templateTag   = text.Pattern(`<%.*%>|\{\{.*\}\}|\{%.*%\}`)
	// formatField is one of Python's format and %, or of CMake. Just one may be a slip for a variable.
	formatField = text.Pattern(`[= ](\{[A-Za-z_][\w.:]*\}|%\(\w+\)[sd]|@[A-Za-z_]\w*@)`)
)

// isTemplate reports whether a program must fill in a script's directives before it can be submitted.
// What follows a here-document or a quoted #! line is a script that this one writes.
func isTemplate(lines []string) bool {
	fields, hasBlock := 0, false
	for i, line := range lines {
		switch {
		case isDirective(line):
			setting, _, _ := strings.Cut(strings.TrimSpace(line)[1:], " #")
			if hasBlock || strings.ContainsAny(setting, "<{") && templateTag().MatchString(setting) {
				return true
			}
			if strings.ContainsAny(setting, "{(@") && formatField().MatchString(setting) {
				fields++
			}
		case !isCode(line):
		case strings.Contains(line, "<<") || i > 0 && strings.Contains(line, "#!/"):
			return fields > 1
		case strings.Contains(line, "%") && templateBlock().MatchString(line):
			hasBlock = true
			if startsWithDirectives(lines) {
				return true
			}
		}
	}
	return fields > 1
}
