package submit

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func inNewFolder(t *testing.T) (cache string) {
	t.Chdir(t.TempDir())
	cache = t.TempDir()
	t.Setenv("XDG_CACHE_HOME", cache)
	return cache
}

// savedOnce fails if a second call wrote the one file in the cache again, as it does after parsing.
func savedOnce(t *testing.T, cache string, load func()) {
	var versions []os.FileInfo
	for range 2 {
		load()
		files, _ := filepath.Glob(cache + "/jobcoach/*")
		require.Len(t, files, 1)
		require.NoError(t, os.Link(files[0], fmt.Sprint(cache, "/kept", len(versions))))
		info, err := os.Stat(files[0])
		require.NoError(t, err)
		versions = append(versions, info)
	}
	assert.True(t, os.SameFile(versions[0], versions[1]))
}

var padding = strings.Repeat("# a comment that makes the file large\n", 200)

func TestLargeSettingsAreParsedOnceUntilTheyChange(t *testing.T) {
	cache := inNewFolder(t)
	const content = "wrapper: {sbatch: real, deadline: 2s, history: no}\nmial: 1\nlint:\n  reject: [crlf]\n" +
		"  applications: [{names: [fit], kind: threaded, memory_unit: 1M}]\n  failures: [{pattern: no licence, cause: exception}]\n"
	require.NoError(t, os.WriteFile("c.yaml", []byte(content), 0o600))
	want, wantErr := LoadSettings("c.yaml")
	require.Len(t, want.Lint.Additions.Applications, 1)

	require.NoError(t, os.WriteFile("c.yaml", []byte(content+padding), 0o600))
	savedOnce(t, cache, func() {
		got, err := LoadSettings("c.yaml")
		assert.Equal(t, want, got)
		assert.Equal(t, wantErr, err)
	})

	require.NoError(t, os.WriteFile("c.yaml", []byte("wrapper: {sbatch: other}\n"+padding), 0o600))
	got, err := LoadSettings("c.yaml")
	require.NoError(t, err)
	assert.Equal(t, "other", got.Wrapper.Sbatch)
}

func TestALargeSiteFileIsParsedOnceAndKeepsOnlyItsReader(t *testing.T) {
	cache := inNewFolder(t)
	content := "queues:\n  short: {max_time: 1d, default: true}\nqos:\n  low: {usage_factor: 0}\nusers:\n  " + UserName() + ": {}\n  someone: {}\n"
	require.NoError(t, os.WriteFile("site.yaml", []byte(content), 0o600))
	want, err := loadOwnSite("site.yaml")
	require.NoError(t, err)
	assert.Len(t, want.Limits.Users, 1)

	require.NoError(t, os.WriteFile("site.yaml", []byte(content+padding), 0o600))
	savedOnce(t, cache, func() {
		got, err := loadOwnSite("site.yaml")
		require.NoError(t, err)
		assert.Equal(t, want, got)
	})
}
