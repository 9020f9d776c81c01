package directive

import (
	"fmt"
	"strings"

	"jobcoach/internal/text"
)

// getopt reads options as getopt_long does when it stops at the first operand.
// Unlike the real one it goes on after an error, so that all can be reported.
type getopt struct {
	table    *optionTable
	origin   Origin
	rest     []word
	options  []Option
	problems []Problem
	// sawDashes says that "--" ended the options.
	sawDashes bool
}

// run reads options up to the first operand, which it leaves in rest.
func (g *getopt) run() {
	for len(g.rest) > 0 && len(g.problems) < maxProblems {
		w := g.rest[0]
		if len(w.text) < 2 || w.text[0] != '-' {
			return
		}
		g.rest = g.rest[1:]
		switch {
		case w.text == "--":
			g.sawDashes = true
			return
		case w.text[1] == '-':
			g.long(w)
		default:
			g.short(w)
		}
	}
}

func (g *getopt) long(w word) {
	written, _, hasValue := strings.Cut(w.text, "=")
	matches := g.table.match(written[2:])
	if len(matches) != 1 {
		g.unknownLong(w, written, matches)
		return
	}
	switch spec := g.table.long[matches[0]]; {
	case hasValue && spec.arity == noValue:
		g.refuse(w, fmt.Sprintf("%s takes no value", written), "write "+written+" alone")
	case hasValue:
		g.accept(spec, written, w, w.tail(len(written)+1))
	default:
		g.withoutValue(spec, written, w)
	}
}

func (g *getopt) unknownLong(w word, written string, matches []string) {
	shown := text.Clip(written, 40)
	near, isNear, isCertain := meantOption(written[2:], g.table.names)
	switch {
	case len(matches) > 1:
		if !isNear {
			near = matches[len(matches)-1]
		}
		g.refuse(w, shown+" is the start of several options", "write it in full, as in --"+near)
	case g.table.names == nil:
		g.refuse(w, "there is no option "+shown, "qsub has only one-letter options, such as -N NAME and -l walltime=1:00:00")
	case fixWithoutRenaming(written[2:]) != "":
		g.refuse(w, "there is no option "+shown, fixWithoutRenaming(written[2:]))
	case isNear:
		g.refuse(w, "there is no option "+shown, "write --"+near)
		if isCertain && w.span.End-w.span.Start >= len(written) {
			g.problems[len(g.problems)-1].Repair = &Repair{text.Span{Line: w.span.Line, Start: w.span.Start, End: w.span.Start + len(written)}, "--" + near}
		}
	default:
		// Its value may be the next word.
		if len(g.rest) > 0 && g.origin == Directive && g.rest[0].span.Line == w.span.Line && !strings.HasPrefix(g.rest[0].text, "-") {
			g.rest = g.rest[1:]
		}
		g.problems = append(g.problems, Problem{
			Origin: g.origin, Span: w.span, Fault: UnknownOption,
			Message: fmt.Sprintf("%s has no option %s, unless your site added it", g.table.command, shown),
			Fix:     "check the name in sbatch --help; a site declares its own under lint.options",
		})
	}
}

func (g *getopt) short(w word) {
	for i := 1; i < len(w.text); i++ {
		spec, ok := g.table.short[w.text[i]]
		written := "-" + w.text[i:i+1]
		switch {
		case !ok:
			g.refuse(w, "there is no option "+written, g.singleDashFix(w))
			return
		case spec.arity != noValue && i+1 < len(w.text):
			g.accept(spec, written, w, w.tail(i+1))
			return
		default:
			g.withoutValue(spec, written, w)
		}
	}
}

func (g *getopt) singleDashFix(w word) string {
	name, _, _ := strings.Cut(w.text[1:], "=")
	if _, ok := g.table.long[name]; ok {
		return "a long option needs two dashes: --" + name
	}
	return "check the name in man " + g.table.command
}

// withoutValue handles an option with no value attached: where it needs one,
// it takes the next word, whatever that is.
func (g *getopt) withoutValue(spec optionSpec, written string, w word) {
	switch {
	case spec.arity != needsValue:
		g.accept(spec, written, w, w.tail(len(w.text)))
	case len(g.rest) == 0:
		g.refuse(w, written+" needs a value", "give it a value, or remove it")
	default:
		g.accept(spec, written, w, g.rest[0])
		g.rest = g.rest[1:]
	}
}

func (g *getopt) accept(spec optionSpec, written string, option, value word) {
	span := option.span
	if value.span.Line == span.Line {
		span.End = value.span.End
	}
	g.options = append(g.options, Option{
		Name: spec.name, Written: written, Value: value.text,
		Origin: g.origin, Span: span, ValueSpan: value.span,
	})
}

func (g *getopt) refuse(w word, cause, fix string) {
	g.problems = append(g.problems, Problem{
		Origin: g.origin, Span: w.span, Fix: fix,
		Message: g.table.command + " refuses this: " + cause,
	})
}
