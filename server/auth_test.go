package server

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/auth"
	"jobcoach/internal/config"
	"jobcoach/internal/config/yamlfile"
	"jobcoach/internal/service"
)

var signInAttempts = routeAttempts{
	"GET /signin":       {"?link=guess", "", "200 303 200 303 303"},
	"POST /signin":      {"", "link=guess", "401 401 401 401 401"},
	"POST /signin/mail": {"", "user=alice", "200 200 200 200 200"},
	"POST /signout":     {"", "", "401 303 401 303 303"},
}

func TestATokenServesOnlyAsItsKindAndUntilItExpires(t *testing.T) {
	s := emptySite(t)
	expired, err := auth.Issue(t.Context(), s.Store, auth.Bearer, alice, -time.Second)
	require.NoError(t, err)
	for _, secret := range []string{expired, s.issue(auth.Link, alice), s.issue(auth.Session, alice), auth.Key(s.issue(auth.Bearer, alice)), ""} {
		assert.Equal(t, http.StatusUnauthorized, s.ask("GET /api/v1/jobs", "", "Authorization: Bearer "+secret, s.cookie(alice)).Code)
	}
	assert.NotContains(t, fmt.Sprint(s.tokens()), "jc_", "only hashes are kept")
}

func TestOpeningALinkChangesNothingAndItSignsInOnce(t *testing.T) {
	s := emptySite(t)
	link := s.issue(auth.Link, alice)
	before := s.tokens()
	for range 3 {
		opened := s.ask("GET /signin?to=/month&link="+link, "")
		assert.Contains(t, opened.Body.String(), "Continue as alice")
		assert.Empty(t, opened.Header().Get("Set-Cookie"))
	}
	assert.Equal(t, before, s.tokens())

	signedIn := s.ask("POST /signin", "to=/month&link="+link)
	assert.Equal(t, "/month", signedIn.Header().Get("Location"))
	assert.Regexp(t, `HttpOnly; SameSite=Lax`, signedIn.Header().Get("Set-Cookie"))
	assert.Equal(t, http.StatusUnauthorized, s.ask("POST /signin", "link="+link).Code)

	cookie, _, _ := strings.Cut("Cookie: "+signedIn.Header().Get("Set-Cookie"), ";")
	assert.Equal(t, http.StatusOK, s.ask("GET /month", "", cookie).Code)
	assert.Equal(t, http.StatusUnauthorized, s.ask("POST /api/v1/login", "{}", cookie).Code, "a session cannot renew itself")
	s.ask("POST /signout", "", cookie, "Sec-Fetch-Site: same-origin")
	assert.Equal(t, http.StatusUnauthorized, s.ask("GET /month", "", cookie).Code)
}

func TestALinkLeadsOnlyToOurOwnPages(t *testing.T) {
	for to, want := range map[string]string{
		"/jobs/7[1].head": "/jobs/7[1].head", "//example.org": "/", `/\example.org`: "/", "https://example.org": "/", "/../x": "/", "/a\r\nb": "/",
		"/month?user=bob&month=2026-01..2026-03": "/month?user=bob&month=2026-01..2026-03", "/jobs/7%5B1%5D?start=5": "/jobs/7%5B1%5D?start=5",
		"/search?q=a%2F%2Fb+%5C": "/search?q=a%2F%2Fb+%5C", "/%2e%2E/x": "/", "/.//example.org": "/", "/\t/example.org": "/", "/a b": "/", "month": "/",
		"/?" + strings.Repeat("a", 2000): "/",
	} {
		assert.Equal(t, want, localPath(to))
	}
}

func TestLinksAreMailedOnlyToUsersAndNotOften(t *testing.T) {
	s := demoSite(t)
	s.Mails = true
	for _, user := range []string{"alice", "alice", "alice", "alice", "stranger@example.org"} {
		assert.Contains(t, s.ask("POST /signin/mail", "user="+user).Body.String(), "If that user has jobs")
	}
	outbox, err := s.Store.Outbox(t.Context())
	require.NoError(t, err)
	var to []string
	for _, m := range outbox {
		if m.SignIn {
			to = append(to, m.User)
		}
	}
	assert.Equal(t, []string{"alice", "alice"}, to)
}

func TestAProxyIsBelievedOnlyWhenConfiguredAndFromItsAddress(t *testing.T) {
	// Test requests come from 192.0.2.1.
	for yaml, want := range map[string]int{
		"": http.StatusUnauthorized,
		"{proxy_header: X-User, proxy_addresses: [10.0.0.1]}":                       http.StatusUnauthorized,
		"{proxy_header: X-User, proxy_addresses: [192.0.2.0/28]}":                   http.StatusForbidden,
		"{proxy_header: X-User, proxy_addresses: [192.0.2.1], admins: [bob, root]}": http.StatusOK,
	} {
		s := emptySite(t)
		require.NoError(t, yamlfile.Parse("test", yaml, &s.Config))
		assert.Equal(t, want, s.ask("GET /admin/outbox", "", "X-User: root", "X-Forwarded-For: 10.0.0.1").Code, yaml)
		assert.Equal(t, http.StatusUnauthorized, s.ask("GET /mail", "", "X-User: root", "X-User: bob").Code, yaml)
	}
	for _, yaml := range []string{"proxy_header: X-User", "{proxy_header: X-User, proxy_addresses: [0.0.0.0/0]}", "cert_file: a", "url: hpc.example.edu"} {
		assert.Error(t, yamlfile.Parse("test", yaml, &config.Server{}), yaml)
	}
}

func TestFormsFromOtherSitesAreRefused(t *testing.T) {
	s := emptySite(t)
	for header, want := range map[string]int{
		"Sec-Fetch-Site: cross-site": 403, "Sec-Fetch-Site: same-site": 403, "Origin: http://example.org": 403, "Origin: null": 403, "": 403,
		"Sec-Fetch-Site: same-origin": 303, "Origin: http://example.com": 303,
	} {
		assert.Equal(t, want, s.ask("POST /mail", "frequency=never", s.cookie(alice), header).Code, header)
	}
	assert.Equal(t, 403, s.ask("POST /signin", "link="+s.issue(auth.Link, mallory), "Sec-Fetch-Site: cross-site").Code)
}

func TestBodiesAndRatesHaveLimits(t *testing.T) {
	s := emptySite(t)
	as := s.bearer(alice)
	for _, size := range []int{service.MaxScriptSize + 1, maxBodySize + 1} {
		assert.Equal(t, http.StatusRequestEntityTooLarge, s.ask("POST /api/v1/lint", `{"script":"`+strings.Repeat("a", size)+`"}`, as).Code)
	}
	assert.Equal(t, http.StatusRequestEntityTooLarge, s.ask("POST /check", "script="+strings.Repeat("a", maxBodySize), as).Code)

	// The bucket is emptied far into the future, so that no clock can refill it in this test.
	require.True(t, s.limits.allow(costlyLimit, alice.User))
	for range 1000 {
		s.limits.byClient[limited{costlyLimit, alice.User}].ReserveN(time.Now(), costlyLimit.burst)
	}
	refused := s.ask("GET /api/v1/report", "", as)
	assert.Equal(t, []any{http.StatusTooManyRequests, "2"}, []any{refused.Code, refused.Header().Get("Retry-After")})
	assert.Equal(t, http.StatusOK, s.ask("GET /api/v1/report", "", s.bearer(mallory)).Code)
}

func TestLintingOpensNoPathThatAScriptNames(t *testing.T) {
	s, input := emptySite(t), filepath.Join(t.TempDir(), "in.gjf")
	form := "script=" + url.QueryEscape(fmt.Sprintf("#!/bin/bash\n#SBATCH -c 2 --chdir=%s -o %[2]s/log\ng16 %[2]s\n%[2]s\n", filepath.Dir(input), input))
	as := s.bearer(alice)
	without := s.ask("POST /check", form, as)
	require.Equal(t, http.StatusOK, without.Code)
	require.NoError(t, os.WriteFile(input, []byte("%NProcShared=64\n"), 0o600))
	assert.Equal(t, without.Body.String(), s.ask("POST /check", form, as).Body.String())
}
