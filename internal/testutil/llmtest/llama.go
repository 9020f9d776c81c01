package llmtest

import (
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Llama runs llama-server with a model that babbles, and returns its llm.base_url. The
// context holds 16,384 tokens, each about a byte; options replace such defaults. It skips
// the test where there is no llama-server; under CI that is a failure.
func Llama(t testing.TB, options ...string) string {
	t.Helper()
	if _, err := exec.LookPath("llama-server"); err != nil && os.Getenv("CI") != "" {
		t.Fatal("CI must provide llama-server")
	} else if err != nil {
		t.Skip("needs llama-server; see docs/testing.md")
	}
	folder := t.TempDir()
	model := filepath.Join(folder, "babble.gguf")
	log := filepath.Join(folder, "log")
	require.NoError(t, os.WriteFile(model, babbleModel(), 0o600))
	output, err := os.Create(log)
	require.NoError(t, err)
	defer output.Close()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	require.NoError(t, listener.Close())

	defaults := []string{"-m", model, "--host", "127.0.0.1", "--port", port, "-c", "16384", "-np", "1", "-t", "1", "--seed", "1", "--jinja", "--offline", "--no-ui"}
	process := exec.Command("llama-server", append(defaults, options...)...)
	exited := make(chan struct{})
	process.Stdout, process.Stderr = output, output
	require.NoError(t, process.Start())
	go func() {
		_ = process.Wait()
		close(exited)
	}()
	t.Cleanup(func() {
		_ = process.Process.Kill()
		<-exited
	})
	address := "http://127.0.0.1:" + port
	for !healthy(address) {
		select {
		case <-exited:
			logged, _ := os.ReadFile(log)
			t.Fatalf("llama-server ended: %s", logged)
		case <-time.After(20 * time.Millisecond):
		}
	}
	return address + "/v1"
}

func healthy(address string) bool {
	response, err := http.Get(address + "/health")
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}
