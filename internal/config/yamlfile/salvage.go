package yamlfile

import (
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"jobcoach/internal/text"
)

// Limits on what Salvage reads.
const (
	maxSalvagedSize = 16 * MaxSize
	// maxDroppedLines bounds the tries at one section that is not valid YAML.
	maxDroppedLines = 50
)

var topLevelKey = text.Pattern(`^["']?(\w+)`)

// Salvage reads what it can of some top-level keys from a file that Load refused,
// whatever is wrong with the rest. It returns those of the keys that have a mistake.
func Salvage(path string, into any, keys []string, checks ...Check) (damaged []string) {
	source, err := text.ReadFile(path, maxSalvagedSize)
	if err != nil {
		return keys
	}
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
type section struct {
	key   string
	lines []string
}

func splitSections(source string) []section {
	sections := []section{{}}
	for line := range strings.Lines(source) {
		if match := topLevelKey().FindStringSubmatch(line); match != nil {
			sections = append(sections, section{key: match[1]})
		}
		last := &sections[len(sections)-1]
		last.lines = append(last.lines, line)
	}
	return sections
}

// parseSection drops lines from the end until the rest is valid.
func parseSection(path string, s section) (pairs []*ast.MappingValueNode, isWhole bool) {
	const longSection = 200
	fewest := len(s.lines) - maxDroppedLines
	if len(s.lines) > longSection {
		fewest = len(s.lines)
	}
	for kept := len(s.lines); kept >= max(fewest, 1); kept-- {
		source := strings.Join(s.lines[:kept], "")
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
		return pairs, kept == len(s.lines)
	}
	return nil, false
}
