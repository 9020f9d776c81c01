package compat

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"
)

func TestAPackageImportsNoneAboveItInTheDesignsTable(t *testing.T) {
	rows := map[string]int{}
	for i, line := range strings.Split(string(read(t, "../../docs/design.md")), "\n") {
		if cells := strings.Split(line, "|"); len(cells) > 2 {
			for _, m := range regexp.MustCompile("`([a-z0-9/]+)`").FindAllStringSubmatch(cells[1], -1) {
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
		t.Errorf("%s is not in docs/design.md", name)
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

func TestLightPackagesStayLight(t *testing.T) {
	basics := []string{"github.com/goccy/go-yaml", "github.com/segmentio/", "github.com/agnivade/levenshtein", "golang.org/x/"}
	for name, allowed := range map[string][]string{
		"jobcoach/internal/config": basics,
		"jobcoach/store":           append([]string{"mvdan.cc/sh/", "github.com/prometheus/procfs"}, basics...),
	} {
		loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedModule}, name)
		require.NoError(t, err)
		require.Zero(t, packages.PrintErrors(loaded))
		packages.Visit(loaded, nil, func(p *packages.Package) {
			if p.Module != nil && !p.Module.Main {
				isAllowed := slices.ContainsFunc(allowed, func(prefix string) bool { return strings.HasPrefix(p.PkgPath, prefix) })
				assert.True(t, isAllowed, "%s needs %s", name, p.PkgPath)
			}
		})
	}
}
