// Package redistest gives a test a real Redis server of its own, on loopback.
package redistest

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
)

// Server keeps its port and its files when it is killed and started again.
type Server struct {
	URL, Port string

	t       testing.TB
	folder  string
	options []string
	process *exec.Cmd
	exited  chan struct{}
}

// Start runs a server with the settings that the journal needs, unless options such as
// "--appendonly", "no" say otherwise. In those, PORT stands for the port. It skips the
// test where there is no redis-server; under CI that is a failure.
func Start(t testing.TB, options ...string) *Server {
	t.Helper()
	if _, err := exec.LookPath("redis-server"); err != nil && os.Getenv("CI") != "" {
		t.Fatal("CI must provide redis-server")
	} else if err != nil {
		t.Skip("needs redis-server; see docs/contributors/testing.md")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	s := &Server{t: t, folder: t.TempDir(), Port: strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)}
	require.NoError(t, listener.Close())
	s.URL = "redis://127.0.0.1:" + s.Port + "/0"
	s.options = []string{"--bind", "127.0.0.1", "--port", s.Port, "--dir", s.folder, "--logfile", filepath.Join(s.folder, "log"), "--save", "", "--appendonly", "yes", "--appendfsync", "always"}
	for _, option := range options {
		s.options = append(s.options, strings.ReplaceAll(option, "PORT", s.Port))
	}
	s.Restart()
	t.Cleanup(s.Kill)
	return s
}

// Restart starts a server that was killed, and waits until it has read its files.
func (s *Server) Restart() {
	s.t.Helper()
	logFile := filepath.Join(s.folder, "log")
	require.NoError(s.t, os.WriteFile(logFile, nil, 0o600))
	process := exec.Command("redis-server", s.options...)
	exited := make(chan struct{})
	require.NoError(s.t, process.Start())
	s.process, s.exited = process, exited
	go func() {
		_ = process.Wait()
		close(exited)
	}()
	for {
		log, _ := os.ReadFile(logFile)
		if strings.Contains(string(log), "Ready to accept connections") {
			return
		}
		select {
		case <-exited:
			s.t.Fatalf("redis-server %q ended: %s", s.options, log)
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// Kill ends the server without letting it save.
func (s *Server) Kill() {
	_ = s.process.Process.Kill()
	<-s.exited
}

// Do runs a command on a server that has no password.
func (s *Server) Do(command ...any) any {
	s.t.Helper()
	client := redis.NewClient(&redis.Options{Addr: "127.0.0.1:" + s.Port, Protocol: 2})
	defer client.Close()
	answer, err := client.Do(s.t.Context(), command...).Result()
	require.NoError(s.t, err)
	return answer
}

// ExpireLease does what time does to the lease of a monitor that is paused.
func (s *Server) ExpireLease() { s.Do("DEL", "jobcoach:lease") }

// Freeze leaves the server's port open, with nobody answering, until thaw is called.
func (s *Server) Freeze() (thaw func()) {
	require.NoError(s.t, s.process.Process.Signal(syscall.SIGSTOP))
	return func() { require.NoError(s.t, s.process.Process.Signal(syscall.SIGCONT)) }
}
