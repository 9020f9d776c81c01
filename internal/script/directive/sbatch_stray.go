package directive

import (
	"fmt"
	"strings"

	"jobcoach/internal/text"
)

// strayFix says what to do about a word that is no option. The options before it show how it came about.
func strayFix(stray word, options []Option) string {
	var last Option
	if n := len(options); n > 0 && options[n-1].Span.Line == stray.span.Line {
		last = options[n-1]
	}
	name, _, hasValue := strings.Cut(stray.text, "=")
	spec, isOption := sbatchOptions().long[name]
	switch {
	case hiddenCharacterFix(stray.text) != "":
		return hiddenCharacterFix(stray.text)
	case strings.HasSuffix(last.Value, ","):
		return "remove the space after the comma"
	case strings.TrimLeft(stray.text, "#") == "SBATCH":
		return "remove the second SBATCH"
	case last.Name == "job-name" || last.Name == "comment":
		return "quote a value that holds spaces, or start a comment with #"
	case isOption && (hasValue || last.Name == "" && !spec.later):
		return "put two dashes before it: --" + name
	case last.Name != "" && last.Value == "":
		return fmt.Sprintf("remove it: %s takes no value after a space", last.Written)
	case last.Name == "":
		return "a directive holds only options; put a command below the directives, and start a comment with # alone"
	}
	return "quote a value that holds spaces, leave none around =, and start a comment with #"
}

// strayInName finds punctuation that sbatch takes for part of the name of a partition, an account or the like.
func strayInName(o Option) (Problem, bool) {
	name := strings.TrimRight(strings.TrimPrefix(o.Value, "="), ";")
	name = strings.TrimPrefix(name, o.Name+"=")
	if !namesSomething[o.Name] || name == o.Value || name == "" {
		return Problem{}, false
	}
	return Problem{
		Span: o.Span, Fix: "write " + o.With(text.Clip(name, 60)),
		Message: fmt.Sprintf("Slurm will not find the %s %q: it takes all of that for the name", o.Name, text.Clip(o.Value, 60)),
	}, true
}
