package code

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"jobcoach/internal/script/shell"
)

func (e *evaluator) operator(n *node) value {
	left := e.eval(n.kids[0])
	if len(n.kids) == 1 {
		return unaryResult(n.text, left)
	}
	if n.text == "and" || n.text == "or" {
		return e.logical(n, left)
	}
	right := e.eval(n.kids[1])
	if n.text == "@" {
		e.facts.computesHeavily = true
	}
	if right.kind == libraryValue && right.text == "os.environ" {
		has := e.hasVariable(left)
		if n.text == "not in" {
			return unaryResult("not", has)
		}
		return has
	}
	result := cmp.Or(comparison(n.text, left, right), arithmetic(n.text, left, right))
	e.noteDevice(result)
	return result.derived(left, right)
}

func unaryResult(operator string, v value) value {
	holds, known := v.truth()
	switch {
	case operator == "not" && known:
		return truthOf(!holds).derived(v)
	case operator == "-" && v.kind == numberValue:
		v.number = -v.number
		return v
	}
	return value{}
}

func (e *evaluator) logical(n *node, left value) value {
	holds, known := left.truth()
	if known && holds == (n.text == "or") {
		return left
	}
	if known {
		return e.eval(n.kids[1])
	}
	var right value
	e.perhaps(func() { right = e.eval(n.kids[1]) })
	if holds, known := right.truth(); known && !holds && n.text == "and" {
		return right
	}
	if left.wholeNode != "" {
		return left // as in os.cpu_count() or 1
	}
	return either(value{}, right)
}

func comparison(operator string, a, b value) value {
	if operator == "in" || operator == "not in" || operator == "%in%" {
		return membership(a, b, operator == "not in")
	}
	isObject := a.kind == objectValue || a.kind == listValue || a.wholeNode != ""
	comparesWithNone := b.kind == noneValue && (isObject || a.kind == textValue)
	if !comparesWithNone && (!a.isScalar() || !b.isScalar()) {
		return value{}
	}
	isNumeric := func(v value) bool { return v.kind == numberValue || v.kind == boolValue }
	areNumbers := isNumeric(a) && isNumeric(b)
	areSame := a.equals(b) || areNumbers && a.number == b.number
	// R compares a number with a text as texts, and Python never finds them equal.
	isMixed := !areNumbers && a.kind != b.kind && a.kind != noneValue && b.kind != noneValue
	switch {
	case isMixed:
	case operator == "==" || operator == "is":
		return truthOf(areSame)
	case operator == "!=" || operator == "is not":
		return truthOf(!areSame)
	case !areNumbers:
	case operator == "<" || operator == ">=":
		return truthOf(a.number < b.number == (operator == "<"))
	case operator == ">" || operator == "<=":
		return truthOf(a.number > b.number == (operator == ">"))
	}
	return value{}
}

func membership(item, in value, negated bool) value {
	switch {
	case item.isKnownText() && in.isKnownText():
		return truthOf(strings.Contains(in.text, item.text) != negated)
	case !item.isScalar() || in.kind != listValue || in.object.isOpen || len(in.object.items) == 0:
		return value{}
	case slices.ContainsFunc(in.object.items, item.equals):
		return truthOf(!negated)
	case slices.ContainsFunc(in.object.items, func(v value) bool { return !v.isScalar() }):
		return value{}
	}
	return truthOf(negated)
}

func arithmetic(operator string, a, b value) value {
	switch {
	case a.kind == textValue || b.kind == textValue:
		return joinedText(operator, a, b)
	case a.wholeNode != "" && b.kind == numberValue && keepsScale(operator, b.number):
		return a
	case b.wholeNode != "" && a.kind == numberValue && operator == "*":
		return arithmetic(operator, b, a)
	case a.kind != numberValue || b.kind != numberValue:
		return value{}
	}
	switch operator {
	case "+":
		return value{kind: numberValue, number: a.number + b.number}
	case "-":
		return value{kind: numberValue, number: a.number - b.number}
	case "*":
		return value{kind: numberValue, number: a.number * b.number}
	case "/":
		return value{kind: numberValue, number: a.number / b.number}
	case "//":
		return value{kind: numberValue, number: math.Floor(a.number / b.number)}
	}
	return value{}
}

// keepsScale reports whether a node's count of cores is still most of them afterwards.
func keepsScale(operator string, by float64) bool {
	switch operator {
	case "+", "-":
		return by <= 4
	case "*":
		return by >= 0.5
	case "/", "//":
		return by <= 2
	}
	return false
}

func joinedText(operator string, a, b value) value {
	switch operator {
	case "+":
		return textOf(a.asText() + b.asText())
	case "/":
		return textOf(a.asText() + "/" + b.asText())
	case "%":
		before, _, _ := strings.Cut(a.asText(), "%")
		if before == "cuda:" {
			return textOf(before + b.asText())
		}
		return textOf(before + shell.Unknown)
	}
	return value{}
}

func textOf(s string) value {
	const maxLength = 1000
	if len(s) > maxLength {
		s = shell.Unknown
	}
	return value{kind: textValue, text: s}
}
