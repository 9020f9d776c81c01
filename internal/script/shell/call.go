package shell

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"jobcoach/internal/text"
)

func (w *walker) call(c *syntax.CallExpr) {
	var args []Word
	redirects := w.redirects
	firstRead := len(w.trace.Reads)
	for _, word := range c.Args {
		args = append(args, w.fields(word)...)
		if len(args) > maxArguments {
			w.reachLimit("only the first %d arguments of a command were read", maxArguments)
			args = append(args[:maxArguments], Word{Text: Unknown})
			break
		}
	}
	if len(args) > 0 {
		w.attributeReads(firstRead, cmp.Or(args[0].Base(), "?"), "")
	}
	w.steps += len(args)
	switch {
	case len(args) == 0:
		for _, a := range c.Assigns {
			w.assignment(a, false)
		}
	case len(c.Assigns) == 0:
		w.redirects = redirects
		w.run(args)
	default:
		w.vars.tentatively(func() {
			for _, a := range c.Assigns {
				w.assignment(a, true)
			}
			w.redirects = redirects
			w.run(args)
		})
	}
}

func (w *walker) run(args []Word) {
	redirects := w.redirects
	w.redirects = nil
	if body, ok := w.functions[args[0].Text]; ok {
		if redirects != nil {
			w.trace.Calls = append(w.trace.Calls, Call{Args: []Word{{Text: ":", Span: args[0].Span}}, Redirects: redirects, Dir: w.dir(), Context: w.context})
		}
		w.function(body, args)
		return
	}
	w.trace.Calls = append(w.trace.Calls, Call{Args: args, Env: w.environment(), Redirects: redirects, Dir: w.dir(), Context: w.context})
	if !w.followCalled() {
		w.builtin(args)
	}
}

// environment shares one map between calls until a watched variable changes.
func (w *walker) environment() map[string]Word {
	shared := true
	for _, name := range w.watched {
		var now Word
		if v := w.vars.current[name]; v.exported && v.text != "" {
			now = Word{Text: v.text, Span: v.source, Source: v.source, Given: v.given}
		}
		if now == w.env[name] {
			continue
		}
		if shared {
			shared = false
			w.env = maps.Collect(maps.All(w.env))
		}
		w.env[name] = now
		if now.Text == "" {
			delete(w.env, name)
		}
	}
	return w.env
}

func (w *walker) function(body *syntax.Stmt, args []Word) {
	if w.callDepth >= maxCallDepth {
		w.reachLimit("function calls deeper than %d levels were not followed", maxCallDepth)
		w.trace.Complete = false
		return
	}
	outer := w.arguments
	w.arguments = args
	w.callDepth++
	// Locals and early returns leave the function's assignments uncertain.
	w.vars.eitherOf(func() { w.inBranch(func() { w.stmt(body) }) })
	w.callDepth--
	w.arguments = outer
}

// builtin applies the effect that a command has on the shell itself.
func (w *walker) builtin(args []Word) {
	switch args[0].Text {
	case "exit":
		w.exited = w.isAtTopLevel()
	case "return":
		w.returned = w.frame.called != nil && w.frame.called.Sourced && w.isAtTopLevel()
	case "unset":
		for _, arg := range args[1:] {
			w.vars.set(arg.Text, variable{})
		}
	case "read", "mapfile", "readarray", "getopts":
		for _, arg := range args[1:] {
			w.vars.forget(arg.Text)
		}
		if len(w.trace.Sequences) > 0 && (args[0].Text == "mapfile" || args[0].Text == "readarray") {
			w.readLines(args)
		}
	case "printf":
		if len(args) > 2 && args[1].Text == "-v" {
			w.vars.forget(args[2].Text)
			w.markIfVarying(args[2].Text, args[3:])
		}
	case "cd", "pushd", "popd":
		w.changeDir(args)
	case "shift":
		w.shift(args)
	case "set":
		for _, arg := range args[1:] {
			short := strings.HasPrefix(arg.Text, "-") && strings.Contains(arg.Text, "a")
			w.exportAll = w.exportAll || short || arg.Text == "allexport"
			if arg.Text == "--" {
				w.forgetArguments()
			}
		}
	case "source", ".", "eval":
		if w.evalsHook(args) {
			w.trace.Calls[len(w.trace.Calls)-1].Hook = true
		} else if !SetsUpEnvironment(args) {
			w.sourced = true
			w.forgetOwnVariables()
		}
	}
}

// shift is followed only at the top of a called script, where it runs once.
func (w *walker) shift(args []Word) {
	isSure := w.frame.called != nil && w.isAtTopLevel() && len(args) == 1
	if !isSure || len(w.arguments) < 2 {
		w.forgetArguments()
		return
	}
	w.arguments = slices.Concat(w.arguments[:1], w.arguments[2:])
}

func (w *walker) forgetArguments() {
	w.arguments = nil
	w.shifts++
}

var environmentSetup = text.Pattern(`(?i)(^|/)(\.?(bash_?)?(rc|profile)|activate|deactivate|conda\.sh|` +
	`mamba\.sh|modules?\.sh|lmod\.sh|GMXRC(\.bash)?|amber\.sh|(set|compiler|mpi|mkl)?vars\.sh|g\d\d\.profile|setup-env\.sh)$|` +
	`/profile\.d/|/init/(ba)?sh$`)

// SetsUpEnvironment reports whether a command sources a well-known file that
// only makes software available: it does no work and changes no count.
func SetsUpEnvironment(args []Word) bool {
	return len(args) > 1 && args[0].Text != "eval" && environmentSetup().MatchString(args[1].Text)
}

// evalsHook is true of eval "$(conda shell.bash hook)" and similar commands, which set none of
// the script's variables. The substitution is the call before the last.
func (w *walker) evalsHook(args []Word) bool {
	if args[0].Text != "eval" || len(args) != 2 || len(w.trace.Calls) < 2 {
		return false
	}
	// The block that conda init writes keeps the hook in a variable.
	if args[1].Variable != "" {
		return args[1].Variable == "__conda_setup" || args[1].Variable == "__mamba_setup"
	}
	inner := w.trace.Calls[len(w.trace.Calls)-2]
	return inner.Captured && slices.Contains([]string{"conda", "mamba", "micromamba", "pixi", "pyenv", "spack", "modulecmd", "lmod"}, inner.Args[0].Base())
}

// forgetOwnVariables follows code that we cannot see. It may change the
// script's variables, but hardly the scheduler's.
func (w *walker) forgetOwnVariables() {
	w.steps += len(w.vars.current)
	for name, v := range w.vars.current {
		if v.source.Line > 0 || v.items != nil {
			w.vars.forget(name)
		}
	}
	if w.open != nil {
		w.vars.forget("PWD")
	}
}

func (w *walker) declare(c *syntax.DeclClause) {
	export := c.Variant.Value == "export"
	for _, a := range c.Args {
		switch {
		case a.Name == nil:
			word := w.value(a.Value)
			if strings.HasPrefix(word.Text, "-") {
				export = export || strings.Contains(word.Text, "x")
			} else if len(w.trace.Declared) < maxReads {
				w.trace.Declared = append(w.trace.Declared, word)
			}
		case !a.Naked:
			w.assignment(a, export)
		case export:
			v := w.vars.get(a.Name.Value)
			v.exported = true
			w.vars.set(a.Name.Value, v)
		}
	}
}

func (w *walker) assignment(a *syntax.Assign, export bool) {
	defer w.attributeReads(len(w.trace.Reads), "=", a.Name.Value)
	if a.Array != nil && w.isSymbolic() {
		w.addArray(a.Name.Value, a.Array)
		return
	}
	if a.Array != nil && w.open != nil {
		w.assignItems(a)
		return
	}
	if a.Array != nil || a.Index != nil {
		w.substitutions(a)
		w.vars.forget(a.Name.Value)
		return
	}
	value := w.value(a.Value)
	if a.Append {
		value.Text = w.vars.get(a.Name.Value).text + value.Text
		if len(value.Text) > maxValueBytes {
			w.reachLimit(valueLimit, maxValueBytes)
			value.Text = Unknown
		}
	}
	w.assign(a.Name.Value, value, export)
}

func (w *walker) assign(name string, value Word, export bool) {
	w.vars.set(name, variable{
		text: value.Text, source: value.Source, given: value.Given,
		exported: export || w.exportAll || w.vars.get(name).exported,
	})
}
