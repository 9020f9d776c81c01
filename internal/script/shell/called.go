package shell

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"jobcoach/internal/text"
)

// MaxCalledDepth bounds the scripts that call one another.
const MaxCalledDepth = 6

// Called is shell code that a command runs: another script, or the argument of bash -c.
type Called struct {
	// Code is the text. Its Span is where code that is no file stands in the calling script.
	Code Word
	// Written holds the lines that Code.Source covers, for code that is no file.
	Written []string
	// FirstLine numbers the first line of a file. It comes after those of the job's script.
	FirstLine int
	// Args start with the name that becomes $0.
	Args []Word
	// Sourced code runs in the calling shell.
	Sourced bool
	// Given are variables that a launcher sets for the new shell.
	Given map[string]string
}

// frame is the script that is being followed.
type frame struct {
	called *Called
	depth  int
	// context and callDepth are those of its top level, where an exit is sure to end it.
	context   Context
	callDepth int
	// line and column are how far the words of inline code have been found in Written.
	line, column int
}

// followCalled traces the code that the last call runs, if that can be read.
func (w *walker) followCalled() bool {
	index := len(w.trace.Calls) - 1
	if w.open == nil {
		return false
	}
	called, ok := w.open(w.trace.Calls[index], w.trace.Calls[:index])
	if !ok {
		return false
	}
	if w.frame.depth == MaxCalledDepth {
		w.reachLimit("scripts that call one another were followed only %d deep", MaxCalledDepth)
		return false
	}
	source, unknowns := withPlaceholders(called.Code.Text)
	w.steps += len(source) / 8
	input := &boundedReader{Reader: strings.NewReader(endComments(parsable(source))), small: len(source) < smallScript}
	file, err := syntax.NewParser().Parse(input, "")
	if w.steps > maxSteps {
		return false
	}
	if err != nil {
		w.noteSyntaxError(called)
		return false
	}
	if called.Sourced {
		w.calledCode(&called, file, unknowns)
	} else {
		w.subshell(func() {
			functions := maps.Clone(w.functions)
			w.startShell(called.Given)
			w.calledCode(&called, file, unknowns)
			w.functions = functions
		})
	}
	w.trace.Calls[index].FollowedUntil = len(w.trace.Calls)
	return true
}

// noteSyntaxError reads a file again by itself, which allows for all that the parser refuses and bash takes.
func (w *walker) noteSyntaxError(called Called) {
	const maxErrors = 3
	if called.FirstLine == 0 || len(w.trace.CalledErrors) == maxErrors || len(called.Code.Text) > 4*smallScript {
		return
	}
	w.steps += 4 * len(called.Code.Text)
	e := Follow(called.Code.Text, Options{}).Error
	if e == nil {
		return
	}
	e.Span.Line += called.FirstLine - 1
	if !slices.Contains(w.trace.CalledErrors, *e) {
		w.trace.CalledErrors = append(w.trace.CalledErrors, *e)
	}
}

// startShell hides the variables that a new shell does not inherit.
func (w *walker) startShell(given map[string]string) {
	w.steps += len(w.vars.current)
	for name, v := range w.vars.current {
		if !v.exported && v.source.Line > 0 {
			w.vars.set(name, variable{text: Unknown, leftBehind: v.source})
		}
	}
	for name, value := range given {
		w.vars.set(name, variable{text: value, given: true, exported: true})
	}
}

func (w *walker) calledCode(called *Called, file *syntax.File, unknowns []string) {
	outer, arguments, exportAll := w.frame, w.arguments, w.exportAll
	w.frame = frame{called: called, depth: outer.depth + 1, context: w.context, callDepth: w.callDepth}
	if !called.Sourced || len(called.Args) > 1 {
		w.arguments = called.Args
	}
	for i, unknown := range unknowns {
		w.vars.set(placeholder+strconv.Itoa(i), variable{text: unknown, given: unknown != Unknown})
	}
	for _, stmt := range file.Stmts {
		w.scan(stmt)
		if w.tooDeep {
			w.trace.Complete = false
			break
		}
		w.stmt(stmt)
	}
	w.frame, w.arguments = outer, arguments
	w.returned = false
	w.exited = w.exited && called.Sourced && w.isAtTopLevel()
	if !called.Sourced {
		w.exportAll = exportAll
	}
}

func (w *walker) isAtTopLevel() bool {
	return w.context == w.frame.context && w.callDepth == w.frame.callDepth
}

// placeholder starts the variables that stand for what the calling shell has put into inline code.
const placeholder = "_jobcoach_"

var unknownPart = text.Pattern("\x00[\x01-\x08]\x00|\x00")

// withPlaceholders makes code parsable that holds unknown values, and returns those.
func withPlaceholders(code string) (source string, unknowns []string) {
	if !strings.Contains(code, Unknown) {
		return code, nil
	}
	source = unknownPart().ReplaceAllStringFunc(code, func(unknown string) string {
		unknowns = append(unknowns, unknown)
		return "${" + placeholder + strconv.Itoa(len(unknowns)-1) + "}"
	})
	return source, unknowns
}

// spanOf returns where a node stands, in the numbering of the whole trace.
func (w *walker) spanOf(n syntax.Node) text.Span {
	span := spanOf(n)
	switch called := w.frame.called; {
	case called == nil:
	case called.FirstLine > 0:
		span.Line += called.FirstLine - 1
	default:
		return w.frame.locate(n)
	}
	return span
}

// locate looks for a node of inline code in the lines that spell it. Quoting and expansion
// have moved it, so its own position is of no use.
func (f *frame) locate(n syntax.Node) text.Span {
	const maxLinesAhead = 50
	code := f.called.Code
	var start string
	if word, isWord := n.(*syntax.Word); isWord && len(word.Parts) > 0 {
		n = word.Parts[0]
	}
	switch part := n.(type) {
	case *syntax.Lit:
		start = part.Value
	case *syntax.ParamExp:
		if part.Param != nil {
			start = part.Param.Value
		}
	}
	lines := f.called.Written
	for line, column := f.line, f.column; start != "" && line < min(len(lines), f.line+maxLinesAhead); line, column = line+1, 0 {
		if line == 0 {
			column = max(column, min(code.Source.Start, len(lines[0])))
		}
		if at := strings.Index(lines[line][column:], start); at >= 0 {
			f.line, f.column = line, column+at
			return text.Span{Line: code.Source.Line + line, Start: f.column, End: f.column + len(start)}
		}
	}
	return code.Span
}
