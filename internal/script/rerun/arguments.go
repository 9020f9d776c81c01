package rerun

import (
	"slices"
	"strings"

	"jobcoach/internal/script/shell"
)

// arguments are a command's words, sorted by what they are to it.
type arguments struct {
	// options are without their values, and a cluster such as -rf is taken apart.
	options []string
	// inputs, outputs and code are the values of options.
	inputs, outputs, code []shell.Word
	operands              []shell.Word
}

// has reports whether one of the options was given.
func (a arguments) has(options string) bool {
	return slices.ContainsFunc(a.options, func(given string) bool { return isOneOf(given, options) })
}

// parse treats the value of an unknown option as an operand. That errs on the
// safe side, since an operand is an input, which nothing may overwrite.
func (p *program) parse(args []shell.Word) (a arguments) {
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		if arg.Text == "--" {
			a.operands = append(a.operands, args...)
			break
		}
		if !strings.HasPrefix(arg.Text, "-") || arg.Text == "-" {
			a.operands = append(a.operands, arg)
			continue
		}
		options, valueAt := p.splitOption(arg.Text)
		a.options = append(a.options, options...)
		option := options[len(options)-1]
		switch {
		case valueAt > 0:
			a.addValue(p, option, arg.From(valueAt))
		case p.takesValue(option) && len(args) > 0:
			a.addValue(p, option, args[0])
			args = args[1:]
		}
	}
	return a
}

// splitOption returns the options in a word, and where the last one's value starts, or 0.
func (p *program) splitOption(word string) (options []string, valueAt int) {
	if strings.HasPrefix(word, "--") || p.longOptions {
		name, _, hasValue := strings.Cut(word, "=")
		if hasValue {
			valueAt = len(name) + 1
		}
		return []string{p.inFull(name)}, valueAt
	}
	for i := 1; i < len(word); i++ {
		option := "-" + word[i:i+1]
		options = append(options, option)
		if i+1 < len(word) && (p.takesValue(option) || isOneOf(option, p.inPlace)) {
			return options, i + 1
		}
	}
	return options, 0
}

// inFull spells out a long option that was cut short, as the system's tools allow.
func (p *program) inFull(name string) string {
	if p.installed {
		return name
	}
	for option := range strings.FieldsSeq(p.appends + " " + p.inPlace + " " + p.outputs + " " + p.unfollowed) {
		if strings.HasPrefix(option, name) {
			return option
		}
	}
	return name
}

func (p *program) takesValue(option string) bool {
	return isOneOf(option, p.outputs) || isOneOf(option, p.inputs) || isOneOf(option, p.values) || isOneOf(option, p.code)
}

func (a *arguments) addValue(p *program, option string, value shell.Word) {
	switch {
	case isOneOf(option, p.outputs):
		a.outputs = append(a.outputs, value)
	case isOneOf(option, p.code):
		a.code = append(a.code, value)
	case !isOneOf(option, p.values) && !isOneOf(option, p.inPlace):
		a.inputs = append(a.inputs, value)
	}
}
