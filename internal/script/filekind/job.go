package filekind

import (
	"path"
	"slices"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

// maxHead is how much of a file is searched for directives.
const maxHead = 64 << 10

// IsJob reports whether a file shows that it is a job script: by directives of its own, or by
// an extension that only those have. A script that writes or submits other scripts does not.
func IsJob(name string, source []byte) bool {
	lines := firstLines(source)
	if hasJobName(name) {
		return !isTemplate(lines)
	}
	if !slices.ContainsFunc(lines, isDirective) {
		return false
	}
	if _, isOther := Of(name, source); isOther {
		return false
	}
	if startsWithDirectives(lines) {
		return true
	}
	s, err := script.Parse([]byte(strings.Join(lines, "\n")), script.Submitted{})
	if err != nil {
		return false
	}
	for i, line := range s.Lines {
		if isDirective(line) && !s.Trace.Quoted[i+1] {
			return s.IsBash() || hasLateDirective(lines)
		}
	}
	return false
}

func hasJobName(name string) bool {
	return text.InList(strings.ToLower(path.Ext(name)), " .sbatch .slurm .pbs .qsub ")
}

// firstLines always returns at least one.
func firstLines(source []byte) []string {
	head := strings.TrimPrefix(string(source[:min(len(source), maxHead)]), "\ufeff")
	if !strings.Contains(head, "\n") {
		return strings.Split(head, "\r")
	}
	return strings.Split(head, "\n")
}

func isDirective(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, "#SBATCH") || strings.HasPrefix(line, "#PBS")
}

// headerLength counts the lines before the first one of code.
func headerLength(lines []string) int {
	if first := slices.IndexFunc(lines, isCode); first >= 0 {
		return first
	}
	return len(lines)
}

func isCode(line string) bool { return directive.IsCommand(strings.TrimSpace(line)) }

func startsWithDirectives(lines []string) bool {
	return slices.ContainsFunc(lines[:headerLength(lines)], isDirective)
}

// hasLateDirective finds one below code that is not shell code. One in a long string, or below
// a #! in the code, belongs to a script that this code writes.
func hasLateDirective(lines []string) bool {
	quotes := 0
	for _, line := range lines[headerLength(lines):] {
		if strings.Contains(line, "#!/") {
			return false
		}
		if isDirective(line) && quotes%2 == 0 {
			return true
		}
		quotes += strings.Count(line, `"""`) + strings.Count(line, "'''")
	}
	return false
}
