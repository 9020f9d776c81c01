package shell

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// walker follows statements in the order in which they would run.
type walker struct {
	trace     Trace
	watched   []string
	vars      variables
	functions map[string]*syntax.Stmt
	// arguments are those of the function being followed, after its name.
	arguments []Word
	// shifts counts the times that the arguments have changed.
	shifts    int
	context   Context
	callDepth int
	// groups counts the pipelines, jobs and subshells, to number them.
	groups int
	// redirects wait for the command that they belong to.
	redirects     []Redirect
	env           map[string]Word
	loopVariables map[string]bool
	lists         map[*[]Word]List
	inArithmetic  bool
	sourced       bool
	steps         int
	exportAll     bool
	exited        bool
	tooDeep       bool
	skippedCalls  bool
	limitsSeen    []string

	open    func(Call, []Call) (Called, bool)
	isUnset func(string) bool
	frame   frame
	// returned says that a sourced file has ended early.
	returned bool
}

func newWalker(opts Options) *walker {
	w := &walker{
		trace:         Trace{Complete: true, Quoted: map[int]bool{}},
		watched:       opts.Watched,
		vars:          variables{current: map[string]variable{}, assigned: map[string]bool{}},
		loopVariables: map[string]bool{},
		functions:     map[string]*syntax.Stmt{},
		open:          opts.Open,
		isUnset:       opts.IsUnset,
	}
	if len(opts.Indexes) > 1 {
		w.trace.Sequences = [][]int{opts.Indexes}
	}
	if opts.Symbolic {
		w.vars.symbols = &symbols{byKey: map[string]string{}}
	}
	for name, value := range opts.Given {
		w.vars.current[name] = variable{text: value, given: true, exported: value != ""}
	}
	for name, value := range opts.Known {
		w.vars.current[name] = variable{text: value, exported: true}
	}
	if opts.Arguments != nil {
		w.arguments = []Word{{Text: Unknown}}
		for _, argument := range opts.Arguments {
			w.arguments = append(w.arguments, Word{Text: argument})
		}
	}
	return w
}

func (w *walker) topLevel(stmts []*syntax.Stmt) {
	for _, stmt := range stmts {
		w.scan(stmt)
		if w.tooDeep {
			w.trace.Complete = false
			return
		}
		w.trace.ReadTo = int(stmt.End().Line())
		w.stmt(stmt)
		w.vars.log = w.vars.log[:0]
	}
}

// scan notes quoted lines, and measures depth before anything recurses freely.
func (w *walker) scan(stmt *syntax.Stmt) {
	depth, offset := 0, 0
	called := w.frame.called
	if called != nil {
		offset = called.FirstLine - 1
	}
	markLines := func(first, last uint) {
		for line := first; line <= last && (called == nil || called.FirstLine > 0); line++ {
			w.trace.Quoted[int(line)+offset] = true
		}
	}
	syntax.Walk(stmt, func(n syntax.Node) bool {
		switch x := n.(type) {
		case nil:
			depth--
			return true
		case *syntax.SglQuoted, *syntax.DblQuoted:
			markLines(x.Pos().Line()+1, x.End().Line())
		case *syntax.Redirect:
			if x.Hdoc != nil {
				markLines(x.Hdoc.Pos().Line(), x.Hdoc.End().Line())
			}
		}
		if called == nil {
			w.noteBashism(n)
		}
		depth++
		w.tooDeep = w.tooDeep || depth > maxTreeDepth
		return !w.tooDeep
	})
}

func (w *walker) stmts(stmts []*syntax.Stmt) {
	for _, stmt := range stmts {
		w.stmt(stmt)
	}
}

func (w *walker) stmt(stmt *syntax.Stmt) {
	if w.exited || w.returned || stmt == nil {
		return
	}
	w.steps++
	if w.steps > maxSteps || len(w.trace.Calls) >= maxCalls {
		w.skippedCalls = true
		w.trace.Complete = false
		return
	}
	run := func() {
		w.redirects = w.expandRedirects(stmt.Redirs)
		call, simple := stmt.Cmd.(*syntax.CallExpr)
		if w.redirects != nil && (!simple || w.isSymbolic() && len(call.Args) == 0) {
			w.run([]Word{{Text: ":", Span: w.spanOf(stmt.Redirs[0])}})
		}
		w.command(stmt.Cmd)
	}
	if stmt.Background {
		w.background(run)
	} else {
		run()
	}
}

func (w *walker) expandRedirects(redirects []*syntax.Redirect) (expanded []Redirect) {
	for _, r := range redirects {
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			w.readBy("<<", func() { expanded = append(expanded, Redirect{Word: w.hereDocument(r.Hdoc), Here: true}) })
		case syntax.WordHdoc:
			w.readBy("<<", func() { expanded = append(expanded, Redirect{Word: w.value(r.Word), Here: true}) })
		case syntax.DplIn:
		case syntax.DplOut:
			// As in >&log, which means the same as &>log.
			if w.isSymbolic() && r.N == nil && !isDescriptor(r.Word) {
				expanded = append(expanded, Redirect{Word: w.value(r.Word), Write: true})
			}
		default:
			w.readBy(">", func() {
				expanded = append(expanded, Redirect{
					Word:   w.value(r.Word),
					Write:  r.Op != syntax.RdrIn,
					Keeps:  r.Op == syntax.AppOut || r.Op == syntax.AppAll || r.Op == syntax.RdrInOut,
					Stderr: r.N != nil && r.N.Value == "2",
				})
			})
		}
	}
	return expanded
}

func isDescriptor(word *syntax.Word) bool {
	return word.Lit() != "" && strings.Trim(word.Lit(), "0123456789-") == ""
}

func (w *walker) command(cmd syntax.Command) {
	switch c := cmd.(type) {
	case *syntax.CallExpr:
		w.call(c)
	case *syntax.DeclClause:
		w.declare(c)
	case *syntax.BinaryCmd:
		w.binary(c)
	case *syntax.Block:
		w.stmts(c.Stmts)
	case *syntax.Subshell:
		w.subshell(func() { w.stmts(c.Stmts) })
	case *syntax.TimeClause:
		w.stmt(c.Stmt)
	case *syntax.CoprocClause:
		w.background(func() { w.stmt(c.Stmt) })
	case *syntax.IfClause:
		w.ifClause(c)
	case *syntax.CaseClause:
		w.readBy("test", func() { w.substitutions(c.Word) })
		var items []func()
		for _, item := range c.Items {
			items = append(items, func() { w.stmts(item.Stmts) })
		}
		w.branches(items...)
	case *syntax.ForClause:
		rounds := w.rounds(c.Loop)
		enter := w.addLoop(c.Loop)
		w.loop(c, rounds, false, func() {
			enter()
			w.stmts(c.Do)
		})
	case *syntax.WhileClause:
		w.loop(c, manyRounds, true, func() {
			first := len(w.trace.Calls)
			w.stmts(c.Cond)
			second := len(w.trace.Calls)
			w.stmts(c.Do)
			w.markGuards(first, second)
		})
	case *syntax.FuncDecl:
		if c.Name != nil {
			w.functions[c.Name.Value] = c.Body
		}
	case *syntax.ArithmCmd, *syntax.LetClause, *syntax.TestClause:
		w.readBy("test", func() { w.substitutions(c) })
		if _, isTest := c.(*syntax.TestClause); isTest && w.isSymbolic() {
			w.addFileTests(c)
		}
		w.forgetAssigned(c)
	}
}

func (w *walker) binary(c *syntax.BinaryCmd) {
	if c.Op == syntax.AndStmt || c.Op == syntax.OrStmt {
		first := len(w.trace.Calls)
		w.stmt(c.X)
		second := len(w.trace.Calls)
		w.branches(func() { w.stmt(c.Y) })
		w.markGuards(first, second)
		if c.Op == syntax.OrStmt {
			w.markTried(first, second)
		}
		return
	}
	w.pipeline(func() {
		w.subshell(func() { w.stmt(c.X) })
		w.subshell(func() { w.stmt(c.Y) })
	})
}

// markTried marks the last few calls before end as allowed to fail, unless the script then exits.
func (w *walker) markTried(start, end int) {
	const reach = 20
	calls := w.trace.Calls
	givesUp := func(call Call) bool {
		return call.Args[0].Text == "exit" || call.Args[0].Text == "return" || call.Args[0].Text == "die"
	}
	if !slices.ContainsFunc(calls[end:min(end+reach, len(calls))], givesUp) {
		for i := max(start, end-reach); i < end; i++ {
			calls[i].Tried = true
		}
	}
}

func (w *walker) ifClause(c *syntax.IfClause) {
	before := len(w.trace.Calls)
	w.stmts(c.Cond)
	defer w.markTried(before, len(w.trace.Calls))
	defer w.markGuards(before, len(w.trace.Calls))
	then := func() { w.stmts(c.Then) }
	otherwise := func() {
		if c.Else != nil {
			w.ifClause(c.Else)
		}
	}
	// People switch parts of a script with "if $flag", and an else has no test.
	test := ""
	if len(c.Cond) == 1 && !c.Cond[0].Negated && len(w.trace.Calls) == before+1 {
		if _, simple := c.Cond[0].Cmd.(*syntax.CallExpr); simple {
			test = w.trace.Calls[before].Args[0].Text
		}
	}
	switch {
	case test == "true" || len(c.Cond) == 0:
		then()
	case test == "false":
		otherwise()
	default:
		w.branches(then, otherwise)
	}
}

// loop follows a body once, not knowing what earlier rounds left behind.
func (w *walker) loop(whole syntax.Node, rounds int, endless bool, body func()) {
	w.forgetAssigned(whole)
	w.within(func(c *Context) {
		c.Endless = c.Endless || endless
		if rounds == manyRounds || c.Rounds == manyRounds {
			c.Rounds = manyRounds
		} else {
			c.Rounds = min(max(c.Rounds, 1)*rounds, maxRounds)
		}
	}, func() {
		w.vars.eitherOf(func() { w.inBranch(body) })
	})
}

func (w *walker) forgetAssigned(node syntax.Node) {
	syntax.Walk(node, func(n syntax.Node) bool {
		w.steps++
		name := assignedBy(n)
		switch x := n.(type) {
		case *syntax.Assign:
			if x.Name != nil && !x.Naked {
				name = x.Name.Value
			}
		case *syntax.WordIter:
			name = x.Name.Value
			w.loopVariables[name] = true
		}
		if name != "" {
			w.vars.forget(name)
		}
		return w.steps <= maxSteps
	})
}

func (w *walker) branches(alternatives ...func()) {
	for i, alternative := range alternatives {
		alternatives[i] = func() { w.inBranch(alternative) }
	}
	w.within(func(c *Context) { c.Conditional = true }, func() { w.vars.eitherOf(alternatives...) })
}

func (w *walker) subshell(f func()) {
	w.groups++
	w.within(func(c *Context) { c.Subshell = w.groups }, func() { w.vars.tentatively(f) })
}

func (w *walker) background(f func()) {
	w.groups++
	w.within(func(c *Context) { c.Job = w.groups }, func() { w.subshell(f) })
}

func (w *walker) pipeline(f func()) {
	w.groups++
	w.within(func(c *Context) { c.Pipeline = cmp.Or(c.Pipeline, w.groups) }, f)
}

func (w *walker) within(enter func(*Context), f func()) {
	outer := w.context
	enter(&w.context)
	f()
	w.context = outer
}
