package shell

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"jobcoach/internal/text"
)

// In a symbolic trace, Unknown is followed by a private-use rune that says which value it
// stands for. So the two words of "[ -s $x.out ] || run > $x.out" are equal.
const (
	// Glob stands for the wildcards of a pattern.
	Glob = Unknown + "\U000F0000"
	// Varying stands for a value that a second run would not get again, such as the date.
	Varying = Unknown + "\U000F0001"

	firstMark, firstSymbol, lastSymbol = 0xF0000, 0xF0002, 0xFFFFD
)

// NextPart splits off the first character of a word's text, or its first unknown value.
func NextPart(text string) (part, rest string) {
	_, size := utf8.DecodeRuneInString(text)
	if strings.HasPrefix(text, Unknown) {
		mark, markSize := utf8.DecodeRuneInString(text[size:])
		if mark >= firstMark && mark <= lastSymbol {
			size += markSize
		}
	}
	return text[:size], text[size:]
}

// symbols names unknown values. A nil one leaves them as plain Unknown.
type symbols struct {
	count int
	byKey map[string]string
}

func (s *symbols) next() string {
	if s == nil || firstSymbol+s.count > lastSymbol {
		return Unknown
	}
	s.count++
	return Unknown + string(rune(firstSymbol+s.count-1))
}

// of returns the same symbol for the same key.
func (s *symbols) of(key string) string {
	switch {
	case s == nil:
		return Unknown
	case strings.Contains(key, Varying):
		return Varying
	case s.byKey[key] == "":
		s.byKey[key] = s.next()
	}
	return s.byKey[key]
}

// name gives a new symbol to each unknown part of a text that has none.
func (s *symbols) name(text string) string {
	if s == nil || !strings.Contains(text, Unknown) {
		return text
	}
	var named strings.Builder
	for text != "" {
		var part string
		part, text = NextPart(text)
		if part == Unknown {
			part = s.next()
		}
		named.WriteString(part)
	}
	return named.String()
}

func (w *walker) isSymbolic() bool { return w.vars.symbols != nil }

// markGlobs takes a literal in which Unknown stands for each wildcard. What a bracket or a
// brace encloses is not part of a name either.
func (w *walker) markGlobs(literal string) string {
	first := strings.Index(literal, Unknown)
	if !w.isSymbolic() || first < 0 {
		return literal
	}
	if last := strings.LastIndexAny(literal, "]}"); last > first {
		literal = literal[:first] + Unknown + literal[last+1:]
	}
	return strings.ReplaceAll(literal, Unknown, Glob)
}

var wildcards = text.Pattern(`[*?]|\[[^\]\r]+\]`)

// markGlobsInValue is for an unquoted variable, whose wildcards the shell expands as well.
func (w *walker) markGlobsInValue(value string) string {
	if !w.isSymbolic() {
		return value
	}
	return wildcards().ReplaceAllLiteralString(value, Glob)
}

// addArray records an array's items as the list of a loop, since a pattern there reads a directory.
func (w *walker) addArray(name string, array *syntax.ArrayExpr) {
	var items []Word
	for _, element := range array.Elems {
		if element.Index != nil {
			w.substitutions(element.Index)
		}
		if element.Value != nil {
			items = append(items, w.fields(element.Value)...)
		}
	}
	w.addCall("for", array, items...)
	w.vars.forget(name)
	w.markIfVarying(name, items)
}

// outputOf returns what stands for the output of the calls from first on.
func (w *walker) outputOf(first int) string {
	calls := w.trace.Calls[first:]
	switch {
	case len(calls) == 1 && calls[0].Args[0].Text == "pwd" && w.followsDir():
		return calls[0].Dir
	case w.isSymbolic() && slices.ContainsFunc(calls, printsVarying):
		return Varying
	}
	return cmp.Or(ownPathFrom(calls), Unknown)
}

// isVaryingSum is true of $((RANDOM % 100)). The calls from first on are those within it.
func (w *walker) isVaryingSum(sum *syntax.ArithmExp, first int) bool {
	if !w.isSymbolic() {
		return false
	}
	varies := slices.ContainsFunc(w.trace.Calls[first:], printsVarying)
	syntax.Walk(sum, func(n syntax.Node) bool {
		w.steps++
		if name, ok := n.(*syntax.Lit); ok {
			varies = varies || strings.Contains(w.vars.current[name.Value].text, Varying)
		}
		return !varies
	})
	return varies
}

// markIfVarying is for an array, or a variable that printf fills.
func (w *walker) markIfVarying(name string, args []Word) {
	if w.isSymbolic() && slices.ContainsFunc(args, isVarying) {
		w.vars.set(name, variable{text: Varying})
	}
}

// isVarying is also true of a format by which printf gives the time.
func isVarying(arg Word) bool {
	return strings.Contains(arg.Text, Varying) || strings.Contains(arg.Text, "%(")
}

func printsVarying(call Call) bool {
	return slices.Contains([]string{"date", "mktemp", "uuidgen", "hostname", "shuf"}, call.Args[0].Base()) || slices.ContainsFunc(call.Args, isVarying)
}

func (w *walker) followsDir() bool { return w.isSymbolic() || w.open != nil }

// dir returns the working directory, or "" in a trace that does not follow it.
func (w *walker) dir() string {
	if !w.followsDir() {
		return ""
	}
	return w.vars.get("PWD").text
}

// changeDir keeps the working directory in PWD, which subshells and branches then scope.
func (w *walker) changeDir(args []Word) {
	if !w.followsDir() {
		return
	}
	target := args[len(args)-1].Text
	switch {
	case args[0].Text == "cd" && len(args) == 1:
		target = w.vars.get("HOME").text
	case len(args) == 1 || args[0].Text == "popd" || strings.HasPrefix(target, "-"):
		target = Unknown
	}
	w.vars.set("PWD", variable{text: Resolve(w.dir(), strings.ReplaceAll(target, Glob, Unknown))})
}

// Resolve returns a path as seen from a directory. One that starts with an unknown value may
// be absolute, so it stays as it is.
func Resolve(dir, name string) string {
	if !isRooted(name) {
		name = dir + "/" + name
	}
	name = path.Clean(name)
	if !isRooted(name) {
		return path.Join(Unknown, strings.TrimLeft(name, "./")) // ".." has left an unknown directory
	}
	return name
}

func isRooted(name string) bool {
	return path.IsAbs(name) || strings.HasPrefix(name, Unknown) && !strings.HasPrefix(name, Glob)
}

// addCall records what the shell does by itself as a command.
func (w *walker) addCall(name string, at syntax.Node, args ...Word) {
	args = append([]Word{{Text: name, Span: w.spanOf(at)}}, args...)
	w.trace.Calls = append(w.trace.Calls, Call{Args: args, Dir: w.dir(), Context: w.context})
}

// addFileTests records each test within [[ ]] as a call of test.
func (w *walker) addFileTests(clause syntax.Node) {
	add := func(at syntax.Node, operator string, operand syntax.TestExpr) {
		if word, ok := operand.(*syntax.Word); ok {
			w.addCall("test", at, Word{Text: operator}, w.value(word))
		}
	}
	syntax.Walk(clause, func(n syntax.Node) bool {
		switch test := n.(type) {
		case *syntax.UnaryTest:
			add(test, test.Op.String(), test.X)
		case *syntax.BinaryTest:
			if test.Op == syntax.TsNewer || test.Op == syntax.TsOlder {
				add(test, "-e", test.X)
				add(test, "-e", test.Y)
			}
		case *syntax.Word:
			return false
		}
		return true
	})
}

// addLoop records the list of a for loop as a call, and returns a function that gives the
// loop's variable what its items have in common.
func (w *walker) addLoop(loop syntax.Loop) (enter func()) {
	list, isList := loop.(*syntax.WordIter)
	if !w.isSymbolic() || !isList {
		return func() {}
	}
	var items []Word
	for _, item := range list.Items {
		items = append(items, w.fields(item)...)
	}
	w.addCall("for", list, items...)
	return func() { w.vars.set(list.Name.Value, variable{text: commonPattern(items)}) }
}

// commonPattern keeps the known start and end that all the words share.
func commonPattern(items []Word) string {
	if len(items) == 0 {
		return Unknown
	}
	start, end := KnownEnds(items[0].Text)
	for _, item := range items[1:] {
		itemStart, itemEnd := KnownEnds(item.Text)
		for !strings.HasPrefix(itemStart, start) {
			start = start[:len(start)-1]
		}
		for !strings.HasSuffix(itemEnd, end) {
			end = end[1:]
		}
	}
	for _, item := range items {
		if len(start)+len(end) > len(item.Text) {
			return cmp.Or(onlyText(items), Unknown+end)
		}
	}
	return strings.ToValidUTF8(start, "") + Unknown + strings.ToValidUTF8(end, "")
}

func onlyText(items []Word) string {
	if len(items) > 1 {
		return ""
	}
	return items[0].Text
}

// KnownEnds returns the text before the first unknown value, and after the last.
func KnownEnds(text string) (start, end string) {
	start, _, found := strings.Cut(text, Unknown)
	if !found {
		return text, text
	}
	_, end = NextPart(text[strings.LastIndex(text, Unknown):])
	return start, end
}

// inBranch follows commands that a run may skip.
func (w *walker) inBranch(f func()) {
	if !w.isSymbolic() {
		f()
		return
	}
	w.groups++
	w.within(func(c *Context) { c.Branch += strconv.Itoa(w.groups) + "/" }, f)
}

// markGuards notes that the status of the calls from start to end chose those since.
func (w *walker) markGuards(start, end int) {
	if !w.isSymbolic() {
		return
	}
	w.steps += end - start
	for i := start; i < end; i++ {
		w.trace.Calls[i].GuardsUntil = len(w.trace.Calls)
	}
}
