package code

import (
	"strings"

	"jobcoach/internal/text"
)

// Levels of Python's operators, from the loosest.
const (
	orLevel = iota + 1
	andLevel
	notLevel
	comparisonLevel
	bitLevel
	sumLevel
	productLevel
	signLevel
)

func pythonLevel(t token) int {
	if t.kind != operatorToken && t.kind != nameToken {
		return 0
	}
	switch t.text {
	case "or":
		return orLevel
	case "and":
		return andLevel
	case "<", ">", "<=", ">=", "==", "!=", "in", "not", "is":
		return comparisonLevel
	case "|", "^", "&", "<<", ">>":
		return bitLevel
	case "+", "-":
		return sumLevel
	case "*", "/", "//", "%", "@":
		return productLevel
	case "**":
		return signLevel
	}
	return 0
}

func (p *pythonParser) startsExpression() bool {
	switch t := p.peek(); t.kind {
	case nameToken:
		return t.text != "in" && t.text != "for" && t.text != "from"
	case operatorToken:
		return isOneOf(t.text, "( [ { - + ~ * ** ...")
	default:
		return t.kind != endToken && t.kind < newlineToken
	}
}

// expressions reads none, one, or several as a list.
func (p *pythonParser) expressions() *node { return p.commaList(p.expression) }

// targets stops before the "in" of a loop.
func (p *pythonParser) targets() *node {
	return p.commaList(func() *node { return p.binary(bitLevel) })
}

func (p *pythonParser) commaList(item func() *node) *node {
	at := p.peek().at
	if !p.startsExpression() {
		return p.node(nameNode, "None", at)
	}
	first := item()
	if !p.is(",") {
		return first
	}
	list := p.node(listNode, "", at, first)
	for p.accept(",") && p.startsExpression() {
		list.kids = append(list.kids, item())
	}
	return list
}

func (p *pythonParser) expression() *node {
	p.enter()
	defer p.leave()
	at := p.peek().at
	switch {
	case p.accept("lambda"):
		parameters := p.node(listNode, "", at, p.parameters(":")...)
		return p.node(functionNode, "", at, parameters, p.node(returnNode, "", at, p.expression()))
	case p.accept("yield"):
		p.accept("from")
		return p.node(otherNode, "", at, p.expressions())
	}
	value := p.binary(orLevel)
	switch {
	case p.accept(":="):
		return p.node(assignNode, "", at, value, p.expression())
	case p.accept("if"):
		condition := p.binary(orLevel)
		p.expect("else")
		return p.node(ifNode, "", at, condition, value, p.expression())
	}
	return value
}

// binary reads the operators of a level, and those that bind tighter.
func (p *pythonParser) binary(level int) *node {
	left := p.unary()
	for pythonLevel(p.peek()) >= level {
		t := p.take()
		tighter := pythonLevel(t) + 1
		if t.text == "not" || t.text == "is" && p.is("not") {
			t.text += " " + p.take().text
		}
		left = p.node(operatorNode, t.text, t.at, left, p.binary(tighter))
	}
	return left
}

func (p *pythonParser) unary() *node {
	p.enter()
	defer p.leave()
	t := p.peek()
	switch {
	case p.accept("not"):
		return p.node(operatorNode, t.text, t.at, p.binary(comparisonLevel))
	case p.accept("-") || p.accept("+") || p.accept("~") || p.accept("await"):
		return p.node(operatorNode, t.text, t.at, p.binary(signLevel))
	case p.accept("*") || p.accept("**"):
		return p.node(starNode, t.text, t.at, p.binary(bitLevel))
	}
	return p.primary()
}

func (p *pythonParser) primary() *node {
	n := p.atom()
	for {
		switch {
		case p.accept("."):
			name := p.take()
			n = p.node(attributeNode, name.text, name.at, n)
		case p.accept("("):
			n = p.node(callNode, "", n.at, append([]*node{n}, p.arguments(")")...)...)
		case p.accept("["):
			n = p.node(indexNode, "", n.at, n, p.subscript())
		default:
			return n
		}
	}
}

func (p *pythonParser) subscript() *node {
	parts := p.node(otherNode, "", p.peek().at)
	isPlain := true
	for !p.failed && !p.accept("]") {
		if p.accept(":") || p.accept(",") {
			isPlain = false
		} else {
			parts.kids = append(parts.kids, p.expression())
		}
	}
	if isPlain && len(parts.kids) == 1 {
		return parts.kids[0]
	}
	return parts
}

// arguments reads a list up to a closing bracket, or with none up to the first item that no comma follows.
func (p *pythonParser) arguments(end string) (all []*node) {
	for more := true; more && !p.failed && !p.is(end); more = p.accept(",") {
		item := p.withAlias(p.expression())
		if item.kind == nameNode && p.accept("=") {
			item = p.node(keywordNode, item.text, item.at, p.expression())
		} else if end == "}" && p.accept(":") {
			item = p.node(dictNode, "", item.at, item, p.expression())
		}
		all = append(all, p.comprehension(item, 0))
	}
	if end != "" {
		p.expect(end)
	}
	return all
}

func (p *pythonParser) comprehension(item *node, depth int) *node {
	p.accept("async")
	if !p.is("for") || depth > maxDepth {
		return item
	}
	at := p.take().at
	target := p.targets()
	p.expect("in")
	over := p.binary(orLevel)
	body := p.node(otherNode, "", at)
	for p.accept("if") {
		body.kids = append(body.kids, p.binary(orLevel))
	}
	body.kids = append(body.kids, p.comprehension(item, depth+1))
	return p.node(loopNode, "", at, target, over, body)
}

func (p *pythonParser) atom() *node {
	t := p.peek()
	switch {
	case t.kind == nameToken:
		return p.node(nameNode, p.take().text, t.at)
	case t.kind == numberToken:
		return p.node(numberNode, p.take().text, t.at)
	case t.kind == stringToken || t.kind == formatToken:
		return p.joinedStrings()
	case p.accept("("):
		items := p.arguments(")")
		if len(items) == 1 && !p.failed && p.tokens[p.next-2].text != "," {
			return items[0]
		}
		return p.node(listNode, "", t.at, items...)
	case p.accept("["):
		return p.node(listNode, "", t.at, p.arguments("]")...)
	case p.accept("{"):
		return p.dict(t.at)
	}
	p.expect("...")
	return p.node(otherNode, "", t.at)
}

// dict takes a set, a comprehension and a dict with ** as unknown.
func (p *pythonParser) dict(at text.Span) *node {
	items := p.arguments("}")
	dict := p.node(dictNode, "", at)
	for _, item := range items {
		if item.kind != dictNode {
			return p.node(otherNode, "", at, items...)
		}
		dict.kids = append(dict.kids, item.kids...)
	}
	return dict
}

// joinedStrings reads literals that stand side by side.
func (p *pythonParser) joinedStrings() *node {
	const maxLength = 1000
	n := p.node(stringNode, "", p.peek().at)
	for p.peek().kind == stringToken || p.peek().kind == formatToken {
		t := p.take()
		if len(n.text) < maxLength {
			n.text += t.text
		}
		if t.kind == formatToken {
			n.kind = formatNode
			n.kids = append(n.kids, p.fields(t)...)
		}
	}
	return n
}

// fields returns the expressions of an f-string, where they call something or number a GPU.
func (p *pythonParser) fields(t token) (calls []*node) {
	for _, part := range strings.Split(t.text, "{")[1:] {
		field, _, _ := strings.Cut(part, "}")
		if !strings.Contains(field, "(") && !strings.HasPrefix(t.text, "cuda") {
			continue
		}
		inner := &pythonParser{parser{tokens: scan(Python, field, t.at.Line).tokens, depth: p.depth + maxDepth/4}}
		for i := range inner.tokens {
			inner.tokens[i].at = t.at
		}
		call := inner.expression()
		if !inner.failed {
			calls = append(calls, call)
		}
	}
	return calls
}
