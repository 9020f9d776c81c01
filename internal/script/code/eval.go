package code

import (
	"slices"
	"strings"

	"jobcoach/internal/script/shell"
)

// evaluator follows code once, with what is known of its values. Where a condition is unknown it
// takes both ways, and what they set differently becomes unknown.
type evaluator struct {
	Program
	model *Model
	facts facts
	scope *object
	// branch numbers the innermost piece of code that may not run, or may run again.
	branch, branches int
	// doubts counts the unknown conditions on the way here.
	doubts int
	// results collects what the present function returns, and returned says that it has.
	results  []value
	returned bool

	modules     map[string]*module
	definitions []*definition
	// settings holds the parsed options and the files of settings, the latest last.
	settings []*object
	// stored holds the names of the fields that code has assigned.
	stored map[string]bool
	depth  int
}

func newEvaluator(p Program) *evaluator {
	return &evaluator{
		Program: p, model: &Model{Complete: true, Variables: map[string]bool{}},
		modules: map[string]*module{}, stored: map[string]bool{}, facts: facts{libraries: map[string]bool{}, attributes: map[string]bool{}},
	}
}

func (e *evaluator) eval(n *node) value {
	e.Budget.steps++
	if e.Budget.IsSpent() || e.depth > 5*maxDepth {
		e.model.Complete = false
		return value{}
	}
	e.depth++
	v := e.evalKind(n)
	e.depth--
	return v
}

func (e *evaluator) evalKind(n *node) value {
	switch n.kind {
	case nameNode:
		return e.mention(e.lookUp(n.text))
	case numberNode:
		return value{kind: textValue, text: n.text, at: n.at}.asNumber()
	case stringNode, formatNode:
		return e.literal(n)
	case attributeNode:
		return e.mention(e.attribute(e.eval(n.kids[0]), n.text))
	case indexNode:
		return e.index(e.eval(n.kids[0]), e.eval(n.kids[1]), n)
	case callNode:
		return e.call(n)
	case operatorNode:
		return e.operator(n)
	case listNode:
		return e.list(n)
	case dictNode:
		return e.dict(n)
	case blockNode:
		return e.block(n)
	case ifNode:
		return e.choose(n)
	case assignNode:
		return e.assignment(n)
	case functionNode, classNode:
		return e.define(n)
	default:
		e.statement(n)
		return value{}
	}
}

func (e *evaluator) statement(n *node) {
	switch n.kind {
	case loopNode:
		e.loop(n)
	case maybeNode:
		for _, block := range n.kids {
			e.perhaps(func() { e.eval(block) })
		}
	case returnNode:
		result := e.eval(n.kids[0])
		if !e.returned {
			e.results = append(e.results, result)
		}
		e.returned = true
	case importNode:
		e.importModule(n)
	case fromNode:
		e.importFrom(n)
	case globalNode:
		for _, name := range n.kids {
			e.scope.globals = append(e.scope.globals, name.text)
		}
	case assertNode:
		e.assertion(n)
	default:
		for _, kid := range n.kids {
			e.eval(kid)
		}
	}
}

func (e *evaluator) block(n *node) (last value) {
	for _, statement := range n.kids {
		if e.returned {
			break
		}
		last = e.eval(statement)
	}
	return last
}

// inBranch follows code that may be left out or repeated.
func (e *evaluator) inBranch(f func()) {
	outer, returned := e.branch, e.returned
	e.branches++
	e.branch = e.branches
	f()
	e.branch, e.returned = outer, returned
}

// perhaps follows code of which it is unknown whether it runs.
func (e *evaluator) perhaps(f func()) {
	e.doubts++
	e.inBranch(f)
	e.doubts--
}

func (e *evaluator) choose(n *node) value {
	holds, known := e.eval(n.kids[0]).truth()
	switch {
	case known && holds:
		return e.eval(n.kids[1])
	case known:
		return e.eval(n.kids[2])
	}
	var first, second value
	results := len(e.results)
	e.perhaps(func() { first = e.eval(n.kids[1]) })
	e.perhaps(func() { second = e.eval(n.kids[2]) })
	if len(e.results) > results {
		e.doubts++ // The rest of the function runs only if it did not return here.
	}
	return either(first, second)
}

func (e *evaluator) loop(n *node) {
	e.forgetAssigned(n.kids[2], 0)
	e.eval(n.kids[1])
	e.inBranch(func() {
		outer := len(e.facts.loopNames)
		for _, target := range append([]*node{n.kids[0]}, n.kids[0].kids...) {
			e.facts.loopNames = append(e.facts.loopNames, target.text)
		}
		e.assign(n.kids[0], value{}, "")
		e.eval(n.kids[2])
		e.facts.loopNames = e.facts.loopNames[:outer]
	})
}

// forgetAssigned is for a loop, whose later rounds find other values.
func (e *evaluator) forgetAssigned(n *node, depth int) {
	e.Budget.steps++
	if depth > maxDepth || e.Budget.IsSpent() || n.kind == functionNode {
		return
	}
	if n.kind == assignNode {
		for _, target := range append([]*node{n.kids[0]}, n.kids[0].kids...) {
			if b := e.scope.fields[target.text]; b != nil && target.kind == nameNode && b.isScalar() {
				b.value = value{}
			}
		}
	}
	for _, kid := range n.kids {
		e.forgetAssigned(kid, depth+1)
	}
}

func (e *evaluator) literal(n *node) value {
	v := value{kind: textValue, text: n.text, at: n.at}
	if n.kind == formatNode {
		field := value{}
		for _, kid := range n.kids {
			field = e.eval(kid)
		}
		if before, _, hasField := strings.Cut(n.text, "{"); before == "cuda:" && hasField {
			v = textOf(before+field.asText()).derived(field, v)
		} else if hasField {
			v.text = before + shell.Unknown + n.text[strings.LastIndexByte(n.text, '}')+1:]
		}
		e.noteDevice(v)
	}
	e.noteText(v.text)
	return v
}

func (e *evaluator) list(n *node) value {
	all := list(make([]value, len(n.kids)))
	for i, kid := range n.kids {
		all.object.items[i] = e.eval(kid)
		all.object.isOpen = all.object.isOpen || kid.kind == starNode || kid.kind == loopNode
	}
	return all
}

func (e *evaluator) dict(n *node) value {
	dict := newObject(nil)
	for pair := range slices.Chunk(n.kids, 2) {
		key, v := e.eval(pair[0]), e.eval(pair[1])
		if key.isKnownText() {
			e.setField(dict, key.text, v)
		}
	}
	return dict.asValue()
}

func (e *evaluator) assignment(n *node) value {
	v := e.eval(n.kids[1])
	e.assign(n.kids[0], v, n.text)
	return v
}

func (e *evaluator) assign(target *node, v value, operator string) {
	switch target.kind {
	case nameNode, stringNode:
		e.set(e.scopeFor(target.text, operator), target.text, v)
	case listNode:
		isMatched := v.kind == listValue && !v.object.isOpen && len(v.object.items) == len(target.kids)
		for i, part := range target.kids {
			var item value
			if isMatched {
				item = v.object.items[i]
			}
			e.assign(part, item, operator)
		}
	case starNode:
		e.assign(target.kids[0], value{}, operator)
	case attributeNode:
		e.store(e.eval(target.kids[0]), textOf(target.text), v, target)
	case indexNode:
		e.store(e.eval(target.kids[0]), e.eval(target.kids[1]), v, target)
	default:
		e.eval(target)
	}
}

// scopeFor returns the scope that an assignment to a name changes.
func (e *evaluator) scopeFor(name, operator string) *object {
	scope := e.scope
	if operator != "<<-" && !slices.Contains(scope.globals, name) {
		return scope
	}
	for scope.outer != nil {
		scope = scope.outer
		if scope.fields[name] != nil {
			break
		}
	}
	return scope
}

// set replaces a value only where the assignment is sure to come after the one before.
func (e *evaluator) set(o *object, name string, v value) {
	old := o.fields[name]
	switch {
	case old == nil:
		o.fields[name] = &binding{v, e.branch}
	case old.branch >= e.branch:
		*old = binding{v, e.branch}
	default:
		old.value = either(old.value, v)
	}
}

func (e *evaluator) setField(o *object, name string, v value) {
	v.mayChange = v.mayChange || !v.isChosen && !v.fromJob
	e.set(o, name, v)
}

// store is an assignment to a field or an item.
func (e *evaluator) store(into, key, v value, at *node) {
	if key.isKnownText() {
		e.stored[key.text] = e.stored[key.text] || at.kind != attributeNode || at.kids[0].text != "self"
	}
	switch {
	case into.kind == libraryValue && into.text == "os.environ":
		e.setVariable(key, v, at)
	case into.object == nil || into.kind == functionValue:
	case key.isKnownText() && into.object.fields != nil:
		e.setField(into.object, key.text, v)
	default:
		into.object.forget()
	}
}

func (e *evaluator) lookUp(name string) value {
	for scope := e.scope; scope != nil; scope = scope.outer {
		if b := scope.fields[name]; b != nil {
			return b.value
		}
		if scope.module != nil && scope.module.starLibrary != "" && !isPythonBuiltIn(name) {
			return library(scope.module.starLibrary + "." + name)
		}
	}
	switch name {
	case "True", "TRUE", "T":
		return truthOf(true)
	case "False", "FALSE", "F":
		return truthOf(false)
	case "None", "NULL":
		return value{kind: noneValue}
	}
	if pkg, function, isQualified := strings.Cut(name, "::"); isQualified {
		e.facts.libraries[pkg] = true
		name = function
	}
	return library("." + name)
}

func (e *evaluator) attribute(of value, name string) value {
	e.facts.attributes[name] = true
	switch of.kind {
	case libraryValue:
		return e.libraryAttribute(of.text, name)
	case objectValue, classValue:
		return e.field(of, name)
	case unknownValue:
		return library("?." + name)
	default:
		return value{}
	}
}

func (e *evaluator) index(of, key value, n *node) value {
	position, isNumber := key.asInt()
	if e.Language == R {
		position--
	} else if isNumber && of.kind == listValue {
		e.checkPosition(position, n)
	}
	e.checkPick(of, key, position, n)
	switch {
	case of.kind == libraryValue && of.text == "os.environ":
		return e.requiredVariable(key, n)
	case of.kind == objectValue && key.isKnownText():
		return e.field(of, key.text)
	case of.kind == listValue && isNumber && of.object.hasItem(position):
		return of.object.items[position]
	case key.isKnownText():
		return library("?." + key.text)
	}
	return value{}
}
