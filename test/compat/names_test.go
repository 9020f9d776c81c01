package compat

import (
	"fmt"
	"go/types"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"

	"jobcoach/internal/assistant"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/site"
	"jobcoach/lint"
	"jobcoach/server"
)

func TestNoNameDisappears(t *testing.T) {
	const list = "testdata/names.txt"
	now := slices.Concat(commands(t), keys("setting ", reflect.TypeFor[config.Config]()), keys("site ", reflect.TypeFor[site.Site]()),
		routes(t), identifiers(), exported(t), printedFields(t))
	promised := strings.Split(strings.TrimSpace(string(read(t, list))), "\n")
	require.Empty(t, missing(promised, now), "these were promised, and are gone")
	slices.Sort(now)
	if *update {
		require.NoError(t, os.WriteFile(list, []byte(strings.Join(slices.Compact(now), "\n")+"\n"), 0o600))
		return
	}
	assert.Empty(t, missing(now, promised), "these are new; go test ./test/compat -update promises them")
}

var (
	subcommand = regexp.MustCompile(`(?m)^  ([a-z][a-z-]+) +[A-Z]`)
	flagName   = regexp.MustCompile(`(?m)^ +(?:-\w, )?(--[a-z-]+)`)
)

// commands reads the help, as a user would.
func commands(t *testing.T, path ...string) (names []string) {
	name := strings.Join(append([]string{"command"}, path...), " ")
	if len(path) > 0 && (path[0] == "sbatch" || path[0] == "qsub" || path[0] == "help") {
		return []string{name}
	}
	help, _, _ := strings.Cut(jobcoach(t, append(slices.Clone(path), "--help")...), "Global Flags:")
	_, help, _ = strings.Cut(help, "Usage:")
	for _, m := range flagName.FindAllStringSubmatch(help, -1) {
		names = append(names, name+" "+m[1])
	}
	for _, m := range subcommand.FindAllStringSubmatch(help, -1) {
		if m[1] != "jobcoach" {
			names = append(names, commands(t, append(slices.Clone(path), m[1])...)...)
		}
	}
	return append(names, name)
}

func keys(prefix string, of reflect.Type) (names []string) {
	switch of.Kind() {
	case reflect.Pointer, reflect.Slice:
		return keys(prefix, of.Elem())
	case reflect.Map:
		return keys(prefix+"*.", of.Elem())
	case reflect.Struct:
		for field := range of.Fields() {
			if key := field.Tag.Get("yaml"); key == ",inline" {
				names = append(names, keys(prefix, field.Type)...)
			} else if key != "" {
				names = append(append(names, prefix+key), keys(prefix+key+".", field.Type)...)
			}
		}
	}
	return names
}

// routes takes the fields from the OpenAPI file, which the server's tests hold to its replies.
func routes(t *testing.T) (names []string) {
	for _, r := range new(server.Server).Handler().(*echo.Echo).Routes() {
		names = append(names, "route "+r.Method+" "+r.Path)
	}
	spec, err := openapi3.NewLoader().LoadFromFile("../../server/openapi.yaml")
	require.NoError(t, err)
	for name, schema := range spec.Components.Schemas {
		names = append(names, fields("field "+name, schema.Value)...)
	}
	for path, item := range spec.Paths.Map() {
		for method, operation := range item.Operations() {
			for _, p := range operation.Parameters {
				names = append(names, fmt.Sprintf("route %s %s %s", method, path, p.Value.Name))
			}
		}
	}
	return names
}

func fields(prefix string, schema *openapi3.Schema) (names []string) {
	if schema.Items != nil && schema.Items.Ref == "" {
		names = fields(prefix+"[]", schema.Items.Value)
	}
	for name, property := range schema.Properties {
		names = append(names, prefix+"."+name)
		if property.Ref == "" {
			names = append(names, fields(prefix+"."+name, property.Value)...)
		}
	}
	return names
}

// printedFields runs the commands whose JSON is not that of a route, on a release's files.
func printedFields(t *testing.T) (names []string) {
	release := releases(t)[0]
	t.Setenv("PATH", t.TempDir())
	t.Setenv("JOBCOACH_CONFIG", t.TempDir()+"/config.yaml")
	require.NoError(t, os.WriteFile(os.Getenv("JOBCOACH_CONFIG"), []byte("store: "+copied(t, release+"/sqlite.db")), 0o600))
	position := regexp.MustCompile(`\[\d+\]| = .*`)
	for _, line := range []string{
		"lint --portable DIR/job.sh", "explain crlf", "jobs --from DIR/history.txt", "backtest DIR/history.txt", "import DIR/history.txt",
		"monitor --replay DIR/recording.jsonl --mode enforce --policy strict", "monitor --summary --replay DIR/recording.jsonl --mode enforce --policy strict",
		"token create --user bob", "token list", "eval --no-model", "version",
	} {
		args := strings.Fields(strings.ReplaceAll(line, "DIR", release) + " --format json")
		command, _, _ := strings.Cut(strings.NewReplacer(" DIR", " --", " crlf", "", " --summary", "-summary").Replace(line), " --")
		for _, leaf := range leaves(t, jobcoach(t, args...)) {
			names = append(names, "json "+command+" "+position.ReplaceAllString(leaf, ""))
		}
	}
	return names
}

func identifiers() (names []string) {
	for _, rule := range lint.Rules() {
		names = append(names, "rule "+rule.ID)
	}
	for _, kind := range job.Kinds {
		names = append(names, "alert "+string(kind))
	}
	for _, tool := range assistant.Tools() {
		var schema openapi3.Schema
		_ = schema.UnmarshalJSON(tool.Schema())
		names = append(append(names, "tool "+tool.Name), fields("tool "+tool.Name, &schema)...)
	}
	return names
}

// exported lists the library's names with their types.
func exported(t *testing.T) (names []string) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedTypes}, "jobcoach/lint")
	require.NoError(t, err)
	scope := loaded[0].Types.Scope()
	add := func(owner string, object types.Object) {
		if object.Exported() {
			names = append(names, fmt.Sprintf("go lint.%s%s %s", owner, object.Name(), object.Type()))
		}
	}
	for _, name := range scope.Names() {
		object := scope.Lookup(name)
		add("", object)
		if named, isOwnType := object.Type().(*types.Named); isOwnType && object.Exported() && named.Obj() == object {
			for method := range named.Methods() {
				add(name+".", method)
			}
			if structure, ok := named.Underlying().(*types.Struct); ok {
				for field := range structure.Fields() {
					add(name+".", field)
				}
			}
		}
	}
	return names
}
