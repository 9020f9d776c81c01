package shell

import (
	"mvdan.cc/sh/v3/syntax"

	"jobcoach/internal/text"
)

const maxReads = 20_000

// noteRead reports whether the variable comes from outside the script.
func (w *walker) noteRead(p *syntax.ParamExp) bool {
	if p.Param == nil {
		return false
	}
	// The operators up to this one supply a default, or test for one.
	return w.noteName(p.Param.Value, w.spanOf(p), p.Exp != nil && p.Exp.Op <= syntax.AssignUnsetOrNull)
}

func (w *walker) noteName(name string, span text.Span, defaulted bool) bool {
	if set := w.vars.current[name].leftBehind; set.Line > 0 && !defaulted && !w.sourced && len(w.trace.Unexported) < maxReads {
		w.trace.Unexported = append(w.trace.Unexported, Unexported{Name: name, Read: span, Set: set, Call: len(w.trace.Calls)})
	}
	if w.vars.assigned[name] || !syntax.ValidName(name) {
		return false
	}
	if len(w.trace.Reads) < maxReads {
		w.trace.Reads = append(w.trace.Reads, Read{
			Name: name, Span: span, Empty: w.vars.get(name).text == "", Defaulted: defaulted,
			Arithmetic: w.inArithmetic, AfterSource: w.sourced, Context: w.context,
		})
	}
	return true
}

// attributeReads sets By and Into on the reads from first on that have none yet.
func (w *walker) attributeReads(first int, by, into string) {
	for i := first; i < len(w.trace.Reads); i++ {
		if read := &w.trace.Reads[i]; read.By == "" {
			read.By, read.Into = by, into
		}
	}
}

func (w *walker) readBy(by string, f func()) {
	defer w.attributeReads(len(w.trace.Reads), by, "")
	f()
}

func (w *walker) noteBashism(node syntax.Node) {
	what := ""
	switch n := node.(type) {
	case *syntax.TestClause:
		what = "[[ ]]"
	case *syntax.ArrayExpr:
		what = "an array"
	case *syntax.ProcSubst:
		what = "process substitution"
	case *syntax.CStyleLoop:
		what = "for (( ))"
	case *syntax.FuncDecl:
		if n.RsrvWord {
			what = "the word function"
		}
	case *syntax.Redirect:
		if n.Op == syntax.WordHdoc {
			what = "<<<"
		}
	case *syntax.ParamExp:
		if n.Repl != nil || n.Slice != nil {
			what = "this kind of ${ }"
		}
	}
	if what != "" && w.trace.Bashism.What == "" {
		w.trace.Bashism = Bashism{w.spanOf(node), what}
	}
}
