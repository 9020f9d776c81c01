package code

import (
	"maps"
	"slices"
	"strings"

	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
)

// Refusal is an argument at which argparse or Hydra stops the code. The zero value is none.
type Refusal struct {
	// Option is the one at fault. Word is where it or its value stands, and is empty for one that is missing.
	Option string
	Word   shell.Word
	// Meant is a known option with nearly that name. Choices are set where the value is refused.
	Meant   string
	Choices []string
	// Needed counts the arguments of code that reads past the last of sys.argv, and At is where it does.
	Needed int
	At     text.Span
}

// noteLostParser takes a call that is not followed. One that gets a parser, or adds an option to
// something unknown, leaves us without the whole list of options.
func (e *evaluator) noteLostParser(c *call) {
	isParser := func(v value) bool { return v.kind == objectValue && v.object.parser != nil }
	if c.name == "ArgumentParser" {
		return
	}
	getsParser := slices.ContainsFunc(c.positional, isParser) || slices.ContainsFunc(slices.Collect(maps.Values(c.keywords)), isParser)
	if getsParser || strings.HasPrefix(c.name, "add_arg") {
		e.facts.hasLostOptions = true
	}
}

// checkPosition is for an item of sys.argv. Code that counts or changes its arguments may do without some.
func (e *evaluator) checkPosition(position int, n *node) {
	of := n.kids[0]
	isArgv := of.kind == attributeNode && of.text == "argv" && of.kids[0].text == "sys"
	isSure := e.doubts == 0 && len(e.facts.loopNames) == 0 && e.model.Refusal.Option == ""
	if !isArgv || !isSure || position <= len(e.Args) {
		return
	}
	maySplit := slices.ContainsFunc(e.Args, func(arg shell.Word) bool { return !arg.Known() && !arg.Single })
	mayAdapt := slices.ContainsFunc(e.model.Files, func(file File) bool {
		return strings.Count(file.Text, "argv") != strings.Count(file.Text, "argv[")
	})
	if !maySplit && !mayAdapt {
		e.model.Refusal = Refusal{Option: "sys.argv", Needed: position, At: n.kids[1].at}
	}
}

// checkArguments is for a call of parse_args, which refuses what it does not know.
func (e *evaluator) checkArguments(p *optionParser, c *call) {
	takesOthers := len(c.positional)+len(c.keywords) > 0 || c.hasRest || e.facts.readsArgv || e.stored["argv"]
	isWhole := p.isPlain && !e.facts.hasLostOptions && e.model.Complete
	if takesOthers || !isWhole || e.doubts > 0 || e.model.Refusal.Option != "" {
		return
	}
	e.model.Refusal = p.refusal(e.Args)
}

func (p *optionParser) refusal(args []shell.Word) Refusal {
	given := map[string]bool{}
	isAllSeen := !p.hasCommands
	for i, arg := range args {
		flag, _, hasValue := strings.Cut(arg.Text, "=")
		isAllSeen = isAllSeen && (arg.Known() || arg.Single && !strings.HasPrefix(arg.Text, shell.Unknown+"-"))
		if flag == "--" {
			return Refusal{}
		}
		// A word without a place is a launcher's.
		isFlag := strings.HasPrefix(flag, "-") && arg.Span.Line > 0
		if !isFlag || strings.Contains(flag, shell.Unknown) {
			continue
		}
		o := p.find(flag)
		if o == nil {
			// argparse takes any other word with a blank for a value.
			if strings.HasPrefix(flag, "--") && !p.hasFlagStarting(flag) && !strings.Contains(arg.Text, " ") {
				meant, _ := text.Nearest(flag, p.flags())
				return Refusal{Option: flag, Word: arg, Meant: meant}
			}
			isAllSeen = false
			continue
		}
		given[o.name] = true
		var choice shell.Word
		if hasValue {
			choice = arg.From(len(flag) + 1)
		} else if i+1 < len(args) {
			choice = args[i+1]
		}
		if !p.hasCommands && o.refuses(choice) {
			return Refusal{Option: flag, Word: choice, Choices: o.choices}
		}
	}
	for _, o := range p.options {
		if o.isRequired && isAllSeen && !given[o.name] {
			return Refusal{Option: o.flags[len(o.flags)-1]}
		}
	}
	return Refusal{}
}

func (o *option) refuses(choice shell.Word) bool {
	isPlainWord := choice.Known() && choice.Text != "" && !strings.HasPrefix(choice.Text, "-")
	return o.convert == "text" && len(o.choices) > 0 && isPlainWord && !slices.Contains(o.choices, choice.Text)
}

func (p *optionParser) flags() []string {
	flags := []string{"--help"}
	for _, o := range p.options {
		flags = append(flags, o.flags...)
	}
	return flags
}

func (p *optionParser) hasFlagStarting(start string) bool {
	return slices.ContainsFunc(p.flags(), func(flag string) bool { return strings.HasPrefix(flag, start) })
}

// choicesOf returns nil unless all are known. A list in a variable may grow before the arguments are parsed.
func choicesOf(c *call) (choices []string) {
	isWrittenOut := slices.ContainsFunc(c.node.kids, func(n *node) bool {
		return n.kind == keywordNode && n.text == "choices" && n.kids[0].kind == listNode
	})
	all := c.keywords["choices"]
	if !isWrittenOut || all.kind != listValue || all.object.isOpen {
		return nil
	}
	for _, item := range all.object.items {
		if !item.isKnownText() {
			return nil
		}
		choices = append(choices, item.text)
	}
	return choices
}

// checkOverrides finds a misspelt key, which Hydra refuses. Any other key may be one of a file that was not read.
func (e *evaluator) checkOverrides(settings *object) {
	keys := slices.Sorted(maps.Keys(settings.fields))
	for _, arg := range e.Args {
		key, _, isOverride := strings.Cut(arg.Text, "=")
		top, _, isNested := strings.Cut(key, ".")
		if !isOverride || !isNested || strings.IndexAny(top, "+~-") == 0 || settings.fields[top] != nil {
			continue
		}
		meant, isNear := text.Nearest(top, keys)
		isOtherWord := strings.HasPrefix(meant, top) || strings.HasPrefix(top, meant) || len(top) < len("dataset")
		if isNear && !isOtherWord && e.doubts == 0 {
			e.model.Refusal = Refusal{Option: top, Word: arg, Meant: meant}
			return
		}
	}
}
