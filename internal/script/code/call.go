package code

import (
	"strings"

	"jobcoach/internal/text"
)

// call is a call with its arguments evaluated.
type call struct {
	// path is that of a library's function, library its first part and name its last. The first is ""
	// for the language's own functions and for R's, and "?" for a method of something unknown.
	path, library, name string
	receiver            value
	positional          []value
	keywords            map[string]value
	// hasRest says that there may be more arguments.
	hasRest bool
	at      text.Span
	node    *node
}

// argument returns the first of the named arguments, or else the one at a position, which may be -1.
func (c *call) argument(position int, names ...string) (v value, name string, isGiven bool) {
	for _, name := range names {
		if v, ok := c.keywords[name]; ok {
			return v, name, true
		}
	}
	if position >= 0 && position < len(c.positional) {
		return c.positional[position], "", true
	}
	return value{}, "", c.hasRest
}

func (c *call) first() value {
	v, _, _ := c.argument(0)
	return v
}

func (c *call) evidence() Evidence { return Evidence{What: c.name, At: c.at} }

// isOneOf takes names with blanks between.
func isOneOf(name, names string) bool {
	for start := 0; name != ""; {
		at := strings.Index(names[start:], name)
		if at < 0 {
			return false
		}
		at += start
		start = at + len(name)
		if (at == 0 || names[at-1] <= ' ') && (start == len(names) || names[start] <= ' ') {
			return true
		}
	}
	return false
}

func (e *evaluator) call(n *node) value {
	c := &call{at: n.kids[0].at, node: n}
	callee := e.callee(n.kids[0], c)
	if e.Language == R && callee.kind == libraryValue && e.specialFormOfR(callee.text, n) {
		return value{}
	}
	e.addArguments(c, n.kids[1:])
	switch callee.kind {
	case functionValue:
		return e.invoke(callee.object, c)
	case classValue:
		return e.instantiate(callee.object, c)
	case libraryValue:
		c.setPath(callee.text, e.Language)
	default:
		c.setPath("?."+n.kids[0].text, e.Language)
	}
	if result, ok := e.method(c); ok {
		return result
	}
	if e.Language == R {
		return e.callOfR(c)
	}
	return e.callOfPython(c)
}

func (c *call) setPath(path string, language Language) {
	c.path = path
	c.library, c.name, _ = strings.Cut(path, ".")
	if language == Python {
		c.name = path[strings.LastIndexByte(path, '.')+1:]
	}
}

func (e *evaluator) callee(n *node, c *call) value {
	if n.kind == nameNode && e.Language == R {
		// R looks past a variable that has a function's name.
		if v := e.eval(n); v.kind == functionValue || v.kind == libraryValue && v.text[0] == '.' {
			return v
		}
		return library("." + n.text)
	}
	if n.kind != attributeNode {
		return e.eval(n)
	}
	if of := n.kids[0]; of.kind == callNode && of.kids[0].text == "super" {
		return e.super(n.text)
	}
	c.receiver = e.eval(n.kids[0])
	return e.mention(e.attribute(c.receiver, n.text))
}

func (e *evaluator) addArguments(c *call, arguments []*node) {
	keyword := func(name string, v value) {
		if c.keywords == nil {
			c.keywords = map[string]value{}
		}
		c.keywords[name] = v
	}
	hasUnknownPlaces := false
	for _, argument := range arguments {
		switch {
		case argument.kind == keywordNode:
			keyword(argument.text, e.handedOver(e.eval(argument.kids[0])))
		case argument.kind == starNode:
			rest := e.eval(argument.kids[0])
			isKnown := argument.text == "**" && rest.kind == objectValue
			c.hasRest = c.hasRest || !isKnown || rest.object.isOpen
			hasUnknownPlaces = hasUnknownPlaces || argument.text == "*"
			if isKnown {
				for name, v := range valuesOf(rest.object) {
					keyword(name, v)
				}
			}
		case argument.text == "..." && argument.kind == nameNode:
			c.hasRest = true
		case hasUnknownPlaces:
			e.eval(argument)
		default:
			c.positional = append(c.positional, e.handedOver(e.eval(argument)))
		}
	}
}

// handedOver marks a function of R's that is written in the place of an argument.
func (e *evaluator) handedOver(v value) value {
	if v.kind == functionValue {
		e.mention(v)
	}
	return v
}

func valuesOf(o *object) map[string]value {
	values := make(map[string]value, len(o.fields))
	for name, b := range o.fields {
		values[name] = b.value
	}
	return values
}

// method handles a call on a value that we model: a parser of options, a dict, a list, a text or a file.
func (e *evaluator) method(c *call) (value, bool) {
	switch of := c.receiver; {
	case of.kind == objectValue && of.object.parser != nil:
		return e.parserMethod(of, c), true
	case of.kind == objectValue && c.name == "get" && c.first().isKnownText():
		if b := of.object.fields[c.first().text]; b != nil {
			return b.value, true
		}
		return library("?." + c.first().text), true
	case of.kind == listValue && !isOneOf(c.name, "index count copy"), of.kind == objectValue && changesFields(of.object, c.name):
		of.object.forget()
		return value{}, true
	case of.kind == fileValue && isOneOf(c.name, "read read_text"):
		return of, true
	case of.kind == textValue:
		return e.textMethod(c)
	}
	return value{}, false
}

// changesFields is true of any method of settings that is not known to only read them.
func changesFields(o *object, method string) bool {
	if o.isSettings {
		return !isOneOf(method, "items keys values copy dump to_dict freeze defrost")
	}
	return isOneOf(method, "update pop clear setdefault __dict__")
}

func (e *evaluator) textMethod(c *call) (value, bool) {
	s := c.receiver
	switch c.name {
	case "strip", "resolve", "absolute", "expanduser":
		return s, true
	case "lower":
		s.text = strings.ToLower(s.text)
		return s, true
	case "open", "read_text":
		return value{kind: fileValue, text: s.text}, true
	case "format":
		result := joinedText("%", textOf(strings.Replace(s.text, "{", "%", 1)), c.first()).derived(c.first(), s)
		e.noteDevice(result)
		return result, true
	}
	return value{}, false
}
