package compat

import (
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"
)

func TestAPackageImportsNoneAboveItInTheDesignsTable(t *testing.T) {
	rows := map[string]int{}
	for i, line := range strings.Split(string(read(t, "../../docs/contributors/design.md")), "\n") {
		if cells := strings.Split(line, "|"); len(cells) > 2 {
			for _, m := range regexp.MustCompile("`([a-z0-9/-]+)`").FindAllStringSubmatch(cells[1], -1) {
				rows["jobcoach/"+m[1]] = i
			}
		}
	}
	rowOf := func(name string) int {
		for at := name; at != "jobcoach"; at = path.Dir(at) {
			if row, listed := rows[at]; listed {
				return row
			}
		}
		t.Errorf("%s is not in docs/contributors/design.md", name)
		return 0
	}
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedImports}, "jobcoach/...")
	require.NoError(t, err)
	require.NotEmpty(t, loaded)
	for _, p := range loaded {
		row := rowOf(p.PkgPath)
		for imported := range p.Imports {
			if strings.HasPrefix(imported, "jobcoach/") {
				assert.GreaterOrEqual(t, rowOf(imported), row, "%s imports %s", p.PkgPath, imported)
			}
			if imported == "os/exec" && strings.HasPrefix(p.PkgPath, "jobcoach/internal/advice") || imported == "net/http" && strings.HasPrefix(p.PkgPath, "jobcoach/lint") {
				t.Errorf("%s decides from values alone, and so cannot import %s", p.PkgPath, imported)
			}
		}
	}
}

// dependencies lists the packages of other modules that one of ours needs.
func dependencies(t *testing.T, name string) (paths []string) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedModule}, name)
	require.NoError(t, err)
	require.Zero(t, packages.PrintErrors(loaded))
	packages.Visit(loaded, nil, func(p *packages.Package) {
		if p.Module != nil && !p.Module.Main {
			paths = append(paths, p.PkgPath)
		}
	})
	require.NotEmpty(t, paths)
	return paths
}

func TestTheSettingsNeedOnlyTheBasics(t *testing.T) {
	for _, path := range dependencies(t, "jobcoach/internal/config") {
		assert.Regexp(t, `^golang.org/x/|/go-yaml|/segmentio/|/levenshtein$`, path)
	}
}

func TestOnlyTheFullProgramLinksDriversAndServers(t *testing.T) {
	for _, name := range []string{"jobcoach/store", "jobcoach/cmd/jobcoach-submit"} {
		for _, path := range dependencies(t, name) {
			assert.NotRegexp(t, `sqlite|goose|redis|echo|cron|ldap|go-mail|openai|modelcontextprotocol|cobra`, path, name)
		}
	}
}
