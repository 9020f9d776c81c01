// Package deploy tests the files that package jobcoach, and run it beside Prometheus and Grafana.
package deploy

import (
	"os"
	"os/exec"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/stretchr/testify/require"
)

// program skips a test whose program is missing. Under CI that is a failure.
func program(t *testing.T, name string, args ...string) *exec.Cmd {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil && os.Getenv("CI") != "" {
		t.Fatalf("CI must provide %s", name)
	} else if err != nil {
		t.Skipf("needs %s; see docs/contributors/testing.md", name)
	}
	return exec.CommandContext(t.Context(), name, args...)
}

func succeeds(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func readYAML(t *testing.T, path string, into any) {
	t.Helper()
	require.NoError(t, yaml.Unmarshal([]byte(readFile(t, path)), into))
}
