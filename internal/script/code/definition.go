package code

import (
	"slices"
	"strings"
)

// maxRuns is how often a function is followed with the arguments of a call. The last time stands for all later calls.
const maxRuns = 6

// definition is a function or a class of the user's.
type definition struct {
	node *node
	// scope is where a function stands, or a class's own.
	scope *object
	// class is set for a method. A class has its bases, and the instance that was made last.
	class    *definition
	bases    []value
	instance *object

	isMentioned bool
	runs        int
	// options are those that decorators of click's give it, and settings what Hydra's does.
	options  *optionParser
	settings *value
}

func (e *evaluator) define(n *node) value {
	d := &definition{node: n, scope: e.scope, class: e.scope.definition}
	v := value{kind: functionValue, object: &object{definition: d}}
	if n.kind == classNode {
		v = e.defineClass(d)
	}
	e.definitions = append(e.definitions, d)
	// A function without a name is there to be used, and a decorator may hand one to a library.
	d.isMentioned = n.text == "" && e.Language == Python || len(n.kids) > 2 && d.class == nil
	for _, decorator := range n.kids[2:] {
		e.decorate(d, decorator)
	}
	if n.text != "" {
		e.set(e.scope, n.text, v)
	}
	return v
}

func (e *evaluator) defineClass(d *definition) value {
	d.class = nil
	for _, base := range d.node.kids[0].kids {
		d.bases = append(d.bases, e.eval(base))
	}
	outer := e.scope
	d.scope = newObject(outer)
	d.scope.definition = d
	e.scope = d.scope
	e.eval(d.node.kids[1])
	e.scope = outer
	return value{kind: classValue, object: d.scope}
}

// mention notes that code which runs has named a value. A library may call it later.
func (e *evaluator) mention(v value) value {
	switch {
	case v.kind == functionValue || v.kind == classValue:
		v.object.definition.isMentioned = true
	case v.kind == libraryValue && v.text[0] != '.' && v.text[0] != '?':
		e.noteLibrary(v.text)
	}
	return v
}

// field looks in an object, and then in its class.
func (e *evaluator) field(of value, name string) value {
	o := of.object
	if b := o.fields[name]; b != nil && of.kind == objectValue {
		return b.value
	}
	if o.module != nil {
		return e.submodule(o.module, name)
	}
	class := o.definition
	if o.outer != nil && of.kind == objectValue {
		class = o.outer.definition
	}
	v, found := inClass(class, name, 0)
	if !found || o.isOpen && v.kind != functionValue {
		return library("?." + name)
	}
	if v.kind == functionValue && of.kind == objectValue {
		v.object = &object{definition: v.object.definition, self: o}
	}
	v.mayChange = true
	return v
}

func inClass(class *definition, name string, depth int) (value, bool) {
	const maxBases = 6
	if class == nil || depth > maxBases {
		return value{}, false
	}
	if b := class.scope.fields[name]; b != nil {
		return b.value, true
	}
	return inBases(class, name, depth)
}

func inBases(class *definition, name string, depth int) (value, bool) {
	for _, base := range class.bases[:min(len(class.bases), 3)] {
		if base.kind != classValue {
			continue
		}
		if v, found := inClass(base.object.definition, name, depth+1); found {
			return v, true
		}
	}
	return value{}, false
}

func (e *evaluator) instantiate(class *object, c *call) value {
	instance := newObject(class)
	class.definition.instance = instance
	if constructor := e.field(instance.asValue(), "__init__"); constructor.kind == functionValue {
		e.invoke(constructor.object, c)
		return instance.asValue()
	}
	for name, v := range c.keywords {
		e.setField(instance, name, v) // as a dataclass does
	}
	instance.isOpen = c.hasRest || len(c.positional) > 0 || len(class.definition.bases) > 0
	return instance.asValue()
}

// super returns a method of the bases of the class that the present method belongs to.
func (e *evaluator) super(name string) value {
	method := e.scope
	if method.self == nil || method.outer.definition == nil {
		return library("?." + name)
	}
	class := method.outer.definition
	if v, found := inBases(class, name, 0); found && v.kind == functionValue {
		v.object = &object{definition: v.object.definition, self: method.self}
		return v
	}
	if len(class.bases) > 0 && class.bases[0].kind == libraryValue && name == "__init__" {
		return class.bases[0]
	}
	return library("?." + name)
}

// invoke follows a function of the user's, and returns its result.
func (e *evaluator) invoke(function *object, c *call) (result value) {
	d := function.definition
	d.runs++
	switch {
	case d.runs > maxRuns:
		return value{}
	case d.runs == maxRuns:
		e.perhaps(func() { e.runBody(d, function.self, &call{hasRest: true}) })
		return value{}
	case d.options != nil:
		c = &call{keywords: valuesOf(e.parseOptions(d.options).object)}
	case d.settings != nil:
		c = &call{positional: []value{*d.settings}}
	}
	return e.runBody(d, function.self, c)
}

func (e *evaluator) runBody(d *definition, self *object, c *call) (result value) {
	scope, results, returned, doubts := e.scope, e.results, e.returned, e.doubts
	e.scope, e.results, e.returned = newObject(d.scope), nil, false
	e.scope.self = self
	e.bind(d, self, c)
	e.eval(d.node.kids[1])
	for i, v := range e.results {
		if i > 0 {
			v = either(result, v)
		}
		result = v
	}
	e.scope, e.results, e.returned, e.doubts = scope, results, returned, doubts
	return result
}

// bind gives a function's parameters the arguments of a call.
func (e *evaluator) bind(d *definition, self *object, c *call) {
	positional := c.positional
	parameters := d.node.kids[0].kids
	if len(parameters) > 0 && self != nil && parameters[0].text == "self" {
		positional = append([]value{self.asValue()}, positional...)
	} else if len(parameters) > 0 && parameters[0].text == "cls" {
		positional = append([]value{{}}, positional...)
	}
	for _, parameter := range parameters {
		v, isNamed := c.keywords[parameter.text]
		switch {
		case strings.HasPrefix(parameter.text, "*") || parameter.text == "...":
			positional = nil
		case isNamed:
		case len(positional) > 0:
			v, positional = positional[0], positional[1:]
		case len(parameter.kids) > 0 && !c.hasRest:
			v = e.eval(parameter.kids[0])
		case len(parameter.kids) > 0:
			e.perhaps(func() { e.eval(parameter.kids[0]) })
		}
		e.set(e.scope, strings.TrimLeft(parameter.text, "*"), v)
	}
}

// runMentioned follows the functions that no call has reached, but that a library may call:
// those that were handed to one, and the methods of classes in use.
func (e *evaluator) runMentioned() {
	for again := true; again && !e.Budget.IsSpent(); {
		again = false
		for _, d := range slices.Clone(e.definitions) {
			isLive := d.isMentioned || e.facts.callsByName || d.class != nil && d.class.isMentioned
			if isLive && d.runs == 0 && d.node.kind == functionNode {
				again = true
				e.facts.isInUncalledMethod = !d.isMentioned && !e.mayBeCalled(d)
				e.perhaps(func() { e.invoke(&object{definition: d, self: instanceFor(d)}, &call{hasRest: true}) })
			}
		}
	}
}

// mayBeCalled is true of a method that code names, and of one that Python or a framework calls by itself.
func (e *evaluator) mayBeCalled(d *definition) bool {
	name := d.node.text
	isHook := strings.HasPrefix(name, "__") || strings.HasSuffix(name, "_dataloader") || isOneOf(name, "setup prepare_data run forward")
	return d.class != nil && d.class.isMentioned && (isHook || e.facts.attributes[name])
}

// instanceFor gives a method of a base class an empty instance.
func instanceFor(method *definition) *object {
	switch {
	case method.class == nil:
		return nil
	case method.class.instance == nil:
		method.class.instance = newObject(method.class.scope)
		method.class.instance.isOpen = true
	}
	return method.class.instance
}
