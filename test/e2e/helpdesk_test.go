package e2e

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	draftAddress = regexp.MustCompile(`/admin/drafts/[\w-]+`)
	mailAddress  = regexp.MustCompile(`/mails/[^"]+`)
)

func TestAHelpDeskExemptsAUserAndWritesToThem(t *testing.T) {
	box, mailSettings := newMailbox(t)
	s := newService(t, mailSettings, noPasses)
	s.start()
	s.web.CheckRedirect = nil
	session := "Bearer " + strings.TrimSpace(s.must("jobcoach", "token", "create", "--user", "root", "--admin"))
	page := func(route string, form url.Values) string {
		got := s.ask(route, form, "Authorization", session)
		require.Equal(t, http.StatusOK, got.status, got.body)
		return got.body
	}
	page("/admin/users/alice/exemption", url.Values{"days": {"1"}})

	// Bob's job is the younger, so alice's was due when his is restarted.
	alice, bob := s.user("alice"), s.user("bob")
	spared := alice.submit("sleep 600", "-c4", "--mem=1G")
	alice.await(spared, "RUNNING", "State")
	other := bob.submit("sleep 600", "-c4", "--mem=1G")
	assert.Equal(t, []alert{{Job: other, Kind: "cpu_stop", Action: "resize", Cores: 1}}, s.passesUntil(1, "--mode", "enforce"))
	assert.Equal(t, "RUNNING 4 0", alice.field(spared, "State", "NumCPUs", "RestartCnt"))
	assert.Contains(t, page("/jobs/"+spared, nil), "an admin has exempted its owner until")

	page("/admin/users/alice/exemption", url.Values{"end": {"yes"}})
	assert.Equal(t, []alert{{Job: spared, Kind: "cpu_stop", Action: "resize", Cores: 1}}, s.passesUntil(1, "--mode", "enforce"))
	alice.await(spared, "RUNNING 1 1", "State", "NumCPUs", "RestartCnt")
	stop := page(mailAddress.FindString(page("/admin/users/alice", nil)), nil)
	assert.Contains(t, stop, "was stopped")
	assert.NotContains(t, stop, "/signin?")

	// No pass is due, so the page itself must have the letter delivered.
	preview := page("/admin/users/alice/advice", url.Values{"message": {"Sorry about the restart."}})
	page(draftAddress.FindString(preview), url.Values{})
	eventually(t, "the letter", func() bool { return len(box.about("alice", "Advice on your cluster jobs")) == 1 })
	assert.Contains(t, box.about("alice", "Advice on your cluster jobs")[0].Text, "Sorry about the restart.")
}
