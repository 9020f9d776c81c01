package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// assignItems keeps the items of an array, since scripts collect a command's options in one.
func (w *walker) assignItems(a *syntax.Assign) {
	var items []Word
	isKnown := true
	if a.Append {
		earlier := w.vars.get(a.Name.Value).items
		isKnown = earlier != nil
		if isKnown {
			items = slices.Clone(*earlier)
		}
	}
	for _, element := range a.Array.Elems {
		if element.Index != nil {
			w.substitutions(element.Index)
			isKnown = false
		}
		if element.Value != nil {
			items = append(items, w.fields(element.Value)...)
		}
		if len(items) > maxArguments {
			items, isKnown = nil, false
		}
	}
	w.steps += len(items)
	w.vars.forget(a.Name.Value)
	if isKnown {
		w.vars.set(a.Name.Value, variable{text: Unknown, items: &items})
		w.noteList(&items, Word{})
	}
}

// eitherItems keeps the start that two arrays share, as where an option is added to a command under a condition.
func eitherItems(a, b *[]Word) *[]Word {
	if a == nil || b == nil {
		return nil
	}
	shared := 0
	for shared < min(len(*a), len(*b)) && (*a)[shared] == (*b)[shared] {
		shared++
	}
	if shared == 0 {
		return nil
	}
	items := slices.Clone((*a)[:shared])
	if last := items[shared-1]; last.Text != Unknown || last.Single || last.Variable != "" {
		items = append(items, Word{Text: Unknown, Span: last.Span})
	}
	return &items
}

// arrayItems expands "${name[@]}", unless an item may be split or stands for several files.
func (w *walker) arrayItems(word *syntax.Word) ([]Word, bool) {
	p := onlyParameter(word)
	if p == nil || p.Param == nil || p.Index == nil {
		return nil, false
	}
	index, isWord := p.Index.(*syntax.Word)
	whole := *p
	whole.Index = nil
	items := w.vars.get(p.Param.Value).items
	if !isWord || index.Lit() != "@" || !isPlain(&whole) || p.Exp != nil {
		return nil, false
	}
	if items == nil || slices.ContainsFunc(*items, func(item Word) bool { return strings.Contains(item.Text, " ") }) {
		return nil, false
	}
	w.steps += len(*items)
	return *items, true
}
