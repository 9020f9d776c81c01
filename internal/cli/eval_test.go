package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/testutil/llmtest"
)

func TestEvalLeavesTheSitesRecordsAlone(t *testing.T) {
	model := llmtest.Scripted(t, func(int, llmtest.Request) llmtest.Reply {
		return llmtest.Reply{Text: "Here is what your records show, and what to do about it."}
	})
	folder := t.TempDir()
	t.Setenv("XDG_CACHE_HOME", folder)
	settings := filepath.Join(folder, "settings.yaml")
	require.NoError(t, os.WriteFile(settings, []byte("store: site.db\nllm:\n  model: tiny\n  base_url: "+model.URL+"\n"), 0o600))

	var stdout, stderr strings.Builder
	require.Zero(t, Main([]string{"jobcoach", "eval", "--config", settings}, nil, &stdout, &stderr), stderr.String())
	assert.Regexp(t, `tiny worded [1-9]\d; in 0 of those`, stdout.String())
	assert.Contains(t, stderr.String(), "60/60 action")
	files, err := os.ReadDir(folder)
	require.NoError(t, err)
	assert.Len(t, files, 1)
}
