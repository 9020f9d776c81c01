package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/demo"
	"jobcoach/internal/testutil/llmtest"
)

// replayWithModel plays the demo's day, and returns the output and the mails.
func replayWithModel(t *testing.T, model string, flags ...string) (stdout, stderr string, mails []string) {
	folder := t.TempDir()
	settings := filepath.Join(folder, "site.yaml")
	require.NoError(t, os.WriteFile(settings, fmt.Appendf(nil, "mail: {url: 'file:mail'}\nllm: {%s}\n", model), 0o600))
	var out, errs strings.Builder
	args := append([]string{"jobcoach", "monitor", "--config", settings, "--replay", "-", "--mode", "enforce", "--policy", "strict"}, flags...)
	require.Zero(t, Main(args, strings.NewReader(demo.Recording), &out, &errs), errs.String())
	files, _ := filepath.Glob(filepath.Join(folder, "mail", "*.eml"))
	for _, file := range files {
		content, err := os.ReadFile(file)
		require.NoError(t, err)
		mails = append(mails, string(content))
	}
	return out.String(), errs.String(), mails
}

func TestAReplayUsesTheModel(t *testing.T) {
	server := llmtest.Scripted(t, func(int, llmtest.Request) llmtest.Reply {
		return llmtest.Reply{Text: "Ihr Job {{job}} passt nicht zu seiner Anforderung."}
	})
	model := "base_url: '" + server.URL + "', language: de, once_wait: 1h"
	alerts, _, plain := replayWithModel(t, model+", mails: false")
	replayWithModel(t, model, "--dry-run")
	shown, _, none := replayWithModel(t, model, "--show-prompts")
	assert.Empty(t, none)
	require.Empty(t, server.Bodies())

	same, stderr, mails := replayWithModel(t, model)
	assert.Equal(t, alerts, same)
	assert.Empty(t, stderr)
	assert.ElementsMatch(t, strings.Split(strings.TrimSpace(shown), "\n"), server.Bodies())
	require.Len(t, mails, len(plain))
	for _, mail := range mails {
		assert.NotEqual(t, strings.Contains(mail, "was stopped"), strings.Contains(mail, "Ihr Job"), mail)
	}
}

func TestAReplayWaitsOnceForAStalledModel(t *testing.T) {
	server := llmtest.Scripted(t, func(int, llmtest.Request) llmtest.Reply { return llmtest.Reply{Stall: true} })
	_, _, plain := replayWithModel(t, "")
	_, stderr, mails := replayWithModel(t, "base_url: '"+server.URL+"', once_wait: 50ms")
	assert.Len(t, mails, len(plain))
	assert.Equal(t, 1, strings.Count(stderr, "the model was not done in time"), stderr)
}
