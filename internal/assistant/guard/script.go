package guard

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/text"
)

var (
	// harmful commands destroy something, or reach beyond the job. Text in a script or a
	// job's name could otherwise have the model recommend them.
	harmful = text.Pattern(`\b(?:rm +(?:-\w+|[\w$]*[./*~]\S*[\w*])|sudo|curl|wget|chmod|chown|ssh|scp|nc +-?\w|eval +["$]|base64|crontab|mkfs|dd +if=|scancel +(?:--?\w+|\d+|\$)|qdel +(?:all|\d+|\$)|scontrol +(?:update|hold|release|requeue))` +
		`|\| *(?:ba)?sh\b|/dev/tcp|\.ssh\b|\.bashrc`)
	directiveLine = text.Pattern("#(?:SBATCH|PBS)[ \t]+(-[^`\n]*)")
)

func (t *tracer) commands(s string) error {
	for _, command := range harmful().FindAllString(s, -1) {
		if !strings.Contains(t.trusted, command) {
			return fmt.Errorf("the command %q is in none of the facts", command)
		}
	}
	return nil
}

// directiveLines checks the values that are words, as in "#SBATCH -p gpu", which the
// tokens of a sentence do not tie to their option.
func (t *tracer) directiveLines(s string) error {
	for _, m := range directiveLine().FindAllStringSubmatch(s, -1) {
		words := tokenList(strings.Fields(m[1]))
		name := cmp.Or(longNames[words[0]], words[0])
		if strings.Contains(name, "=") || optionUnits[name] != plain || text.InList(name, " -l -t ") {
			continue
		}
		if value := strings.TrimRight(words.at(1), ".,"); !t.options[option{name: name}] || value != "" && value != "#" && !t.names[value] {
			return fmt.Errorf("%s is not among the computed lines", text.Clip(m[0], 60))
		}
	}
	return nil
}

// block checks a code block, and lints it if it is a script.
func (t *tracer) block(code string) error {
	rest, err := t.withoutLinks(code)
	lines := strings.Split(rest, "\n")
	hasDirective := slices.ContainsFunc(lines, directiveLine().MatchString)
	hasCommand := slices.ContainsFunc(lines, func(l string) bool {
		l = strings.TrimSpace(l)
		return l != "" && !strings.ContainsAny(l[:1], "#+-")
	})
	code = strings.TrimSpace(code) + "\n"
	isScript := strings.HasPrefix(code, "#!") || hasDirective && hasCommand
	if err != nil || !isScript {
		return cmp.Or(err, t.prose(rest))
	}
	if t.lint == nil {
		return errors.New("do not write a script")
	}
	err = t.commands(rest)
	for _, line := range lines {
		err = cmp.Or(err, t.scriptLine(strings.TrimSpace(line)))
	}
	if err != nil {
		return err
	}
	if err := t.lint(code); err != nil {
		return fmt.Errorf("the script has mistakes: %w", err)
	}
	return nil
}

var (
	// harmless directives ask for no resource, or for what is the default.
	harmless    = text.Pattern(`^#(?:SBATCH +(?:(?:--job-name|--output|--error|-J|-o|-e)[= ][A-Za-z%][A-Za-z%._-]*|(?:--nodes|--ntasks|-N|-n)[= ]1)|PBS +(?:-N [A-Za-z_-]+|-j oe))\s*(#.*)?$`)
	shellSyntax = text.Pattern(`\d?>&\d|\d>|\$\d|\$\{\w+:-\d\}|\bexit \d`)
)

func (t *tracer) scriptLine(line string) (err error) {
	if m := harmless().FindStringSubmatch(line); m != nil {
		line = m[1]
	}
	if strings.HasPrefix(line, "#!") {
		return nil
	}
	if strings.HasPrefix(line, "#") {
		return t.prose(line)
	}
	// A program's own flags are for the linter to judge, but their amounts are figures.
	for _, sentence := range sentences(shellSyntax().ReplaceAllString(line, " ")) {
		err = cmp.Or(err, t.figures(sentence))
	}
	return err
}
