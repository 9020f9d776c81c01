package server

import (
	"html"
	"net/http"
	"net/url"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/internal/mail"
	"jobcoach/internal/testutil/jobtest"
	"jobcoach/store"
)

func TestACaseAgreesWithTheClustersReportOnWhatWasFollowed(t *testing.T) {
	s := demoSite(t)
	session := s.For(chief)
	cluster, err := session.Cluster(t.Context(), time.Now().AddDate(0, 0, -60).Format(time.DateOnly)+"..")
	require.NoError(t, err)
	var want, got [3]int
	for _, o := range cluster.Advice {
		want = [3]int{want[0] + o.Followed, want[1] + o.NotFollowed, want[2] + o.NoLaterRun}
	}
	for _, user := range cluster.Users {
		c, err := session.Case(t.Context(), user.Name)
		require.NoError(t, err)
		for _, o := range c.Advice {
			got = [3]int{got[0] + o.Followed, got[1] + o.NotFollowed, got[2] + o.NoLaterRun}
		}
	}
	assert.NotZero(t, want)
	assert.Equal(t, want, got)
}

func TestUsersFollowsTheMonthAndCutsNoName(t *testing.T) {
	const name = "maximiliane.oberhuber-schmidt@physics.example.edu"
	onBothStores(t, func(t *testing.T, s *testSite) {
		_, err := s.Store.AddJobs(t.Context(), jobtest.Daily(3, func(_ int, j *job.Job) { j.User = name }), nil)
		require.NoError(t, err)
		march := s.deskAsk(chief, "GET /admin/users?month=2026-03", "").Body.String()
		assert.Contains(t, march, `href="`+casePath(name)+`">`+name+"</a>")
		assert.Contains(t, march, "/jobs?month=2026-03&amp;sort=waste&amp;user=maximiliane")
		assert.NotContains(t, march, "alice")
		assert.NotContains(t, s.deskAsk(chief, "GET /admin/users", "").Body.String(), name)
		assert.Contains(t, s.deskAsk(chief, "GET "+casePath(name), "").Body.String(), "Jobs in 2026-03")
	})
}

var (
	mainOfPage = regexp.MustCompile(`(?s)<main.*</main>`)
	pageLink   = regexp.MustCompile(`href="(/(?:jobs/|workload|month\?|\?|admin/actions)[^"]*)"`)
	// quotedText is a mail's subject, or a line of a script or a log.
	quotedText = regexp.MustCompile(`(?s)<a href="/mails/.*?</a>|<code>.*?</code>|<pre>.*?</pre>`)
	addressing = regexp.MustCompile(`(?i).{0,60}\byou(rs?)?\b.{0,60}`)
)

func TestNoPageThatACaseLeadsToTakesTheAdminForTheOwner(t *testing.T) {
	s := demoSite(t)
	first := s.deskAsk(chief, "GET "+casePath(alice.User), "").Body.String()
	pages := map[string]string{"the case": first}
	for _, link := range pageLink.FindAllStringSubmatch(mainOfPage.FindString(first), -1) {
		address := html.UnescapeString(link[1])
		reply := s.deskAsk(chief, "GET "+address, "")
		require.Equal(t, http.StatusOK, reply.Code, address)
		pages[address] = reply.Body.String()
	}
	require.Greater(t, len(pages), 15)
	for address, page := range pages {
		words := quotedText.ReplaceAllString(mainOfPage.FindString(page), "")
		assert.Contains(t, words, alice.User, address)
		assert.Empty(t, addressing.FindAllString(words, -1), address)
	}
}

func TestTheOutboxRetriesAndDropsAndTheCaseSaysSo(t *testing.T) {
	onBothStores(t, func(t *testing.T, s *testSite) {
		sender := s.deskMail(mail.Discard)
		var b store.Batch
		for _, id := range []string{"wanted", "unwanted"} {
			letter := &store.Letter{Owner: "ivan", By: id, Message: "Call us."}
			b.PutMessage(store.Message{ID: id, Queued: time.Now(), User: "ivan", Letter: letter, Refused: "552 mailbox full", Address: "ivan@example.edu"}, time.Now())
		}
		require.NoError(t, s.Store.Apply(t.Context(), b))
		assert.Contains(t, s.deskAsk(chief, "GET /admin/outbox", "").Body.String(), "552 mailbox full")
		for range 2 {
			s.deskPost("/admin/outbox", url.Values{"drop": {"unwanted"}})
			s.deskPost("/admin/outbox", url.Values{"retry": {"wanted"}})
		}
		require.NoError(t, sender.Deliver(t.Context()))
		s.deskPost("/admin/users/ivan/notes", url.Values{"note": {"His mailbox was full."}})
		s.deskPost("/admin/users/ivan/exemption", url.Values{"days": {"3"}})

		c, err := s.For(chief).Case(t.Context(), "ivan")
		require.NoError(t, err)
		fates := map[string]job.DeliveryState{}
		for _, m := range c.Mails {
			fates[m.ID] = m.Delivery.State
		}
		assert.Equal(t, map[string]job.DeliveryState{"wanted": job.Sent, "unwanted": job.Dropped}, fates)
		assert.Len(t, c.Notes, 2)
		require.NotNil(t, c.Exemption)
		assert.WithinDuration(t, time.Now().AddDate(0, 0, 3), c.Exemption.Until, time.Hour)
	})
}
