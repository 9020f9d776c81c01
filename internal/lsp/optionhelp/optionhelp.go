// Package optionhelp explains the options of sbatch and qsub, in Markdown.
package optionhelp

import (
	_ "embed" // for the texts
	"fmt"
	"strings"

	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

// Each line of these is NAME | USAGE | MEANING, and a line that starts with # is a comment.
var (
	//go:embed sbatch.txt
	sbatchHelp string
	//go:embed qsub.txt
	qsubHelp string
)

var word = text.Pattern(`(?:[^\s"']|"[^"]*"|'[^']*')+`)

// At explains the option, or the resource of PBS, that a byte of a line belongs to.
// It returns "" elsewhere, and works on a directive that is still being typed.
func At(d directive.Dialect, line string, cursor int) string {
	if !strings.HasPrefix(strings.TrimSpace(line), d.Marker()) {
		return ""
	}
	start := strings.Index(line, d.Marker()) + len(d.Marker())
	cursor -= start
	line = line[start:]
	var option string
	for _, at := range word().FindAllStringIndex(line, -1) {
		written := line[at[0]:at[1]]
		if at[0] > cursor || written[0] == '#' {
			break
		}
		valueStart := 0
		if written[0] == '-' {
			valueStart = optionLength(written)
			option = directive.OptionName(d, written[:valueStart])
		}
		if cursor < at[1] {
			return explain(d, option, written[valueStart:], cursor-at[0]-valueStart)
		}
	}
	return ""
}

func optionLength(written string) int {
	if strings.HasPrefix(written, "--") {
		name, _, _ := strings.Cut(written, "=")
		return len(name)
	}
	return min(len(written), len("-c"))
}

// explain prefers the part of a list that the cursor is in. A cursor below 0 is on the option itself.
func explain(d directive.Dialect, option, value string, cursor int) string {
	isList := option == "resources" || option == "attributes"
	if isList && cursor >= 0 {
		if help := lookUp(d, "="+keyAt(value, cursor)); help != "" {
			return help
		}
	}
	return lookUp(d, option)
}

var key = text.Pattern(`(\w+)=`)

// keyAt returns the last KEY= that starts at or before the cursor.
func keyAt(list string, cursor int) (name string) {
	for _, at := range key().FindAllStringSubmatchIndex(list, -1) {
		if at[0] <= cursor {
			name = list[at[2]:at[3]]
		}
	}
	return name
}

// lookUp prefers an entry for the one dialect, as in "torque array".
func lookUp(d directive.Dialect, name string) string {
	entries := qsubHelp
	if d == directive.Slurm {
		entries = sbatchHelp
	}
	for _, heading := range []string{string(d) + " " + name, name} {
		if _, rest, found := strings.Cut(entries, "\n"+heading+" | "); found {
			entry, _, _ := strings.Cut(rest, "\n")
			usage, meaning, _ := strings.Cut(entry, " | ")
			return fmt.Sprintf("`%s`\n\n%s", usage, meaning)
		}
	}
	return ""
}
