package code

import (
	"path"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
	yaml "github.com/goccy/go-yaml/parser"

	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
)

// Limits on files of YAML or JSON. A larger one is data.
const (
	maxSettingsSize  = 32 << 10
	maxSettingsFiles = 12
)

func isSettingsFile(name string) bool { return isOneOf(path.Ext(name), ".yaml .yml .json") }

// loadSettings reads the YAML or JSON at a path of the program's.
func (e *evaluator) loadSettings(name value) value {
	if name.kind != textValue && name.kind != fileValue {
		return value{}
	}
	file, ok := e.Files.Find(name.text)
	if !ok {
		return value{}
	}
	return e.parseSettings(file)
}

func (e *evaluator) parseSettings(file File) value {
	// The parser recurses, and is slow on deep nesting.
	const maxBrackets = 500
	e.facts.settingsFiles++
	isSmall := len(file.Text) <= maxSettingsSize && strings.Count(file.Text, "[")+strings.Count(file.Text, "{") <= maxBrackets
	if !isSmall || e.facts.settingsFiles > maxSettingsFiles {
		return value{}
	}
	tree, err := yaml.ParseBytes([]byte(file.Text), 0)
	if err != nil || len(tree.Docs) == 0 {
		return value{}
	}
	e.noteText(file.Text)
	v := e.settingOf(tree.Docs[0].Body, file.FirstLine-1)
	if v.kind == objectValue {
		e.settings = append(e.settings, v.object)
	}
	return v
}

func (e *evaluator) settingOf(n ast.Node, lineOffset int) value {
	e.Budget.steps++
	switch n := n.(type) {
	case *ast.MappingNode:
		settings := newObject(nil)
		settings.isSettings = true
		for _, pair := range n.Values {
			settings.fields[pair.Key.GetToken().Value] = &binding{e.settingOf(pair.Value, lineOffset), e.branch}
		}
		return settings.asValue()
	case *ast.SequenceNode:
		items := make([]value, len(n.Values))
		for i, item := range n.Values {
			items[i] = e.settingOf(item, lineOffset)
		}
		return list(items)
	case *ast.AnchorNode:
		return e.settingOf(n.Value, lineOffset)
	case *ast.StringNode, *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.NullNode:
		t := n.GetToken()
		start := max(t.Position.Column-1, 0)
		return scalarSetting(t.Value, text.Span{Line: t.Position.Line + lineOffset, Start: start, End: start + len(t.Value)})
	}
	return value{}
}

func scalarSetting(written string, at text.Span) value {
	v := value{kind: textValue, text: written}
	switch lower := strings.ToLower(written); {
	case isOneOf(lower, "true yes on false no off"):
		v = truthOf(isOneOf(lower, "true yes on"))
	case isOneOf(lower, "null ~") || written == "":
		v = value{kind: noneValue}
	case strings.Contains(written, "${") || strings.Contains(written, shell.Unknown):
		v = value{}
	case v.asNumber().kind == numberValue:
		v = v.asNumber()
	}
	v.at, v.isChosen = at, true
	return v
}

// hydraSettings puts together the main file, the groups that it or the arguments choose, and the arguments' overrides.
func (e *evaluator) hydraSettings(c *call) value {
	folder, _, _ := c.argument(0, "config_path")
	name, _, _ := c.argument(1, "config_name")
	if given, ok := e.flagValue("config_name"); ok {
		name = given
	}
	movesFolder := slices.ContainsFunc(e.Args, func(arg shell.Word) bool { return isOneOf(arg.Text, "-cn -cp -cd -m --multirun --config-path") })
	if !name.isKnownText() || !folder.isKnownText() || movesFolder || mayHideFlags(e.Args) {
		return value{}
	}
	open := func(name string) value {
		file, ok := e.Files.Open(path.Join(e.currentModule().folder, folder.text, strings.TrimSuffix(name, ".yaml")+".yaml"))
		if !ok {
			return value{}
		}
		return e.parseSettings(file)
	}
	settings := open(name.text)
	if settings.kind != objectValue {
		return settings
	}
	e.addGroups(settings.object, open)
	e.checkOverrides(settings.object)
	for _, arg := range e.Args {
		if key, _, ok := strings.Cut(arg.Text, "="); ok && !strings.HasPrefix(key, "-") {
			override(settings.object, strings.TrimLeft(key, "+"), arg.From(len(key)+1))
		}
	}
	return settings
}

// addGroups reads Hydra's list of defaults. A group that may change any setting leaves them all unknown.
func (e *evaluator) addGroups(settings *object, open func(string) value) {
	defaults := settings.fields["defaults"]
	if defaults == nil || defaults.kind != listValue {
		return
	}
	for _, entry := range defaults.object.items {
		if entry.kind != objectValue {
			continue
		}
		for group, choice := range valuesOf(entry.object) {
			if given, ok := e.flagValue(group); ok {
				choice = given
			}
			if choice.kind != noneValue && isOneOf(group, "experiment exp debug") {
				e.facts.hasHiddenSettings = true
			}
			if choice.isKnownText() {
				settings.fields[group] = &binding{open(group + "/" + choice.text), e.branch}
			}
		}
	}
	if _, isAdded := e.flagValue("experiment"); isAdded || e.facts.hasHiddenSettings {
		e.facts.hasHiddenSettings = true
		settings.forget()
	}
}

func override(settings *object, key string, with shell.Word) {
	name, rest, isNested := strings.Cut(key, ".")
	b := settings.fields[name]
	switch {
	case b != nil && b.kind == objectValue && isNested:
		override(b.object, rest, with)
	case b != nil && b.kind != objectValue && !isNested:
		b.value = scalarSetting(with.Text, with.Source).derived(valueOfWord(with))
	}
}

// flagValue returns what the arguments give a setting, as --name 4, --name=4 or group.name=4.
func (e *evaluator) flagValue(name string) (v value, found bool) {
	e.Budget.steps += len(e.Args)
	for i, arg := range e.Args {
		key, _, hasValue := strings.Cut(arg.Text, "=")
		own := strings.ReplaceAll(strings.TrimLeft(key[strings.LastIndexByte(key, '.')+1:], "-+"), "-", "_")
		switch {
		case own != name:
		case hasValue:
			v, found = valueOfWord(arg.From(len(key)+1)), true
		case strings.HasPrefix(key, "--") && i+1 < len(e.Args):
			v, found = valueOfWord(e.Args[i+1]), true
		}
	}
	return v, found
}

// resolved is for a value that code takes from an object that we lost track of, as in config.num_workers.
// The arguments may give that setting, or else the one place among the settings that has it.
func (e *evaluator) resolved(v value) value {
	name := v.text[strings.LastIndexByte(v.text, '.')+1:]
	if v.kind != libraryValue || e.stored[name] || strings.HasSuffix(name, ")") {
		return v
	}
	if given, ok := e.flagValue(name); ok {
		return scalarSetting(given.text, given.at).derived(given)
	}
	if mayHideFlags(e.Args) || e.facts.hasHiddenSettings {
		return v
	}
	e.loadNamedSettings()
	var found []value
	for _, settings := range e.settings {
		found = e.settingsNamed(settings, name, found, 0)
	}
	if len(found) == 0 || slices.ContainsFunc(found, func(other value) bool { return !other.equals(found[0]) }) {
		return v
	}
	return found[0]
}

// loadNamedSettings reads the files of settings among the arguments, once.
func (e *evaluator) loadNamedSettings() {
	if e.facts.hasNamedSettings {
		return
	}
	e.facts.hasNamedSettings = true
	for _, arg := range e.Args {
		name := arg.Text[strings.LastIndexByte(arg.Text, '=')+1:]
		if isSettingsFile(name) && e.loadSettings(textOf(name)).kind != objectValue {
			e.settings = append(e.settings, &object{isOpen: true})
		}
	}
}

func (e *evaluator) settingsNamed(settings *object, name string, found []value, depth int) []value {
	const maxNesting = 6
	e.Budget.steps += len(settings.fields)
	if settings.isOpen {
		return append(found, value{})
	}
	for key, b := range settings.fields {
		if key == name {
			found = append(found, b.value)
		} else if b.kind == objectValue && b.object.isSettings && depth < maxNesting && !e.Budget.IsSpent() {
			found = e.settingsNamed(b.object, name, found, depth+1)
		}
	}
	return found
}

// Numbers returns the whole numbers at the top level of a file of YAML or JSON.
func Numbers(file File) map[string]Count {
	e := newEvaluator(Program{Budget: &Budget{}})
	numbers := map[string]Count{}
	if settings := e.parseSettings(file); settings.kind == objectValue {
		for name, v := range valuesOf(settings.object) {
			if n, ok := v.asInt(); ok {
				numbers[name] = Count{Evidence: Evidence{What: name, At: v.at}, N: n, Known: true}
			}
		}
	}
	return numbers
}
