package shell

import (
	"strings"

	"jobcoach/internal/text"
)

// variable is a value that the script is sure to hold at this point.
type variable struct {
	text     string
	source   text.Span
	given    bool
	exported bool
	// items are those of an array. An unknown one may be any number of words.
	items *[]Word
	// leftBehind is where the calling shell set a variable that it did not export to this one.
	leftBehind text.Span
}

// variables holds the script's variables, with a log by which the changes of
// a branch or a subshell can be taken back.
type variables struct {
	current map[string]variable
	log     []change
	// assigned holds every name that the script may have set so far.
	assigned map[string]bool
	symbols  *symbols
}

type change struct {
	name    string
	old     variable
	existed bool
}

func (v *variables) get(name string) variable {
	if value, ok := v.current[name]; ok {
		return value
	}
	return variable{text: v.symbols.of("$" + name)}
}

func (v *variables) set(name string, value variable) {
	value.text = v.symbols.name(value.text)
	old, existed := v.current[name]
	v.log = append(v.log, change{name, old, existed})
	v.current[name] = value
	v.assigned[name] = true
}

// forget makes a variable's value unknown.
func (v *variables) forget(name string) {
	v.set(name, variable{text: Unknown, exported: v.get(name).exported})
}

// tentatively runs f, takes back its changes and returns them.
func (v *variables) tentatively(f func()) map[string]variable {
	mark := len(v.log)
	f()
	if len(v.log) == mark {
		return nil
	}
	changed := map[string]variable{}
	for i := len(v.log) - 1; i >= mark; i-- {
		c := v.log[i]
		if _, seen := changed[c.name]; !seen {
			changed[c.name] = v.current[c.name]
		}
		if c.existed {
			v.current[c.name] = c.old
		} else {
			delete(v.current, c.name)
		}
	}
	v.log = v.log[:mark]
	return changed
}

// eitherOf runs alternatives of which at most one happens. Whatever one of
// them changes is unknown afterwards.
func (v *variables) eitherOf(alternatives ...func()) {
	var outcomes []map[string]variable
	for _, f := range alternatives {
		outcomes = append(outcomes, v.tentatively(f))
	}
	for _, changed := range outcomes {
		for name, value := range changed {
			if old := v.get(name); old != value {
				v.set(name, variable{text: v.either(old, value), exported: old.exported || value.exported, items: eitherItems(old.items, value.items)})
			}
		}
	}
}

// either returns what stands for one of two values.
func (v *variables) either(a, b variable) string {
	switch {
	case v.symbols == nil:
		return Unknown
	case a.text == b.text:
		return a.text
	case strings.Contains(a.text, Varying) || strings.Contains(b.text, Varying):
		return Varying
	}
	return Unknown
}
