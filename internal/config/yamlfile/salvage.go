package yamlfile

import (
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/goccy/go-yaml/ast"
)

// Limits on what Salvage reads.
const (
	MaxSalvagedSize = 16 * MaxSize
	// maxDroppedLines bounds the tries at one section that is not valid YAML.
	maxDroppedLines = 50
)

// Salvage reads what it can of some top-level keys from text that Parse refused,
// whatever is wrong with the rest. It returns those of the keys that have a mistake.
func Salvage(path, source string, into any, keys []string, checks ...Check) (damaged []string) {
	d := newDecoder(path, checks)
	d.skipsMistakes = true
	target := reflect.ValueOf(into).Elem()
	fields := fieldsOf(target)
	for _, section := range splitSections(source) {
		pairs, isWhole := parseSection(path, section)
		if !isWhole {
			damaged = append(damaged, section.key)
		}
		for _, pair := range pairs {
			key := pair.Key.GetToken().Value
			f, isKnown := fields[key]
			if !isKnown {
				continue
			}
			if !slices.Contains(keys, key) {
				f.value = reflect.New(f.value.Type()).Elem() // It is read only for its anchors.
			}
			before := d.skipped
			if err := d.value(pair.Value, f.value, key, f.tag); err != nil || d.skipped > before {
				damaged = append(damaged, key)
			}
		}
	}
	return slices.DeleteFunc(damaged, func(key string) bool { return !slices.Contains(keys, key) })
}

// section is a top-level key with the lines under it.
type section struct{ key, text string }

func splitSections(source string) (sections []section) {
	var key string
	start, end := 0, 0
	for line := range strings.Lines(source) {
		if next := topLevelKey(line); next != "" {
			sections = append(sections, section{key, source[start:end]})
			key = next
			start = end
		}
		end += len(line)
	}
	return append(sections, section{key, source[start:]})
}

// topLevelKey returns the word that a line starts with, or "".
func topLevelKey(line string) string {
	if line[0] == '"' || line[0] == '\'' {
		line = line[1:]
	}
	rest := strings.TrimLeftFunc(line, func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) })
	return line[:len(line)-len(rest)]
}

// parseSection drops lines from the end until the rest is valid.
func parseSection(path string, s section) (pairs []*ast.MappingValueNode, isWhole bool) {
	const manyLines = 200
	lines := slices.Collect(strings.Lines(s.text))
	fewest := len(lines) - maxDroppedLines
	if len(lines) > manyLines {
		fewest = len(lines)
	}
	for kept := len(lines); kept >= max(fewest, 1); kept-- {
		source := strings.Join(lines[:kept], "")
		if len(source) > MaxSize {
			break
		}
		documents, err := parseYAML(path, source)
		if err != nil {
			continue
		}
		for _, document := range documents {
			if mapping, ok := document.(*ast.MappingNode); ok {
				pairs = append(pairs, mapping.Values...)
			}
		}
		return pairs, kept == len(lines)
	}
	return nil, false
}
