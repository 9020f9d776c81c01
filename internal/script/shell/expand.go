package shell

import (
	"cmp"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"jobcoach/internal/text"
)

// splitMark stands where an unquoted variable's blanks would split a word.
const splitMark = "\r"

var markBlanks = strings.NewReplacer(" ", splitMark, "\t", splitMark, "\n", splitMark)

// expansion collects the parts of one word.
type expansion struct {
	text   strings.Builder
	source text.Span
	given  bool
	quoted bool
	split  bool
	// open says that an unquoted part may stand for any number of words.
	open     bool
	variable string
	outside  bool
}

// value expands a word that is not split, such as the right side of an assignment.
func (w *walker) value(word *syntax.Word) Word {
	if word == nil {
		return Word{}
	}
	e := expansion{}
	w.parts(&e, word.Parts, false)
	return e.word(w.spanOf(word))
}

// hereDocument expands a body, in which quotes and stars mean nothing.
func (w *walker) hereDocument(body *syntax.Word) Word {
	if body == nil {
		return Word{}
	}
	e := expansion{}
	w.parts(&e, body.Parts, true)
	return e.word(w.spanOf(body))
}

// fields expands a command's word into its arguments.
func (w *walker) fields(word *syntax.Word) []Word {
	if isAllArguments(word) && w.arguments != nil {
		return w.arguments[1:]
	}
	if items, ok := w.arrayItems(word); ok {
		return items
	}
	e := expansion{split: true}
	w.parts(&e, word.Parts, false)
	whole := e.word(w.spanOf(word))
	if whole.Text == "" && e.quoted {
		return []Word{whole}
	}
	var fields []Word
	for field := range strings.SplitSeq(whole.Text, splitMark) {
		whole.Text = field
		if field != "" {
			fields = append(fields, whole)
		}
	}
	return fields
}

// onlyParameter returns the expansion that makes up a whole word, quoted or not, or nil.
func onlyParameter(word *syntax.Word) *syntax.ParamExp {
	parts := word.Parts
	if quoted, ok := parts[0].(*syntax.DblQuoted); ok && len(parts) == 1 {
		parts = quoted.Parts
	}
	if len(parts) != 1 {
		return nil
	}
	p, _ := parts[0].(*syntax.ParamExp)
	return p
}

func isAllArguments(word *syntax.Word) bool {
	p := onlyParameter(word)
	if p == nil || !isPlain(p) || p.Exp != nil {
		return false
	}
	return p.Param.Value == "@" || p.Param.Value == "*"
}

func (e *expansion) word(span text.Span) Word {
	word := Word{Text: e.text.String(), Span: span, Source: e.source, Given: e.given, Variable: e.variable, Outside: e.outside, Single: !e.open}
	if len(word.Text) > maxValueBytes {
		word.Text = Unknown
	}
	if word.Source.Line == 0 {
		word.Source = word.Span
	}
	return word
}

func (w *walker) parts(e *expansion, parts []syntax.WordPart, quoted bool) {
	defer func() {
		if e.text.Len() > maxValueBytes {
			w.reachLimit(valueLimit, maxValueBytes)
		}
	}()
	for _, part := range parts {
		w.steps++
		if e.text.Len() > maxValueBytes {
			w.substitutions(part)
			continue
		}
		switch p := part.(type) {
		case *syntax.Lit:
			value := p.Value
			if !quoted && e.text.Len() == 0 && (value == "~" || strings.HasPrefix(value, "~/")) {
				e.text.WriteString(w.vars.get("HOME").text)
				value = value[1:]
			}
			e.text.WriteString(w.markGlobs(literal(value, quoted, e.text.Len() == 0)))
		case *syntax.SglQuoted:
			e.quoted = true
			if p.Dollar && strings.Contains(p.Value, `\`) {
				e.text.WriteString(Unknown)
			} else {
				e.text.WriteString(p.Value)
			}
		case *syntax.DblQuoted:
			e.quoted = true
			w.parts(e, p.Parts, true)
		case *syntax.ParamExp:
			w.parameter(e, p, quoted)
		case *syntax.ArithmExp:
			first := len(w.trace.Calls)
			result := w.arithmetic(p.X)
			if w.isVaryingSum(p, first) {
				result.text = Varying
			} else if result.text == Unknown {
				result.text = w.fromIndex(p.X)
			}
			e.given = e.given || result.given
			e.text.WriteString(result.text)
		default:
			_, isFile := part.(*syntax.ProcSubst)
			e.open = e.open || !quoted && !isFile
			first := len(w.trace.Calls)
			w.substitutions(part)
			if isFile && w.isSymbolic() {
				e.text.WriteString("/dev/fd/63")
			} else {
				e.text.WriteString(w.outputOf(first))
			}
		}
	}
}

// literal removes backslashes, and marks what the shell would expand.
func literal(s string, quoted, first bool) string {
	if !strings.ContainsAny(s, `\*?{~[`) {
		return s
	}
	var b strings.Builder
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == '\\' && i+1 < len(s) && (!quoted || strings.IndexByte("$`\"\\", s[i+1]) >= 0):
			i++
			b.WriteByte(s[i])
		case quoted || s == "[" || s == "{}":
			b.WriteByte(c)
		case strings.IndexByte("*?{[", c) >= 0, c == '~' && i == 0 && first:
			b.WriteString(Unknown)
		default:
			b.WriteByte(c)
		}
	}
	return b.String()
}

func listsAll(index syntax.ArithmExpr) bool {
	word, ok := index.(*syntax.Word)
	return ok && (word.Lit() == "@" || word.Lit() == "*")
}

func isPlain(p *syntax.ParamExp) bool {
	isTransformed := p.Excl || p.Length || p.Slice != nil || p.Repl != nil
	return p.Param != nil && p.Index == nil && !isTransformed
}

// mayBeManyWords reports whether an expansion can give any number of arguments.
func (w *walker) mayBeManyWords(p *syntax.ParamExp, quoted bool) bool {
	if p.Param == nil || p.Param.Value == "@" {
		return true
	}
	if p.Index != nil {
		return listsAll(p.Index)
	}
	return !quoted && !w.loopVariables[p.Param.Value]
}

func (w *walker) parameter(e *expansion, p *syntax.ParamExp, quoted bool) {
	if w.mayBeManyWords(p, quoted) {
		e.open = true
	}
	if own := w.ownPath(p); own != "" {
		e.variable = cmp.Or(e.variable, p.Param.Value)
		e.text.WriteString(own)
		return
	}
	if n, isLength := w.lengthOf(p); isLength {
		e.text.WriteString(strconv.Itoa(n))
		return
	}
	if !isPlain(p) {
		w.notePick(p)
		w.substitutions(p)
		if p.Param != nil && strings.Contains(w.lookup(p.Param.Value).text, Varying) {
			e.text.WriteString(Varying)
		} else {
			e.text.WriteString(Unknown)
		}
		return
	}
	v := w.lookup(p.Param.Value)
	outside := w.noteRead(p)
	if e.text.Len() == 0 {
		e.variable = p.Param.Value
		e.outside = outside && p.Exp == nil && !w.sourced
	}
	if p.Exp != nil {
		v = w.withOperator(p, v)
	}
	e.given = e.given || v.given
	if v.source.Line > 0 {
		e.source = v.source
	}
	w.steps += len(v.text) / 16
	if w.steps > maxSteps {
		v.text = Unknown
	}
	if e.split && !quoted {
		v.text = w.markGlobsInValue(markBlanks.Replace(v.text))
	}
	e.text.WriteString(v.text)
}

// withOperator applies the operator of ${name:-default} and similar forms.
func (w *walker) withOperator(p *syntax.ParamExp, v variable) variable {
	firstRead := len(w.trace.Reads)
	operand := w.value(p.Exp.Word)
	for i := range w.trace.Reads[firstRead:] {
		w.trace.Reads[firstRead+i].Defaulted = true
	}
	switch p.Exp.Op {
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull:
		if v.text == "" || w.isNotInherited(p.Param.Value) {
			return variable{text: operand.Text, source: operand.Source, given: v.given || operand.Given}
		}
	case syntax.AssignUnset, syntax.AssignUnsetOrNull:
		if v.text == "" || w.isNotInherited(p.Param.Value) {
			w.assign(p.Param.Value, operand, false)
			return w.lookup(p.Param.Value)
		}
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
	default:
		return variable{text: w.vars.symbols.of(v.text + p.Exp.Op.String() + operand.Text), given: v.given}
	}
	return v
}

// isNotInherited reports whether a variable has no value from the submitter or from the script.
func (w *walker) isNotInherited(name string) bool {
	_, isSet := w.vars.current[name]
	mayBeSet := isSet || w.vars.assigned[name] || w.sourced || !syntax.ValidName(name)
	return !mayBeSet && w.isUnset != nil && w.isUnset(name)
}

func (w *walker) lookup(name string) variable {
	n, err := strconv.Atoi(name)
	switch {
	case err != nil:
		return w.vars.get(name)
	case w.arguments == nil || n == 0:
		return variable{text: w.vars.symbols.of(name + "+" + strconv.Itoa(w.shifts))}
	case n >= len(w.arguments):
		return variable{}
	}
	return variable{text: w.arguments[n].Text, source: w.arguments[n].Source, given: w.arguments[n].Given}
}

// substitutions follows the commands within a node whose value is not needed.
func (w *walker) substitutions(node syntax.Node) {
	syntax.Walk(node, func(n syntax.Node) bool {
		w.steps++
		switch x := n.(type) {
		case *syntax.CmdSubst:
			w.within(func(c *Context) { c.Captured, c.Pipeline = true, 0 }, func() { w.subshell(func() { w.stmts(x.Stmts) }) })
		case *syntax.ProcSubst:
			w.pipeline(func() { w.subshell(func() { w.stmts(x.Stmts) }) })
		case *syntax.ParamExp:
			w.noteRead(x)
			return true
		default:
			return true
		}
		return false
	})
}
