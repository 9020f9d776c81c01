package code

import (
	"slices"
	"strings"
)

// checkPick is for an item of a named list, at a position that counts from 0.
func (e *evaluator) checkPick(of, key value, position int, n *node) {
	name := n.kids[0]
	isWrittenOut := of.kind == listValue && !of.object.isOpen && len(of.object.items) > 1
	if !isWrittenOut || name.kind != nameNode || e.doubts > 0 {
		return
	}
	if key.kind != numberValue {
		e.model.PicksFromList = true
		return
	}
	// R's c() joins vectors, and its arguments are no list of the author's.
	isCounted := !slices.ContainsFunc(of.object.items, func(v value) bool { return e.Language == R && !v.isScalar() || v.isChosen })
	isOutside := position >= len(of.object.items) || e.Language == R && position == -1
	isSure := key.fromJob && !key.mayChange && !of.mayChange && len(e.facts.loopNames) == 0
	isFirst := isOutside && !e.model.PastEnd.Found()
	if isFirst && isCounted && isSure && !e.mayEndSpareTasks(name.text) {
		e.model.PastEnd = Count{Evidence: Evidence{What: name.text, At: name.at}, N: len(of.object.items), Known: true}
	}
}

// mayEndSpareTasks is true of code that measures the list, may leave early, or changes the list in a way that is not followed.
func (e *evaluator) mayEndSpareTasks(list string) bool {
	list = strings.ToLower(list)
	signs := "exit( quit( systemexit len(" + list + ") length(" + list + ") " + list + "+= " + list + "*= " + list + ".append " + list + ".extend"
	return slices.ContainsFunc(e.model.Files, func(file File) bool { return containsOneOf(strings.ReplaceAll(file.Text, " ", ""), signs) })
}

// noteSourced takes a call of source.
func (e *evaluator) noteSourced(c *call, name value) {
	const maxFiles = 10
	isWrittenOut := len(c.node.kids) == 2 && c.node.kids[1].kind == stringNode && !strings.ContainsAny(name.text, "~:")
	// A file that was sourced with chdir has its own folder, and code that was not read may have made the file.
	isSure := e.doubts == 0 && e.facts.importDepth == 0 && !e.facts.movesFolder && !e.model.MayRunPrograms
	if isWrittenOut && isSure && e.model.Complete && len(e.model.Sourced) < maxFiles {
		e.model.Sourced = append(e.model.Sourced, Evidence{What: name.text, At: name.at})
	}
}
