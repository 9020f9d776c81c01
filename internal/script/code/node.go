package code

import "jobcoach/internal/text"

// node is a piece of Python or R. Both parsers give the same kinds, so one evaluator serves both.
type node struct {
	kind nodeKind
	text string
	kids []*node
	at   text.Span
}

type nodeKind uint8

// The kinds, with the meaning of text and kids.
const (
	// otherNode has kids that run, and an unknown value.
	otherNode nodeKind = iota
	nameNode
	numberNode
	stringNode
	// formatNode is an f-string: text is as written, and kids are the expressions in it.
	formatNode
	// attributeNode is kids[0].text, or kids[0]$text.
	attributeNode
	// indexNode is kids[0][kids[1]].
	indexNode
	// callNode calls kids[0] with the other kids.
	callNode
	// keywordNode is the argument or parameter text, with any value or default in kids[0].
	keywordNode
	// starNode is *kids[0] or **kids[0], by text.
	starNode
	// operatorNode applies text to one kid or two.
	operatorNode
	listNode
	// dictNode has keys and values in turn.
	dictNode
	blockNode
	// ifNode has a condition, and what runs or results if it holds and if it does not.
	ifNode
	// loopNode has the target, what it runs over, and the body.
	loopNode
	// maybeNode has blocks that may stop early or not run, as in try.
	maybeNode
	// assignNode gives kids[0] the value of kids[1]. Text is "<<-" where it reaches an outer scope.
	assignNode
	// functionNode has its parameters, its body, and then its decorators.
	functionNode
	// classNode has its bases, its body, and then its decorators.
	classNode
	returnNode
	// importNode binds the module text to the name in kids[0], or its first part to itself.
	importNode
	// fromNode takes keywordNodes from the module text: each has a name, and its new name as a kid.
	fromNode
	// globalNode declares the names in kids as the module's.
	globalNode
	assertNode
)

// maxDepth bounds nesting, in the parsers and in the evaluator.
const maxDepth = 200

type tokenKind uint8

const (
	endToken tokenKind = iota
	nameToken
	numberToken
	stringToken
	// formatToken is an f-string, or what stands between backquotes: a name in R, a command in Julia.
	formatToken
	operatorToken
	newlineToken
	indentToken
	dedentToken
)

type token struct {
	kind tokenKind
	// text is a string's content without its quotes.
	text string
	at   text.Span
}

// parser holds what the parsers of both languages share.
type parser struct {
	tokens []token
	next   int
	depth  int
	// failed says that the statement being read has a mistake, or syntax that we do not know.
	failed bool
	// skipped says that some statement was left out for that.
	skipped bool
	spare   []node
}

func (p *parser) peek() token {
	if p.failed || p.next >= len(p.tokens) {
		return token{}
	}
	return p.tokens[p.next]
}

func (p *parser) take() token {
	t := p.peek()
	if t.kind != endToken {
		p.next++
	}
	return t
}

// is reports whether the next token is a keyword or an operator.
func (p *parser) is(word string) bool {
	t := p.peek()
	return t.text == word && (t.kind == operatorToken || t.kind == nameToken)
}

func (p *parser) accept(word string) bool {
	found := p.is(word)
	if found {
		p.next++
	}
	return found
}

func (p *parser) expect(word string) {
	if !p.accept(word) {
		p.failed = true
	}
}

// node allocates in batches: a submission waits for this.
func (p *parser) node(kind nodeKind, word string, at text.Span, kids ...*node) *node {
	if len(p.spare) == 0 {
		p.spare = make([]node, min(len(p.tokens)/2+8, 512))
	}
	n := &p.spare[0]
	p.spare = p.spare[1:]
	*n = node{kind, word, kids, at}
	return n
}

// enter counts a level of nesting, which leave takes back.
func (p *parser) enter() {
	p.depth++
	p.failed = p.failed || p.depth > maxDepth
}

func (p *parser) leave() { p.depth-- }
