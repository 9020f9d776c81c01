package code

import (
	"slices"
	"strings"

	"jobcoach/internal/script/shell"
)

// optionParser is a parser of argparse, optparse or click, in Python or R.
type optionParser struct {
	options []option
	// hasOtherDefaults says that they were replaced with values that we do not know.
	hasOtherDefaults bool
	// isOptparse returns the options and the other arguments as a pair.
	isOptparse bool
	// isPlain says that it is Python's argparse, and takes only the options listed. With hasCommands those are of several parsers.
	isPlain, hasCommands bool
}

type option struct {
	// flags is empty for an argument that goes by its position.
	flags []string
	name  string
	// constant is what a switch stores, and is unknown for an option that takes a value.
	defaultValue, constant value
	isSwitch               bool
	// convert is "number", "text", or "" where the value given stays unknown.
	convert    string
	isRequired bool
	choices    []string
}

func (e *evaluator) newParser(c *call) value {
	p := &optionParser{isOptparse: c.name == "OptionParser"}
	_, _, readsOtherwise := c.argument(-1, "parents", "prefix_chars", "fromfile_prefix_chars", "conflict_handler")
	p.isPlain = c.library == "argparse" && !readsOtherwise
	others, _, _ := c.argument(-1, "parents", "option_list")
	if e.Language == R && others.kind != listValue {
		others = c.first()
	}
	if others.kind == listValue {
		p.hasOtherDefaults = others.object.isOpen
		for _, other := range others.object.items {
			if other.kind == objectValue && other.object.parser != nil {
				p.options = append(p.options, other.object.parser.options...)
			}
		}
	}
	return parserValue(p)
}

func parserValue(p *optionParser) value {
	o := newObject(nil)
	o.parser = p
	return o.asValue()
}

func (e *evaluator) parserMethod(parser value, c *call) value {
	p := parser.object.parser
	switch {
	case isOneOf(c.name, "add_argument add_option add"):
		e.addOption(p, c)
	case c.name == "add_subparsers":
		p.hasCommands = true
	case c.name == "add_parser":
		_, _, hasParents := c.argument(-1, "parents")
		p.isPlain = p.isPlain && !hasParents
	case c.name == "set_defaults":
		p.hasOtherDefaults = p.hasOtherDefaults || c.hasRest
		for name, v := range c.keywords {
			p.setDefault(name, v)
		}
	case strings.HasPrefix(c.name, "parse_"):
		own, _, _ := c.argument(0, "args")
		_, _, fillsAnother := c.argument(1, "namespace")
		if c.name == "parse_args" {
			e.checkArguments(p, c)
		}
		options := e.parseOptions(p)
		if own.kind == listValue || fillsAnother {
			options.object.forget()
		}
		if e.Language == Python && (p.isOptparse || c.name == "parse_known_args") {
			return list([]value{options, {}})
		}
		return options
	}
	return parser // A group or a subcommand adds to the same options.
}

func (p *optionParser) setDefault(name string, v value) {
	for i := range p.options {
		if p.options[i].name == name {
			p.options[i].defaultValue = v
		}
	}
}

func (e *evaluator) addOption(p *optionParser, c *call) {
	const maxOptions = 1000
	o := option{defaultValue: value{kind: noneValue}}
	names := c.positional
	if c.first().kind == listValue {
		names = c.first().object.items
	}
	for _, name := range names {
		switch isLong := strings.HasPrefix(name.text, "--"); {
		case !name.isKnownText():
			p.isPlain = false
		case strings.HasPrefix(name.text, "-"):
			if len(o.flags) == 0 || isLong && !strings.HasPrefix(o.flags[len(o.flags)-1], "--") {
				o.name = strings.ReplaceAll(strings.TrimLeft(name.text, "-"), "-", "_")
			}
			o.flags = append(o.flags, name.text)
		default:
			o.name = name.text
		}
	}
	if dest := c.keywords["dest"]; dest.isKnownText() {
		o.name = dest.text
	}
	o.readKind(c, e.Language)
	o.isRequired = c.keywords["required"].number == 1 && len(o.flags) > 0 && e.doubts == 0
	o.choices = choicesOf(c)
	count := c.keywords["nargs"]
	takesRest := count.kind == libraryValue || count.text == "..."
	if takesRest || len(names) == 0 || len(p.options) == maxOptions {
		p.isPlain = false
	}
	if v, _, isGiven := c.argument(-1, "default"); isGiven {
		o.defaultValue = v
	}
	if o.convert == "number" && o.defaultValue.kind == textValue {
		o.defaultValue = o.defaultValue.asNumber()
	}
	if len(p.options) < maxOptions {
		p.options = append(p.options, o)
	}
}

func (o *option) readKind(c *call, language Language) {
	kind, _, hasType := c.argument(-1, "type")
	action, _, hasAction := c.argument(-1, "action")
	_, _, takesMany := c.argument(-1, "nargs", "multiple", "callback")
	_, _, isFlag := c.argument(-1, "is_flag")
	switch {
	case action.text == "store_true" || isFlag:
		o.isSwitch, o.constant, o.defaultValue = true, truthOf(true), truthOf(false)
	case action.text == "store_false":
		o.isSwitch, o.constant, o.defaultValue = true, truthOf(false), truthOf(true)
	case hasAction && action.text != "store":
		// Such an action may add flags of its own, as --no-cuda for --cuda.
		o.flags, o.isSwitch = append(o.flags, "--no-"+strings.ReplaceAll(o.name, "_", "-"), "--no-"+o.name), true
	case takesMany:
	case isOneOf(strings.TrimPrefix(kind.text, "."), "int float integer numeric double"):
		o.convert = "number"
	case !hasType && (language == R || c.library == "click") && c.keywords["default"].kind == numberValue:
		o.convert = "number"
	case !hasType || isOneOf(strings.TrimPrefix(kind.text, "."), "str string character pathlib.Path"):
		o.convert = "text"
	}
}

func (o *option) valueOf(w shell.Word) value {
	switch o.convert {
	case "number":
		return valueOfWord(w).asNumber()
	case "text":
		return valueOfWord(w)
	}
	return value{}
}

// find returns the option that a flag names, in full or as the only one that starts so.
func (p *optionParser) find(flag string) *option {
	var byPrefix []*option
	for i := range p.options {
		o := &p.options[i]
		if slices.Contains(o.flags, flag) {
			return o
		}
		if len(flag) > 2 && slices.ContainsFunc(o.flags, func(own string) bool { return strings.HasPrefix(own, flag) }) {
			byPrefix = append(byPrefix, o)
		}
	}
	if len(byPrefix) != 1 {
		return nil
	}
	return byPrefix[0]
}

// parseOptions returns the options with their defaults, and with the job's arguments over those.
func (e *evaluator) parseOptions(p *optionParser) value {
	options := newObject(nil)
	options.isSettings = true
	e.settings = append(e.settings, options)
	e.Budget.steps += len(p.options) * (1 + len(e.Args)/8)
	hasDefaults := !p.hasOtherDefaults && !mayHideFlags(e.Args)
	for _, o := range p.options {
		v := o.defaultValue
		v.isChosen, v.mayChange = true, false
		if earlier := options.fields[o.name]; earlier != nil {
			v = either(earlier.value, v)
		}
		if !hasDefaults || len(o.flags) == 0 {
			v = value{}
		}
		options.fields[o.name] = &binding{v, e.branch}
	}
	p.apply(e.Args, func(o *option, v value) {
		v.isChosen = true
		options.fields[o.name].value = v
	})
	return options.asValue()
}

func (p *optionParser) apply(args []shell.Word, set func(*option, value)) {
	var others []shell.Word
	arePlacesSure := !mayHideFlags(args)
	for i := 0; i < len(args); i++ {
		flag, _, hasValue := strings.Cut(args[i].Text, "=")
		if !strings.HasPrefix(flag, "-") {
			others = append(others, args[i])
			continue
		}
		valueAt := len(flag) + 1
		o := p.find(flag)
		if o == nil && len(flag) > 2 {
			o, hasValue, valueAt = p.find(flag[:2]), true, 2 // as in -j8
		}
		arePlacesSure = arePlacesSure && o != nil && (o.isSwitch || o.convert != "")
		switch {
		case o == nil:
		case o.isSwitch:
			set(o, o.constant)
		case hasValue:
			set(o, o.valueOf(args[i].From(valueAt)))
		case i+1 < len(args) && !strings.HasPrefix(args[i+1].Text, "--"):
			i++
			set(o, o.valueOf(args[i]))
		default:
			set(o, value{})
		}
	}
	if arePlacesSure {
		p.applyByPosition(others, set)
	}
}

func (p *optionParser) applyByPosition(args []shell.Word, set func(*option, value)) {
	var places []*option
	for i := range p.options {
		if len(p.options[i].flags) == 0 {
			places = append(places, &p.options[i])
		}
	}
	if len(places) != len(args) {
		return
	}
	for i, o := range places {
		set(o, o.valueOf(args[i]))
	}
}

// mayHideFlags reports whether an unknown argument may hold options. One that follows a flag is its value.
func mayHideFlags(args []shell.Word) bool {
	for i, arg := range args {
		followsFlag := i > 0 && strings.HasPrefix(args[i-1].Text, "-") && !strings.Contains(args[i-1].Text, "=")
		isList := arg.Variable == "@" || arg.Variable == ""
		if arg.Text == shell.Unknown && !arg.Single && (!followsFlag || isList) {
			return true
		}
		if strings.HasPrefix(arg.Text, "--"+shell.Unknown) || strings.HasPrefix(arg.Text, "@") {
			return true
		}
	}
	return false
}

// arguments returns the job's arguments as a list, after some unknown items.
func (e *evaluator) arguments(skipped int) value {
	all := list(make([]value, skipped, skipped+len(e.Args)))
	for _, arg := range e.Args {
		if arg.Text == shell.Unknown && !arg.Single && (arg.Variable == "@" || arg.Variable == "") {
			break // It moves those after it.
		}
		all.object.items = append(all.object.items, valueOfWord(arg))
	}
	e.Budget.steps += len(e.Args)
	return all
}
