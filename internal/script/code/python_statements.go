package code

import "slices"

// pythonParser reads what matters of Python 2 and 3. It is lax: the interpreter finds the mistakes.
type pythonParser struct{ parser }

// parsePython returns a module, and whether all of it was understood.
func parsePython(source string, firstLine int) (*node, bool) {
	p := &pythonParser{parser{tokens: scan(Python, source, firstLine).tokens}}
	module := p.node(blockNode, "", p.peek().at)
	for p.next < len(p.tokens) {
		module.kids = append(module.kids, p.statements()...)
		p.take()
	}
	return module, !p.skipped
}

// statements reads up to the end of a block.
func (p *pythonParser) statements() (all []*node) {
	for kind := p.peek().kind; kind != endToken && kind != dedentToken; kind = p.peek().kind {
		start := p.next
		statement := p.statement()
		if p.failed {
			statement = p.recoverFrom(start)
		}
		all = append(all, statement)
	}
	return all
}

// recoverFrom leaves out the line that failed. A block under it may run, as those of match and case do.
func (p *pythonParser) recoverFrom(start int) *node {
	first := p.tokens[start]
	p.skipped = p.skipped || first.text != "match" && first.text != "case"
	p.failed = false
	p.next = max(p.next, start+1)
	for p.next < len(p.tokens) && p.tokens[p.next-1].kind < newlineToken {
		p.next++
	}
	if p.peek().kind != indentToken && first.kind != indentToken {
		return p.node(otherNode, "", first.at)
	}
	if p.depth >= maxDepth {
		p.skipped, p.next = true, len(p.tokens)
		return p.node(otherNode, "", first.at)
	}
	if first.kind != indentToken {
		p.next++
	}
	return p.node(maybeNode, "", first.at, p.indented())
}

func (p *pythonParser) indented() *node {
	p.depth++
	defer p.leave()
	block := p.node(blockNode, "", p.peek().at, p.statements()...)
	p.take()
	return block
}

// suite reads a colon and what it governs.
func (p *pythonParser) suite() *node {
	p.expect(":")
	if p.peek().kind != newlineToken {
		return p.simpleStatements()
	}
	p.take()
	if p.peek().kind != indentToken || p.depth >= maxDepth {
		p.failed = true
		return p.node(otherNode, "", p.peek().at)
	}
	p.take()
	return p.indented()
}

func (p *pythonParser) statement() *node {
	var decorators []*node
	for p.accept("@") {
		decorators = append(decorators, p.expression())
		p.take()
	}
	p.accept("async")
	at := p.peek().at
	switch {
	case p.accept("def"):
		return p.definition(functionNode, decorators)
	case p.accept("class"):
		return p.definition(classNode, decorators)
	case p.accept("if"):
		return p.ifStatement()
	case p.accept("while"):
		return p.withElse(p.node(loopNode, "", at, p.node(listNode, "", at), p.expression(), p.suite()))
	case p.accept("for"):
		target := p.targets()
		p.expect("in")
		return p.withElse(p.node(loopNode, "", at, target, p.expressions(), p.suite()))
	case p.accept("try"):
		return p.tryStatement()
	case p.accept("with"):
		return p.withStatement()
	}
	return p.simpleStatements()
}

func (p *pythonParser) definition(kind nodeKind, decorators []*node) *node {
	name := p.take()
	if p.accept("[") {
		p.arguments("]")
	}
	head := p.node(listNode, "", name.at)
	if p.accept("(") {
		if kind == classNode {
			head.kids = p.arguments(")")
		} else {
			head.kids = p.parameters(")")
		}
	}
	if p.accept("->") {
		p.expression()
	}
	return p.node(kind, name.text, name.at, slices.Concat([]*node{head, p.suite()}, decorators)...)
}

// parameters gives *args and **kwargs their stars as part of the name.
func (p *pythonParser) parameters(end string) (all []*node) {
	for !p.failed && !p.accept(end) {
		t := p.take()
		if t.kind == operatorToken && p.peek().kind == nameToken {
			t.text += p.take().text
		}
		parameter := p.node(keywordNode, t.text, t.at)
		if end == ")" && p.accept(":") {
			p.expression()
		}
		if p.accept("=") {
			parameter.kids = []*node{p.expression()}
		}
		if t.text != "/" {
			all = append(all, parameter)
		}
		if !p.is(end) {
			p.expect(",")
		}
	}
	return all
}

func (p *pythonParser) ifStatement() *node {
	at := p.peek().at
	first := p.node(ifNode, "", at, p.expression(), p.suite(), p.node(blockNode, "", at))
	last := first
	for p.accept("elif") {
		last.kids[2] = p.node(ifNode, "", at, p.expression(), p.suite(), p.node(blockNode, "", at))
		last = last.kids[2]
	}
	if p.accept("else") {
		last.kids[2] = p.suite()
	}
	return first
}

func (p *pythonParser) withElse(loop *node) *node {
	if !p.accept("else") {
		return loop
	}
	return p.node(blockNode, "", loop.at, loop, p.node(maybeNode, "", loop.at, p.suite()))
}

func (p *pythonParser) tryStatement() *node {
	try := p.node(maybeNode, "", p.peek().at, p.suite())
	for p.accept("except") || p.accept("else") || p.accept("finally") {
		for !p.is(":") && p.peek().kind != endToken && p.peek().kind != newlineToken {
			p.take()
		}
		try.kids = append(try.kids, p.suite())
	}
	return try
}

func (p *pythonParser) withStatement() *node {
	block := p.node(blockNode, "", p.peek().at)
	for more := true; more; more = p.accept(",") {
		block.kids = append(block.kids, p.withAlias(p.expression()))
	}
	block.kids = append(block.kids, p.suite())
	return block
}

func (p *pythonParser) withAlias(item *node) *node {
	if !p.accept("as") {
		return item
	}
	return p.node(assignNode, "", item.at, p.primary(), item)
}

func (p *pythonParser) simpleStatements() *node {
	statement := p.simpleStatement()
	if p.is(";") {
		statement = p.node(blockNode, "", statement.at, statement)
	}
	for p.accept(";") && p.peek().kind != newlineToken {
		statement.kids = append(statement.kids, p.simpleStatement())
	}
	if p.peek().kind == newlineToken {
		p.take()
	} else {
		p.failed = true
	}
	return statement
}

func (p *pythonParser) simpleStatement() *node {
	at := p.peek().at
	switch {
	case p.accept("import"):
		return p.importStatement()
	case p.accept("from"):
		return p.fromStatement()
	case p.accept("return"):
		return p.node(returnNode, "", at, p.expressions())
	case p.accept("global") || p.accept("nonlocal"):
		return p.node(globalNode, "", at, p.arguments("")...)
	case p.accept("assert"):
		return p.node(assertNode, "", at, p.arguments("")...)
	case p.accept("raise") || p.accept("del") || p.isOldPrint():
		rest := p.node(otherNode, "", at, p.expressions())
		if p.accept("from") {
			p.expression()
		}
		return rest
	}
	return p.assignment()
}

// isOldPrint takes the start of Python 2's print statement.
func (p *pythonParser) isOldPrint() bool {
	if !p.is("print") {
		return false
	}
	p.take()
	if !p.accept(">>") {
		p.accept("=")
	}
	return true
}

func (p *pythonParser) assignment() *node {
	left := p.expressions()
	if p.accept(":") {
		p.expression()
		if !p.is("=") {
			return p.node(otherNode, "", left.at)
		}
	}
	if t := p.peek(); t.kind == operatorToken && len(t.text) > 1 && t.text[len(t.text)-1] == '=' {
		p.take()
		return p.node(assignNode, "", left.at, left, p.node(operatorNode, t.text[:len(t.text)-1], left.at, left, p.expressions()))
	}
	if !p.accept("=") {
		return left
	}
	p.enter()
	defer p.leave()
	return p.node(assignNode, "", left.at, left, p.assignment())
}

func (p *pythonParser) dottedName() (name string) {
	const maxLength = 200
	for len(name) < maxLength && !p.is("import") && !p.is("as") {
		if !p.is(".") && !p.is("...") && p.peek().kind != nameToken {
			break
		}
		name += p.take().text
	}
	return name
}

func (p *pythonParser) alias() []*node {
	if !p.accept("as") {
		return nil
	}
	name := p.take()
	return []*node{p.node(nameNode, name.text, name.at)}
}

func (p *pythonParser) importStatement() *node {
	block := p.node(blockNode, "", p.peek().at)
	for more := true; more; more = p.accept(",") {
		at := p.peek().at
		block.kids = append(block.kids, p.node(importNode, p.dottedName(), at, p.alias()...))
	}
	return block
}

func (p *pythonParser) fromStatement() *node {
	at := p.peek().at
	from := p.node(fromNode, p.dottedName(), at)
	p.expect("import")
	p.accept("(")
	for more := true; more && !p.is(")"); more = p.accept(",") {
		name := p.take()
		from.kids = append(from.kids, p.node(keywordNode, name.text, name.at, p.alias()...))
	}
	p.accept(")")
	return from
}
