package compat

import (
	"fmt"
	"io"
	"mime/quotedprintable"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/mail"
	"jobcoach/internal/testutil/llmtest"
	"jobcoach/store"
)

// A release's templates and prompts use every field that it offers to sites. A template fails on
// a missing field only where it is executed, so each part prints a [marker] to show that it was.
var marker = regexp.MustCompile(`\[[a-z_]+\]`)

func TestEveryReleasesTemplatesAndPromptsFindTheirFields(t *testing.T) {
	for _, release := range releases(t) {
		release, err := filepath.Abs(release)
		require.NoError(t, err)
		output := renderFullMessages(t, release) + runWithModel(t, release)
		markers := marker.FindAllString(readAll(t, release+"/templates/*")+readAll(t, release+"/prompts/*"), -1)
		require.NotEmpty(t, markers)
		assert.Empty(t, missing(markers, marker.FindAllString(output, -1)), "these parts of %s were not executed", release)
	}
}

// renderFullMessages reaches the lists that a replay leaves empty.
func renderFullMessages(t *testing.T, release string) (output string) {
	renderer, err := mail.NewRenderer(config.Mail{Templates: release + "/templates"})
	require.NoError(t, err)
	warning, other := full[job.Alert](), full[job.Alert]()
	warning.Kind, warning.Action = job.CPUStop, job.Warn
	other.Kind = job.MemUnder
	month := full[report.Month]()
	month.Trend[0].CoreHours = 1000 // The chart needs a total that holds the other figures.
	for _, message := range []store.Message{{Alerts: []job.Alert{warning, other}}, {Month: &month}} {
		email, err := renderer.Write(message, noon)
		require.NoError(t, err)
		output += email.Text + email.HTML
	}
	return output
}

// runWithModel returns the mail of a replay, and all that the model was sent for it and for a question.
func runWithModel(t *testing.T, release string) string {
	model := llmtest.Scripted(t, func(_ int, r llmtest.Request) llmtest.Reply {
		if strings.Contains(r.Last().Text, "_retry]") {
			return llmtest.Reply{Text: "Your jobs reserve more than they need, and a smaller request would start sooner."}
		}
		return llmtest.Reply{Text: "Your job would do much better if you asked for 6417 cores."} // An invented figure forces a retry.
	})
	outbox := t.TempDir()
	settings := filepath.Join(t.TempDir(), "config.yaml")
	require.NoError(t, os.WriteFile(settings, fmt.Appendf(nil, `
mail: {url: "file:%s", from: hpc@example.edu, domain: example.edu, templates: "%s/templates"}
llm: {base_url: "%s", prompts: "%[2]s/prompts"}
`, outbox, release, model.URL), 0o600))
	t.Setenv("PATH", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	jobcoach(t, "--config", settings, "monitor", "--replay", release+"/recording.jsonl", "--mode", "notify", "--policy", "strict")
	jobcoach(t, "--config", settings, "ask", "--from", release+"/history.txt", "what is wrong with "+release+"/job.sh")

	sent, err := io.ReadAll(quotedprintable.NewReader(strings.NewReader(readAll(t, outbox+"/*.eml"))))
	require.NoError(t, err)
	return string(sent) + strings.Join(model.Bodies(), "\n")
}

func readAll(t *testing.T, pattern string) (content string) {
	paths, err := filepath.Glob(pattern)
	require.NoError(t, err)
	require.NotEmpty(t, paths, pattern)
	for _, path := range paths {
		content += string(read(t, path))
	}
	return content
}
