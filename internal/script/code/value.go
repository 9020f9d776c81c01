package code

import (
	"math"
	"strconv"
	"strings"

	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
)

type valueKind uint8

const (
	unknownValue valueKind = iota
	noneValue
	boolValue
	numberValue
	// textValue may hold shell.Unknown.
	textValue
	listValue
	// objectValue is a dict, an instance, a module or the parsed options.
	objectValue
	functionValue
	classValue
	// libraryValue is a library's, and text its path, as in "torch.nn.Linear().to".
	libraryValue
	// fileValue is an open file, or its content, and text its path.
	fileValue
)

// value is what is known of a value of the code's.
type value struct {
	kind valueKind
	// fromJob says that it derives from the scheduler's variables or from the job's GPUs.
	fromJob bool
	// isChosen says that it derives from the job's arguments, settings or environment.
	isChosen bool
	// mayChange marks a literal that an object holds. Code that we follow out of order may replace it.
	mayChange bool
	number    float64
	text      string
	// wholeNode names the call by which an unknown number counts the node's cores.
	wholeNode string
	object    *object
	// at is where a number or a text was spelled out.
	at text.Span
}

// object holds named values, as a scope does too, or the items of a list.
type object struct {
	fields map[string]*binding
	items  []value
	// outer is the scope around a scope or a definition, or an instance's class.
	outer *object
	// isOpen says that unknown code may have set any field.
	isOpen bool
	// isSettings marks what was read from YAML or JSON, or from the options.
	isSettings bool

	module     *module
	definition *definition
	parser     *optionParser
	// self is what a method is bound to, or what the scope of a method belongs to.
	self *object
	// globals lists the names that a scope takes from its module.
	globals []string
}

type binding struct {
	value
	// branch is the one in which it was set.
	branch int
}

func newObject(outer *object) *object { return &object{fields: map[string]*binding{}, outer: outer} }

func (o *object) asValue() value { return value{kind: objectValue, object: o} }

func (o *object) hasItem(position int) bool {
	return position >= 0 && position < len(o.items) && !o.isOpen
}

// forget is for an object that unknown code changes.
func (o *object) forget() {
	o.isOpen = true
	o.items = nil
	for _, b := range o.fields {
		if b.kind != functionValue && b.kind != classValue {
			b.value = value{}
		}
	}
}

func number(n float64, at text.Span) value { return value{kind: numberValue, number: n, at: at} }

func truthOf(b bool) value {
	if b {
		return value{kind: boolValue, number: 1}
	}
	return value{kind: boolValue}
}

func library(path string) value { return value{kind: libraryValue, text: path} }

func list(items []value) value { return value{kind: listValue, object: &object{items: items}} }

// valueOfWord takes one of the job's arguments.
func valueOfWord(w shell.Word) value {
	v := value{kind: textValue, text: w.Text, at: w.Source, fromJob: w.Given, isChosen: true}
	if w.Given {
		v.at = w.Span
	}
	return v
}

func (v value) isKnownText() bool {
	return v.kind == textValue && !strings.Contains(v.text, shell.Unknown)
}

func (v value) isScalar() bool {
	return v.kind == noneValue || v.kind == boolValue || v.kind == numberValue || v.isKnownText()
}

// truth is not known for a value that may be either.
func (v value) truth() (holds, known bool) {
	if v.mayChange || !v.isScalar() {
		return false, false
	}
	return v.number != 0 || v.text != "", true
}

func (v value) equals(other value) bool {
	isSameScalar := v.number == other.number && v.text == other.text
	return v.kind == other.kind && isSameScalar && v.object == other.object && v.wholeNode == other.wholeNode
}

// asNumber reads a text too, as int() does.
func (v value) asNumber() value {
	switch v.kind {
	case numberValue, boolValue:
		v.kind = numberValue
		return v
	case textValue:
		n, err := strconv.ParseFloat(strings.ReplaceAll(strings.TrimSpace(v.text), "_", ""), 64)
		if err == nil {
			v.kind, v.number, v.text = numberValue, n, ""
			return v
		}
	default:
	}
	return value{wholeNode: v.wholeNode, fromJob: v.fromJob}
}

func (v value) asInt() (int, bool) {
	const largest = 1 << 30
	return int(v.number), v.kind == numberValue && math.Abs(v.number) < largest
}

// asText has shell.Unknown for a value that is not known.
func (v value) asText() string {
	if n, ok := v.asInt(); ok && float64(n) == v.number {
		return strconv.Itoa(n)
	}
	if v.kind == textValue {
		return v.text
	}
	return shell.Unknown
}

// either returns what holds of a value that is one of two.
func either(a, b value) value {
	switch {
	case a.equals(b):
		return a
	case a.kind == libraryValue && b.kind == noneValue:
		return a // as after an import that may fail
	case isGPU(a) || isGPU(b):
		return value{kind: textValue, text: shell.Unknown + "cuda"}
	}
	return value{}
}

// derived gives a result the origins of its operands.
func (v value) derived(from ...value) value {
	for _, operand := range from {
		v.fromJob = v.fromJob || operand.fromJob
		v.isChosen = v.isChosen || operand.isChosen
		v.mayChange = v.mayChange || operand.mayChange
		if v.at.Line == 0 {
			v.at = operand.at
		}
	}
	return v
}
