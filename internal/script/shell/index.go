package shell

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"jobcoach/internal/text"
)

// Index stands in a word for an array task's index. A number that is computed from it stands as
// Index, a private-use rune that says which of Trace.Sequences it is, and Unknown.
const Index = Unknown + "\x01" + Unknown

const (
	firstSequence = 0xE000
	maxSequences  = 100
	maxPicks      = 100
	// maxOperand keeps products far from overflow.
	maxOperand = 1 << 30
)

// Pick is a use of a bash array at a place that follows from the task's index.
type Pick struct {
	Span text.Span
	Name string
	List
	// Places has the subscript in each task.
	Places []int
	Context
}

// List is how a bash array was filled.
type List struct {
	Items []Word
	// Lines is set in their place where mapfile read the array. It is a file, or a process substitution.
	Lines Word
	// Call is the index of the first call after that, and Dir the working directory.
	Call int
	Dir  string
}

// CutIndex splits a text around its one number that follows from the index, and returns that number in each task.
func (t *Trace) CutIndex(s string) (before string, values []int, after string) {
	before, after, found := strings.Cut(s, Index)
	if !found || len(t.Sequences) == 0 {
		return s, nil, ""
	}
	values = t.Sequences[0]
	mark, size := utf8.DecodeRuneInString(after)
	if n := int(mark) - firstSequence; n > 0 && n < len(t.Sequences) {
		values, after = t.Sequences[n], strings.TrimPrefix(after[size:], Unknown)
	}
	return before, values, after
}

// fromIndex returns the text that stands for a sum on the index, or Unknown for any other.
func (w *walker) fromIndex(expr syntax.ArithmExpr) string {
	values := w.inEachTask(expr)
	if len(values) < 2 || len(w.trace.Sequences) == maxSequences {
		return Unknown
	}
	w.trace.Sequences = append(w.trace.Sequences, values)
	return Index + string(rune(firstSequence+len(w.trace.Sequences)-1)) + Unknown
}

// inEachTask evaluates plain arithmetic for each task, without side effects. A constant has one value, and the unknown none.
func (w *walker) inEachTask(node syntax.Node) []int {
	if len(w.trace.Sequences) == 0 || w.steps > maxSteps {
		return nil
	}
	switch x := node.(type) {
	case *syntax.Word:
		return w.onlyPartInEachTask(x.Parts)
	case *syntax.DblQuoted:
		return w.onlyPartInEachTask(x.Parts)
	case *syntax.ArithmExp:
		return w.inEachTask(x.X)
	case *syntax.ParenArithm:
		return w.inEachTask(x.X)
	case *syntax.Lit:
		if syntax.ValidName(x.Value) {
			return w.valuesOf(w.lookup(x.Value).text)
		}
		return w.valuesOf(x.Value)
	case *syntax.ParamExp:
		return w.parameterInEachTask(x)
	case *syntax.BinaryArithm:
		values := combine(x.Op, w.inEachTask(x.X), w.inEachTask(x.Y))
		w.steps += len(values) / 16
		return values
	}
	return nil
}

func (w *walker) onlyPartInEachTask(parts []syntax.WordPart) []int {
	if len(parts) != 1 {
		return nil
	}
	return w.inEachTask(parts[0])
}

func (w *walker) parameterInEachTask(p *syntax.ParamExp) []int {
	if n, ok := w.lengthOf(p); ok {
		return []int{n}
	}
	keepsValue := p.Exp == nil || p.Exp.Op >= syntax.DefaultUnset && p.Exp.Op <= syntax.AssignUnsetOrNull
	if !isPlain(p) || !keepsValue {
		return nil
	}
	return w.valuesOf(w.lookup(p.Param.Value).text)
}

func (w *walker) valuesOf(s string) []int {
	if n, isNumber := (Word{Text: s}).Int(); isNumber && strconv.Itoa(n) == s {
		return []int{n}
	}
	if before, values, after := w.trace.CutIndex(s); before == "" && after == "" {
		return values
	}
	return nil
}

// lengthOf evaluates ${#name[@]} for an array whose items are all spelled out.
func (w *walker) lengthOf(p *syntax.ParamExp) (int, bool) {
	if !p.Length || p.Param == nil || !listsAll(p.Index) {
		return 0, false
	}
	items := w.vars.get(p.Param.Value).items
	if items == nil || slices.ContainsFunc(*items, func(item Word) bool { return !item.Known() }) {
		return 0, false
	}
	return len(*items), true
}

func combine(op syntax.BinAritOperator, left, right []int) []int {
	if left == nil || right == nil {
		return nil
	}
	values := make([]int, max(len(left), len(right)))
	for i := range values {
		a, b := left[min(i, len(left)-1)], right[min(i, len(right)-1)]
		switch {
		case max(a, -a, b, -b) > maxOperand:
			return nil
		case op == syntax.Add:
			values[i] = a + b
		case op == syntax.Sub:
			values[i] = a - b
		case op == syntax.Mul:
			values[i] = a * b
		case op == syntax.Quo && b != 0:
			values[i] = a / b
		case op == syntax.Rem && b != 0:
			values[i] = a % b
		default:
			return nil
		}
	}
	return values
}

// noteList remembers how an array was filled, for the picks from it.
func (w *walker) noteList(items *[]Word, lines Word) {
	if len(w.trace.Sequences) == 0 {
		return
	}
	if w.lists == nil {
		w.lists = map[*[]Word]List{}
	}
	w.lists[items] = List{Items: *items, Lines: lines, Call: len(w.trace.Calls), Dir: w.dir()}
}

// readLines follows "mapfile -t NAME < FILE". Its other options skip or limit lines.
func (w *walker) readLines(args []Word) {
	redirects := w.trace.Calls[len(w.trace.Calls)-1].Redirects
	isPlain := len(args) == 2 || len(args) == 3 && args[1].Text == "-t"
	if !isPlain || len(redirects) != 1 || redirects[0].Write || redirects[0].Here {
		return
	}
	items := []Word{{Text: Unknown, Span: redirects[0].Word.Span}}
	w.vars.set(args[len(args)-1].Text, variable{text: Unknown, items: &items})
	w.noteList(&items, redirects[0].Word)
}

func (w *walker) notePick(p *syntax.ParamExp) {
	if p.Param == nil || p.Index == nil || len(w.trace.Picks) == maxPicks {
		return
	}
	list, isList := w.lists[w.vars.get(p.Param.Value).items]
	// With a default, a place beyond the end is allowed for.
	if !isList || p.Exp != nil && p.Exp.Op <= syntax.DefaultUnsetOrNull {
		return
	}
	if places := w.inEachTask(p.Index); len(places) > 1 {
		w.trace.Picks = append(w.trace.Picks, Pick{Span: w.spanOf(p), Name: p.Param.Value, List: list, Places: places, Context: w.context})
	}
}
