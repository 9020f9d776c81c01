package checked

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAWrappedCommandIsKnownInTheScriptThatSbatchMakes(t *testing.T) {
	assert.Equal(t, Digest("gzip a"), Digest("#!/bin/sh\n# This script was created by sbatch --wrap.\n\ngzip a\n"))
	assert.NotEqual(t, Digest("gzip a"), Digest("gzip b"))
}

func TestAFullLogIsSetAside(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	current, old := Files(home)
	require.NoError(t, Note("first"))
	require.NoError(t, os.Truncate(current, longestLog+1))
	require.NoError(t, Note("second"))
	for path, script := range map[string]string{old: "first", current: "second"} {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, Digest(script)+"\n", strings.TrimRight(string(content), "\x00"))
	}
}
