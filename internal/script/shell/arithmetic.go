package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"jobcoach/internal/text"
)

// arithmetic evaluates an expression whose operands are all known numbers, and
// forgets any variable that it assigns.
func (w *walker) arithmetic(expr syntax.ArithmExpr) variable {
	result := variable{text: Unknown}
	if expr == nil {
		return result
	}
	known := true
	defer func(outer bool) { w.inArithmetic = outer }(w.inArithmetic)
	w.inArithmetic = true
	resolved := w.resolveOperands(expr, func(operand *syntax.Word) string {
		v := w.value(operand)
		if syntax.ValidName(v.Text) {
			w.noteName(v.Text, v.Span, false)
			named := w.lookup(v.Text)
			v = Word{Text: named.text, Given: named.given}
		}
		_, isNumber := v.Int()
		known = known && isNumber
		result.given = result.given || v.Given
		return v.Text
	})
	if known && resolved != nil {
		if n, err := expand.Arithm(&expand.Config{}, resolved); err == nil {
			result.text = strconv.Itoa(n)
		}
	}
	return result
}

// resolveOperands copies expr with literal operands, or returns nil if it has
// side effects or could take long.
func (w *walker) resolveOperands(expr syntax.ArithmExpr, resolve func(*syntax.Word) string) syntax.ArithmExpr {
	if name := assignedBy(expr); name != "" {
		w.vars.forget(name)
		return nil
	}
	switch x := expr.(type) {
	case *syntax.Word:
		return &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: resolve(x)}}}
	case *syntax.ParenArithm:
		return w.resolveOperands(x.X, resolve)
	case *syntax.UnaryArithm:
		if operand := w.resolveOperands(x.X, resolve); operand != nil {
			return &syntax.UnaryArithm{Op: x.Op, X: operand}
		}
	case *syntax.BinaryArithm:
		left := w.resolveOperands(x.X, resolve)
		right := w.resolveOperands(x.Y, resolve)
		mayBeHuge := x.Op == syntax.Pow || x.Op == syntax.Shl || x.Op == syntax.Shr
		if left != nil && right != nil && !mayBeHuge {
			return &syntax.BinaryArithm{Op: x.Op, X: left, Y: right}
		}
	}
	return nil
}

// assignedBy returns the variable that an arithmetic node assigns, or "".
func assignedBy(node syntax.Node) string {
	var target syntax.ArithmExpr
	switch x := node.(type) {
	case *syntax.UnaryArithm:
		if x.Op == syntax.Inc || x.Op == syntax.Dec {
			target = x.X
		}
	case *syntax.BinaryArithm:
		op := x.Op.String()
		isComparison := op == "==" || op == "!=" || op == "<=" || op == ">="
		if strings.HasSuffix(op, "=") && !isComparison {
			target = x.X
		}
	}
	if word, ok := target.(*syntax.Word); ok {
		return word.Lit()
	}
	return ""
}

const maxRounds = 1 << 30

var braceRange = text.Pattern(`^\{(\d{1,9})\.\.(\d{1,9})\}$`)

// rounds counts the items of a for loop.
func (w *walker) rounds(loop syntax.Loop) int {
	list, isList := loop.(*syntax.WordIter)
	if !isList || len(list.Items) == 0 {
		w.readBy("test", func() { w.substitutions(loop) })
		return manyRounds
	}
	defer w.attributeReads(len(w.trace.Reads), "for", "")
	total := 0
	known := true
	for _, item := range list.Items {
		before := len(w.trace.Calls)
		fields := w.fields(item)
		if m := braceRange().FindStringSubmatch(item.Lit()); m != nil {
			total += between(Word{Text: m[1]}, Word{Text: m[2]}, &known)
		} else if calls := w.trace.Calls[before:]; len(calls) == 1 && calls[0].Args[0].Text == "seq" && len(calls[0].Args) <= 3 {
			args := append([]Word{{Text: "1"}}, calls[0].Args[1:]...)
			total += between(args[max(len(args)-2, 0)], args[len(args)-1], &known)
		} else {
			total += len(fields)
			known = known && !slices.ContainsFunc(fields, func(f Word) bool { return !f.Known() })
		}
	}
	if !known || total < 1 {
		return manyRounds
	}
	return min(total, maxRounds)
}

func between(first, last Word, known *bool) int {
	from, hasFrom := first.Int()
	to, hasTo := last.Int()
	*known = *known && hasFrom && hasTo
	return max(to-from+1, 0)
}
