package code

import "strings"

// rParser reads R. Its operators get Python's names where they mean the same.
type rParser struct {
	parser
	// inBrackets says that a line break means nothing here.
	inBrackets bool
}

// parseR returns a file's statements, and whether all of it was understood.
func parseR(source string, firstLine int) (*node, bool) {
	p := &rParser{parser: parser{tokens: scan(R, source, firstLine).tokens}}
	file := p.statements("")
	return file, !p.failed
}

func (p *rParser) skipNewlines() {
	for p.peek().kind == newlineToken {
		p.take()
	}
}

func (p *rParser) statements(end string) *node {
	block := p.node(blockNode, "", p.peek().at)
	for {
		p.skipNewlines()
		switch {
		case p.peek().kind == endToken:
			p.failed = p.failed || end != ""
			return block
		case end != "" && p.accept(end):
			return block
		case !p.accept(";"):
			block.kids = append(block.kids, p.binary(equalsLevel))
		}
	}
}

// Levels of R's operators, from the loosest.
const (
	equalsLevel = iota + 1
	arrowLevel
	formulaLevel
	rOrLevel
	rAndLevel
	rComparisonLevel
	rSumLevel
	rProductLevel
	pipeLevel
	rangeLevel
	powerLevel
)

func rOperator(t token) (name string, level int) {
	if t.kind != operatorToken {
		return "", 0
	}
	switch t.text {
	case "=":
		return "<-", equalsLevel
	case "<-", "<<-", "->", "->>", ":=":
		return t.text, arrowLevel
	case "~", "?":
		return t.text, formulaLevel
	case "||", "|":
		return "or", rOrLevel
	case "&&", "&":
		return "and", rAndLevel
	case "<", ">", "<=", ">=", "==", "!=":
		return t.text, rComparisonLevel
	case "+", "-":
		return t.text, rSumLevel
	case "*", "/":
		return t.text, rProductLevel
	case "%/%":
		return "//", pipeLevel
	case "%*%":
		return "@", pipeLevel
	case ":":
		return t.text, rangeLevel
	case "^", "**":
		return "**", powerLevel
	}
	if t.text == "|>" || strings.HasPrefix(t.text, "%") {
		return t.text, pipeLevel
	}
	return "", 0
}

func (p *rParser) binary(level int) *node {
	p.enter()
	defer p.leave()
	left := p.unary()
	for {
		if p.inBrackets {
			p.skipNewlines()
		}
		name, own := rOperator(p.peek())
		if own < level {
			return left
		}
		at := p.take().at
		switch name {
		case "<-", "<<-":
			left = p.node(assignNode, name, left.at, left, p.binary(own))
		case "->", "->>":
			left = p.node(assignNode, "<-", left.at, p.binary(own+1), left)
		default:
			left = p.piped(p.node(operatorNode, name, at, left, p.binary(own+1)))
		}
	}
}

// piped turns x |> f(y) into f(x, y).
func (p *rParser) piped(n *node) *node {
	from, to := n.kids[0], n.kids[1]
	switch {
	case n.text != "|>" && n.text != "%>%":
		return n
	case to.kind != callNode:
		return p.node(callNode, "", to.at, to, from)
	}
	return p.node(callNode, "", to.at, append([]*node{to.kids[0], from}, to.kids[1:]...)...)
}

func (p *rParser) unary() *node {
	p.skipNewlines()
	t := p.peek()
	switch {
	case p.accept("!"):
		return p.node(operatorNode, "not", t.at, p.binary(rComparisonLevel))
	case p.accept("-") || p.accept("+"):
		return p.node(operatorNode, t.text, t.at, p.binary(powerLevel))
	case p.accept("~") || p.accept("?"):
		return p.node(otherNode, "", t.at, p.binary(rOrLevel))
	}
	return p.postfix(p.atom())
}

func (p *rParser) postfix(n *node) *node {
	for {
		switch {
		case p.accept("$") || p.accept("@"):
			p.skipNewlines()
			name := p.atom()
			n = p.node(attributeNode, name.text, name.at, n)
		case p.accept("::") || p.accept(":::"):
			p.skipNewlines()
			name := p.take()
			n = p.node(nameNode, n.text+"::"+name.text, name.at)
		case p.accept("("):
			n = p.node(callNode, "", n.at, append([]*node{n}, p.arguments(")")...)...)
		case p.accept("["):
			n = p.node(indexNode, "", n.at, n, p.subscript())
		default:
			return n
		}
	}
}

func (p *rParser) subscript() *node {
	at := p.peek().at
	isDouble := p.accept("[")
	items := p.arguments("]")
	if isDouble {
		p.skipNewlines()
		p.expect("]")
	}
	if len(items) == 1 && items[0].kind != keywordNode {
		return items[0]
	}
	return p.node(otherNode, "", at, items...)
}

func (p *rParser) arguments(end string) (all []*node) {
	outer := p.inBrackets
	p.inBrackets = true
	defer func() { p.inBrackets = outer }()
	for p.skipNewlines(); !p.failed && !p.accept(end); p.skipNewlines() {
		if p.is(",") {
			all = append(all, p.node(otherNode, "", p.take().at))
			continue
		}
		all = append(all, p.argument(end))
		if !p.is(end) {
			p.expect(",")
		}
	}
	return all
}

func (p *rParser) argument(end string) *node {
	item := p.binary(arrowLevel)
	if !p.accept("=") {
		return item
	}
	p.skipNewlines()
	if p.is(",") || p.is(end) {
		return p.node(keywordNode, item.text, item.at, p.node(otherNode, "", item.at))
	}
	return p.node(keywordNode, item.text, item.at, p.binary(equalsLevel))
}

// bracketed reads what stands between round brackets, where that is one thing.
func (p *rParser) bracketed() *node {
	p.skipNewlines()
	p.expect("(")
	outer := p.inBrackets
	p.inBrackets = true
	inner := p.binary(equalsLevel)
	if p.accept("in") {
		inner = p.node(listNode, "", inner.at, inner, p.binary(equalsLevel))
	}
	p.inBrackets = outer
	p.expect(")")
	return inner
}

func (p *rParser) atom() *node {
	t := p.peek()
	switch {
	case p.accept("function") || p.accept(`\`):
		return p.function()
	case p.accept("if"):
		return p.ifExpression()
	case p.accept("for"):
		head := p.bracketed()
		if head.kind != listNode {
			p.failed = true
			return head
		}
		return p.node(loopNode, "", t.at, head.kids[0], head.kids[1], p.binary(equalsLevel))
	case p.accept("while"):
		return p.node(loopNode, "", t.at, p.node(listNode, "", t.at), p.bracketed(), p.binary(equalsLevel))
	case p.accept("repeat"):
		return p.node(loopNode, "", t.at, p.node(listNode, "", t.at), p.node(otherNode, "", t.at), p.binary(equalsLevel))
	case p.is("("):
		return p.bracketed()
	case p.accept("{"):
		outer := p.inBrackets
		p.inBrackets = false
		defer func() { p.inBrackets = outer }()
		return p.statements("}")
	case t.kind == nameToken || t.kind == formatToken:
		return p.node(nameNode, p.take().text, t.at)
	case t.kind == numberToken:
		return p.node(numberNode, strings.TrimSuffix(p.take().text, "L"), t.at)
	case t.kind == stringToken:
		return p.node(stringNode, p.take().text, t.at)
	}
	p.failed = true
	return p.node(otherNode, "", t.at)
}

func (p *rParser) function() *node {
	at := p.peek().at
	p.expect("(")
	parameters := p.arguments(")")
	for _, parameter := range parameters {
		if parameter.kind != keywordNode {
			parameter.kind, parameter.kids = keywordNode, nil
		}
	}
	return p.node(functionNode, "", at, p.node(listNode, "", at, parameters...), p.node(returnNode, "", at, p.binary(equalsLevel)))
}

func (p *rParser) ifExpression() *node {
	at := p.peek().at
	n := p.node(ifNode, "", at, p.bracketed(), p.binary(equalsLevel), p.node(blockNode, "", at))
	before := p.next
	p.skipNewlines()
	if p.accept("else") {
		n.kids[2] = p.binary(equalsLevel)
	} else {
		p.next = before
	}
	return n
}
