package e2e

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/testutil/redistest"
)

// The settings are those of compose.yaml, with loopback in place of its host names.
func TestTheComposedDemoAsPlainProcesses(t *testing.T) {
	box, _ := newMailbox(t)
	s := newService(t, "  url: file:mail", noPasses)
	composed, err := os.ReadFile("../../deploy/jobcoach.yaml")
	require.NoError(t, err)
	const secret = "0123456789abcdef0123"
	s.write("metrics-token", secret)
	s.write("config.yaml", strings.NewReplacer(
		"redis://redis:6379/0", redistest.Start(t).URL, "mailpit:1025", os.Getenv("MAILPIT_SMTP"), "domain: example.edu", "domain: "+box.domain,
		"0.0.0.0:8080", s.address, "127.0.0.1:8080", s.address, "/secrets/", "",
	).Replace(string(composed)))
	s.url = "http://" + s.address
	s.daemon("bash", "-c", "exec jobcoach demo --serve --config config.yaml >links")
	eventually(t, "the links", func() bool { return strings.Contains(s.read("links"), "to=%2Fadmin") })

	s.web.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	_, rest, _ := strings.Cut(s.read("links"), "As alice:")
	session := s.follow(strings.Fields(rest)[0]).cookies
	require.Len(t, session, 1)
	assert.Contains(t, s.ask("/", nil, "Cookie", session[0].Name+"="+session[0].Value).body, "Keep or resize it")
	assert.Contains(t, s.ask("/metrics", nil, "Authorization", "Bearer "+secret).body, "jobcoach_alerts_total{")
	assert.Equal(t, http.StatusOK, s.ask("/readyz", nil).status)
	assert.NotEmpty(t, box.about("alice", "job"))
}
