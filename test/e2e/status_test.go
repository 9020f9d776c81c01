package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheStatusAndAnAdminsRightFollowTheServer(t *testing.T) {
	s := newService(t, "  url: file:mail", noPasses)
	s.write("config.yaml", s.read("config.yaml")+"  admins: [alice, bob]\n")
	s.must("jobcoach", "monitor", "--once")
	s.start()
	signIn := func(user string) string {
		cookies := s.follow(s.user(user).must("jobcoach", "login")).cookies
		require.Len(t, cookies, 1)
		return cookies[0].Name + "=" + cookies[0].Value
	}
	alice, bob := signIn("alice"), signIn("bob")
	var page string
	eventually(t, "the checks", func() bool {
		page = s.ask("/admin/status", nil, "Cookie", bob).body
		return strings.Contains(page, "Checked on")
	})
	for _, check := range []string{"scheduler", "store", "monitor", "mail", "server"} {
		assert.Contains(t, page, check+` <span class="state ok">`)
	}
	assert.Contains(t, page, "Yes: no check has failed")

	// A second server on the same store has other settings, and no Slurm.
	other := *s
	other.address = "127.0.0.1:" + closedPort(t)
	other.url = "http://" + other.address + "/coach"
	s.write("config.yaml", strings.NewReplacer(s.address, other.address, "alice, bob", "alice").Replace(s.read("config.yaml")))
	other.person = s.withoutSlurm()
	other.start()
	assert.Equal(t, http.StatusForbidden, other.ask("/admin/status", nil, "Cookie", bob).status)
	for _, path := range []string{"/admin", "/admin/nodes", "/admin/actions", "/admin/outbox", "/admin/status"} {
		eventually(t, "a warning on "+path, func() bool {
			return strings.Contains(other.ask(path, nil, "Cookie", alice).body, "commands are not on this server")
		})
	}
}
