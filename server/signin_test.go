package server

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/auth"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/store"
)

func FuzzLocalPath(f *testing.F) {
	for _, to := range []string{"/month?user=bob", "//example.org", "/%2e%2e/x", `/\x`} {
		f.Add(to)
	}
	base := &url.URL{Scheme: "https", Host: "hpc.example.edu", Path: "/coach/signin"}
	f.Fuzz(func(t *testing.T, to string) {
		for _, prefix := range []string{"", "/coach"} {
			reached, err := base.Parse(prefix + localPath(to))
			require.NoError(t, err)
			assert.Equal(t, base.Host, reached.Host)
			assert.True(t, strings.HasPrefix(reached.Path, prefix+"/"), reached.Path)
		}
	})
}

func TestOnlyThePageThatSpentALinkMaySendItAgain(t *testing.T) {
	s := emptySite(t)
	link, nonce := s.issue(auth.Link, alice), strings.Repeat("a", 26)
	form := "link=" + link + "&nonce=" + nonce
	var clicks sync.WaitGroup
	for range 4 {
		clicks.Go(func() { assert.Contains(t, s.ask("POST /signin", form).Header().Get("Set-Cookie"), "jc_") })
	}
	clicks.Wait()
	for _, other := range []string{"link=" + link, "link=" + link + "&nonce=" + strings.Repeat("b", 26), "link=" + link + "+" + nonce} {
		assert.Equal(t, http.StatusUnauthorized, s.ask("POST /signin", other).Code, other)
	}
	assert.Contains(t, s.ask("GET /signin?link="+link, "").Body.String(), "was used already")
	kept := s.tokens()[auth.Key(link+" "+nonce)]
	assert.Equal(t, 2*time.Minute, kept.Expires.Sub(kept.Created))
}

func (s *testSite) linksInOutbox() (found []store.Message) {
	outbox, err := s.Store.Outbox(s.t.Context())
	require.NoError(s.t, err)
	for _, m := range outbox {
		if m.SignIn {
			found = append(found, store.Message{User: m.User, Page: m.Page})
		}
	}
	return found
}

func TestAFirstJobIsEnoughForALink(t *testing.T) {
	s := emptySite(t)
	s.Mails = true
	var b store.Batch
	store.RunningJobs.Put(&b, "runs", []job.Job{{ID: "1", User: "runs"}})
	store.WaitingJobs.Put(&b, "waits", []job.Job{{ID: "2", User: "waits"}})
	require.NoError(t, s.Store.Apply(t.Context(), b))
	// Only the scheduler knows of alice.
	for _, user := range []string{"runs", "waits", "alice", "stranger"} {
		s.ask("POST /signin/mail", "to=//example.org&user="+user)
	}
	assert.ElementsMatch(t, []store.Message{{User: "runs", Page: "/"}, {User: "waits", Page: "/"}, {User: "alice", Page: "/"}}, s.linksInOutbox())
}

func TestRightsEndWithTheSettingsThatGaveThem(t *testing.T) {
	s := demoSite(t)
	s.Config.Admins = []string{"bob"}
	s.Accounts = map[string]config.Account{"genomics": {Leaders: []string{leader.User}}}
	session := func(form string) string {
		cookie, _, _ := strings.Cut("Cookie: "+s.ask("POST /signin", form).Header().Get("Set-Cookie"), ";")
		return cookie
	}
	listed, unspent := session("link="+s.issue(auth.Link, s.listedCaller("bob"))), s.issue(auth.Link, s.listedCaller("bob"))
	byMail, byToken := session("link="+s.issue(auth.Link, auth.Caller{User: "bob"})), session("token="+s.issue(auth.Bearer, chief))
	leads := s.cookie(leader)
	statuses := func() []int {
		admin := func(cookie string) int { return s.ask("GET /admin/outbox", "", cookie).Code }
		return []int{admin(listed), admin(byMail), admin(byToken), s.ask("GET /groups/genomics", "", leads).Code}
	}
	assert.Equal(t, []int{200, 403, 200, 200}, statuses())
	s.Config.Admins, s.Accounts = nil, nil
	assert.Equal(t, []int{403, 403, 200, 403}, statuses())
	assert.Equal(t, http.StatusForbidden, s.ask("GET /admin/outbox", "", session("link="+unspent)).Code)
	assert.Equal(t, http.StatusOK, s.ask("GET /mail", "", listed).Code, "they stay signed in")
}

func TestSigningOutClearsTheCacheEvenAfterTheSessionRanOut(t *testing.T) {
	s := emptySite(t)
	cookie := s.cookie(alice)
	for range 2 {
		assert.Equal(t, `"cache"`, s.ask("POST /signout", "", cookie, "Sec-Fetch-Site: same-origin").Header().Get("Clear-Site-Data"))
	}
}

func TestSigningInInABrowser(t *testing.T) {
	b := openBrowser(t)
	b.Config.Admins = []string{"boss"}
	var running store.Batch
	store.RunningJobs.Put(&running, "boss", []job.Job{{ID: "1", User: "boss", State: job.Running}})
	require.NoError(t, b.Store.Apply(t.Context(), running))

	// This line never delivers the answer to the first click.
	var clicks atomic.Int32
	handler := b.Handler()
	slow := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != post || r.URL.Path != "/coach/signin" || clicks.Add(1) > 1 {
			handler.ServeHTTP(w, r)
			return
		}
		handler.ServeHTTP(httptest.NewRecorder(), r)
		<-r.Context().Done()
	}))
	t.Cleanup(func() { slow.CloseClientConnections(); slow.Close() })
	b.Config.URL = slow.URL + "/coach"

	const wanted = "/month?user=alice&month=2026-01.."
	b.follow(chromedp.Navigate(b.Config.URL + wanted))
	require.NoError(t, chromedp.Do(b.ctx, chromedp.SendKeys("#user", "boss")))
	b.click("Mail me a link")
	b.sees("link-asked", "a link will be mailed")
	require.Equal(t, []store.Message{{User: "boss", Page: wanted}}, b.linksInOutbox())

	b.follow(chromedp.Navigate(auth.LinkTo(b.Config.URL, b.issue(auth.Link, b.listedCaller("boss")), wanted)))
	// Chromium takes no commands for a page that is being left, so a timer clicks.
	evaluate[int](b, `[100, 1500].forEach(after => setTimeout(() => document.getElementById("continue").click(), after)), 0`)
	require.Eventually(t, func() bool {
		arrived, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`document.readyState == "complete" && !document.getElementById("continue")`))
		return arrived
	}, time.Minute, 50*time.Millisecond)
	b.sees("signed-in", "alice")
	assert.Equal(t, []any{b.Config.URL + wanted, int32(2)}, []any{evaluate[string](b, "location.href"), clicks.Load()})

	b.Config.Admins = nil
	b.follow(chromedp.Reload())
	b.sees("no-longer-admin", "this is for admins", "boss")

	b.click("Check a script")
	require.NoError(t, chromedp.Do(b.ctx, chromedp.SendKeys("#script", "#!/bin/bash\n./secret-project\n")))
	b.click("Check it")
	b.click("Sign out")
	b.back()
	assert.NotContains(t, evaluate[string](b, "document.documentElement.outerHTML"), "secret-project")
}
