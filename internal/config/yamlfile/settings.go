// Package yamlfile reads YAML into structs so that every mistake is an error
// that names its line, its key and what would work.
//
// A field's tags are yaml (its key, or ",inline"), min and max (its bounds; no
// number may be negative), path (it is relative to the file's folder), name (its
// entries or keys are names of that kind) and retention (it is a period for which
// records are kept, and at least that long).
package yamlfile

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"

	"jobcoach/internal/text"
)

// Limits on one file.
const (
	MaxSize    = 256 << 10
	maxNesting = 64
	maxValues  = 100_000
)

// Load reads a file into the struct that into points to.
func Load(path string, into any, checks ...Check) error {
	source, err := text.ReadFile(path, MaxSize)
	if err != nil {
		return err
	}
	return Parse(path, source, into, checks...)
}

// Parse is Load for text that has been read.
func Parse(path, source string, into any, checks ...Check) (err error) {
	defer recoverAs(&err, path)
	documents, err := parseYAML(path, source)
	if err != nil || len(documents) == 0 {
		return err
	}
	d := newDecoder(path, checks)
	if err := d.value(documents[0], reflect.ValueOf(into).Elem(), "", ""); err != nil {
		return err
	}
	if len(documents) > 1 {
		return d.fail(documents[1], "", "a second document starts here; remove the --- before it")
	}
	return nil
}

// recoverAs is needed because the YAML library panics on some input.
func recoverAs(err *error, path string) {
	if recover() != nil {
		*err = fmt.Errorf("%s: this is not YAML that can be read", path)
	}
}

// parseYAML leaves out empty documents.
func parseYAML(path, source string) (documents []ast.Node, err error) {
	defer recoverAs(&err, path)
	// Text pasted from a web page has no-break spaces, which YAML takes for letters.
	source = strings.ReplaceAll(source, "\u00a0", " ")
	if line := tooDeep(source); line > 0 {
		return nil, fmt.Errorf("%s:%d: nested deeper than the limit of %d", path, line, maxNesting)
	}
	file, err := parser.ParseBytes([]byte(source), 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok {
		return nil, fmt.Errorf("%s:%d: %s", path, syntax.GetToken().Position.Line, explain(syntax.GetMessage(), source))
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for _, document := range file.Docs {
		_, isDirective := document.Body.(*ast.DirectiveNode)
		if document.Body != nil && !isDirective {
			documents = append(documents, document.Body)
		}
	}
	return documents, nil
}

func explain(message, source string) string {
	message = text.Clip(text.Visible(message), 200)
	if strings.Contains(source, "\n\t") {
		return message + "; indent with spaces, not tabs"
	}
	return message
}

// tooDeep returns the line at which nesting passes the limit, before the
// parser spends quadratic time on it.
func tooDeep(source string) int {
	depth := 0
	for i, line := range strings.Split(source, "\n") {
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		for _, c := range []byte(line) {
			switch c {
			case '[', '{':
				depth++
			case ']', '}':
				depth = max(depth-1, 0)
			}
			if depth > maxNesting {
				return i + 1
			}
		}
		if strings.Count(line, "- ")+strings.Count(line, "? ") > maxNesting {
			return i + 1
		}
	}
	return 0
}

type decoder struct {
	path    string
	anchors map[string]ast.Node
	values  int
	checks  []Check
	// inSequence says that the value being read is an entry of a YAML list.
	inSequence bool
	// skipsMistakes has a bad key left out and counted in skipped.
	skipsMistakes bool
	skipped       int
}

func newDecoder(path string, checks []Check) *decoder {
	return &decoder{path: path, checks: checks, anchors: map[string]ast.Node{}}
}

func (d *decoder) fail(at ast.Node, key, format string, args ...any) error {
	message := fmt.Sprintf(format, args...)
	if key != "" {
		message = text.Clip(key, 80) + ": " + message
	}
	return fmt.Errorf("%s:%d: %s", d.path, at.GetToken().Position.Line, text.Visible(message))
}

func (d *decoder) value(node ast.Node, into reflect.Value, key string, tag reflect.StructTag) error {
	d.values++
	if d.values > maxValues {
		return d.fail(node, key, "more values than the limit of %d", maxValues)
	}
	switch n := node.(type) {
	case nil:
		return nil
	case *ast.NullNode:
		if tag.Get("name") != "" && into.Kind() == reflect.String {
			return d.fail(n, key, "an entry is empty; write a name, or remove the entry")
		}
		return nil
	case *ast.AnchorNode:
		defer func() { d.anchors[n.Name.String()] = n.Value }()
		return d.value(n.Value, into, key, tag)
	case *ast.AliasNode:
		anchored, ok := d.anchors[n.Value.String()]
		if !ok {
			return d.fail(n, key, "a value that starts with * needs quotes around it")
		}
		return d.value(anchored, into, key, tag)
	case *ast.TagNode:
		return d.value(n.Value, into, key, tag)
	}
	switch {
	case into.Kind() == reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return d.value(node, into.Elem(), key, tag)
	case isScalar(into):
		return d.scalar(node, into, key, tag)
	case into.Kind() == reflect.Slice:
		return d.list(node, into, key, tag)
	}
	return d.mapping(node, into, key, tag)
}

// list takes a lone value as a list of one.
func (d *decoder) list(node ast.Node, into reflect.Value, key string, tag reflect.StructTag) error {
	items := []ast.Node{node}
	sequence, isSequence := node.(*ast.SequenceNode)
	if isSequence {
		items = sequence.Values
	} else if word, ok := node.(*ast.StringNode); ok && strings.Contains(word.Value, ", ") {
		return d.fail(node, key, "put a list in brackets: [%s]", text.Clip(word.Value, 60))
	}
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		d.inSequence = isSequence
		if err := d.value(item, into.Index(i), key, tag); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) mapping(node ast.Node, into reflect.Value, key string, tag reflect.StructTag) error {
	pairs, ok := node.(ast.MapNode)
	if !ok {
		return d.fail(node, key, "expected lines of the form key: value")
	}
	var fields map[string]field
	if into.Kind() == reflect.Struct {
		fields = fieldsOf(into)
	} else if into.IsNil() {
		into.Set(reflect.MakeMap(into.Type()))
	}
	for pair := pairs.MapRange(); pair.Next(); {
		name := pair.Key().GetToken().Value
		path := strings.TrimPrefix(key+"."+name, ".")
		var err error
		switch f, known := fields[name]; {
		case pair.Key().IsMergeKey():
			err = d.value(pair.Value(), into, key, tag)
		case known:
			err = d.value(pair.Value(), f.value, path, f.tag)
		case fields == nil:
			err = d.entry(pair.Key(), pair.Value(), into, path, tag)
		default:
			err = d.fail(pair.Key(), "", "unknown setting %s%s", text.Clip(path, 80), hint(name, fields))
		}
		if err != nil && !d.skipsMistakes {
			return err
		}
		if err != nil {
			d.skipped++
		}
	}
	if err := d.check(into); err != nil {
		return d.fail(node, key, "%v", err)
	}
	return nil
}

func (d *decoder) entry(name, value ast.Node, into reflect.Value, path string, tag reflect.StructTag) error {
	key := reflect.New(into.Type().Key()).Elem()
	element := reflect.New(into.Type().Elem()).Elem()
	if err := errors.Join(d.scalar(name, key, path, tag), d.value(value, element, path, "")); err != nil {
		return err
	}
	into.SetMapIndex(key, element)
	return nil
}

type field struct {
	value reflect.Value
	tag   reflect.StructTag
}

func fieldsOf(of reflect.Value) map[string]field {
	fields := map[string]field{}
	for f, value := range of.Fields() {
		if name := f.Tag.Get("yaml"); name == ",inline" {
			maps.Copy(fields, fieldsOf(value))
		} else if name != "" {
			fields[name] = field{value, f.Tag}
		}
	}
	return fields
}

func hint(name string, fields map[string]field) string {
	names := slices.Sorted(maps.Keys(fields))
	if near, ok := text.Nearest(strings.ToLower(name), names); ok {
		return "; did you mean " + near + "?"
	}
	for _, section := range names {
		if f := fields[section]; f.value.Kind() == reflect.Struct && fieldsOf(f.value)[name].value.IsValid() {
			return "; indent it under " + section
		}
	}
	return ""
}

// Beside resolves a path that a settings file gave.
func Beside(file, path string) string {
	if path == "" || filepath.IsAbs(path) || strings.Contains(path, "://") {
		return path
	}
	return filepath.Join(filepath.Dir(file), path)
}
