// Package compat holds each release's files and names, which every later one must keep.
package compat

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"jobcoach/internal/cli"
)

var (
	update = flag.Bool("update", false, "add new names to testdata/names.txt")
	record = flag.String("record", "", "write the stores of a release into this new folder of testdata/releases")
)

// releases are the folders of testdata/releases.
func releases(t *testing.T) []string {
	folders, err := filepath.Glob("../../testdata/releases/v*")
	require.NoError(t, err)
	require.NotEmpty(t, folders)
	return folders
}

func read(t *testing.T, path string) []byte {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return content
}

// jobcoach runs a command that may find fault, but must be able to do its work.
func jobcoach(t *testing.T, args ...string) string {
	var out, complaints strings.Builder
	status := cli.Main(append([]string{"jobcoach"}, args...), strings.NewReader(""), &out, &complaints)
	require.Less(t, status, 2, "%q: %s", args, &complaints)
	return out.String()
}

// leaves lists the values of JSON documents, each with its path.
func leaves(t *testing.T, documents string) (all []string) {
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch v := value.(type) {
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(v)) {
				walk(path+"."+key, v[key])
			}
		case []any:
			for i, element := range v {
				walk(fmt.Sprintf("%s[%d]", path, i), element)
			}
		default:
			all = append(all, fmt.Sprintf("%s = %#v", path, v))
		}
	}
	for i, decoder := 0, json.NewDecoder(strings.NewReader(documents)); decoder.More(); i++ {
		var document any
		require.NoError(t, decoder.Decode(&document))
		walk(fmt.Sprintf("[%d]", i), document)
	}
	return all
}

// missing returns what was there before, and is not now.
func missing(before, now []string) []string {
	have := map[string]bool{}
	for _, name := range now {
		have[name] = true
	}
	return slices.DeleteFunc(slices.Clone(before), func(name string) bool { return have[name] })
}
