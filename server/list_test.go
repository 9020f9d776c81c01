package server

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/auth"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/service"
	"jobcoach/internal/site"
	"jobcoach/internal/testutil/jobtest"
	"jobcoach/store"
	"jobcoach/store/index"
)

var listAttempts = routeAttempts{
	"GET /jobs":          {"?user=alice", "", "401 403 401 200 403"},
	"GET /search":        {"?q=ID", "", "401 200 401 303 200"},
	"GET /api/v1/search": {"?user=*", "", "401 403 401 200 403"},
}

const oddName = `=HYPERLINK("x")<script>alert(1)</script>`

// addListedJobs gives alice 60 daily runs from March 2026 on, a requeued job and a long name, and bob one job.
func addListedJobs(s *testSite) {
	jobs := jobtest.Daily(60, func(day int, j *job.Job) {
		j.ID, j.Account, j.Nodes = fmt.Sprint(880000+day), "physics", []string{"gpu-07"}
		j.Name = fmt.Sprint("spectra-", day)
	})
	jobs[3].Name = "nf-NFCORE_RNASEQ_ALIGN_STAR_BAM_SORT_STATS_SAMTOOLS_INDEX_(liver_replicate_0012_the_end)"
	jobs[4].Name, jobs[4].Account, jobs[4].Queue = oddName, oddName, oddName
	jobs[5].Cores, jobs[5].Name = 512, "spectra-worst"
	jobs[6].State, jobs[6].Failure = job.Failed, &job.Failure{Log: "/home/alice/secret.out"}
	jobs[7].State = "requeued"
	jobs[8].ID, jobs[8].Restarts = jobs[7].ID, 1
	jobs[8].Submit = jobs[7].End
	jobs[9].User, jobs[9].Account, jobs[9].Name = "bobby", "zoology", "spectra-of-another"
	_, err := s.Store.AddJobs(s.t.Context(), jobs, nil)
	require.NoError(s.t, err)
	s.Accounts = map[string]config.Account{"physics": {Leaders: []string{leader.User}}}
}

// queueOf is a scheduler that has only a queue.
type queueOf struct {
	service.Live
	jobs []job.Job
	err  error
}

func (q queueOf) Waiting(context.Context) (scheduler.Listing, error) {
	return scheduler.Listing{Jobs: q.jobs}, q.err
}

func (q queueOf) Running(context.Context) (scheduler.Listing, error) {
	return scheduler.Listing{}, q.err
}

func listSite(t *testing.T, queued ...job.Job) *testSite {
	s := emptySite(t)
	s.Live = queueOf{Live: s.Live, jobs: queued}
	addListedJobs(s)
	return s
}

type foundJobs struct {
	Jobs   []job.Job
	Totals index.Totals
	Notes  []string
	Next   string
}

func (s *testSite) found(as auth.Caller, query string) (page foundJobs) {
	reply := s.ask("GET /api/v1/search?"+query, "", s.bearer(as))
	require.Equal(s.t, http.StatusOK, reply.Code, reply.Body.String())
	require.NoError(s.t, json.Unmarshal(reply.Body.Bytes(), &page))
	return page
}

func TestListsFilterSortAndCount(t *testing.T) {
	now := time.Now()
	s := listSite(t, job.Job{ID: "990002", User: "alice", State: job.Pending, Submit: now}, job.Job{ID: "990003", User: "bobby", State: job.Pending, Submit: now})
	var b store.Batch
	store.RunningJobs.Put(&b, "alice", []job.Job{{ID: "990001", User: "alice", State: job.Running, Start: now}})
	require.NoError(t, s.Store.Apply(t.Context(), b))
	for query, want := range map[string]string{
		"":                                 "61: 990001 990002 880059",
		"state=finished&sort=waste":        "59: 880005 880059 880058",
		"state=finished&reverse=true":      "59: 880000 880001 880002",
		"state=waiting":                    "1: 990002",
		"state=unsuccessful&queue=&month=": "1: 880006",
		"q=SPECTRA-1":                      "11: 880019 880018 880017",
		"q=880007":                         "2: 880007 880007",
		"name=NFCORE*INDEX":                "1: 880003",
		"node=gpu-07&cursor=58":            "59: 880000",
		"from=2026-03-11T12:00:00Z&to=2026-03-13T12:00:00Z": "2: 880012 880011",
	} {
		page := s.found(alice, query+"&limit=3")
		got := fmt.Sprint(page.Totals.Jobs, ":")
		for _, j := range page.Jobs {
			got += " " + j.ID
		}
		assert.Equal(t, want, got, query)
	}
	assert.Equal(t, 63, s.found(chief, "user=*").Totals.Jobs)
	assert.Equal(t, "3", s.found(alice, "limit=3").Next)

	worst, err := s.For(leader).WastefulJobs(t.Context(), service.Everyone, "physics", report.Period{From: jobtest.March}, 2)
	require.NoError(t, err)
	assert.Equal(t, "spectra-worst", worst.Jobs[0].Name)
}

func TestAListGoesOnWithoutTheScheduler(t *testing.T) {
	s := listSite(t)
	s.Live = queueOf{err: errors.New("down")}
	page := s.found(alice, "")
	assert.Equal(t, 59, page.Totals.Jobs)
	assert.Contains(t, page.Notes[0], "does not answer")
}

func TestWasteFollowsTheSitesThreads(t *testing.T) {
	s := listSite(t)
	before := s.found(alice, "").Totals.Waste
	queues := map[string]site.Queue{jobtest.Run(1, jobtest.March).Queue: {Nodes: []site.Node{{ThreadsPerCore: 8}}}}
	s.Site = func() *site.Site { return &site.Site{Limits: site.Limits{Queues: queues}} }
	assert.Less(t, s.found(alice, "").Totals.Waste, before)
}

func TestALeaderGetsTheRowsOfTheirAccountOnly(t *testing.T) {
	s := listSite(t)
	assert.Equal(t, 58, s.found(leader, "user=*&account=physics").Totals.Jobs)
	assert.Zero(t, s.found(leader, "user=bobby&account=physics").Totals.Jobs)
	assert.Nil(t, s.found(leader, "user=alice&account=physics&state=failed").Jobs[0].Failure)
	assert.NotNil(t, s.found(alice, "state=failed").Jobs[0].Failure)
	assert.NotContains(t, s.ask("GET /jobs?user=*&account=physics", "", s.bearer(leader)).Body.String(), `href="/jobs/8`)
	for _, query := range []string{"user=*", "user=*&account=zoology", "user=*&account=physics&account=zoology", "user=alice", "user=*&format=csv"} {
		assert.Equal(t, http.StatusForbidden, s.ask("GET /jobs?"+query, "", s.bearer(leader)).Code, query)
	}
	assert.Equal(t, http.StatusForbidden, s.ask("GET /jobs?user=*&account=physics", "", s.bearer(alice)).Code)
}

func TestASearchGoesStraightToItsOneHit(t *testing.T) {
	s := listSite(t)
	recycled := jobtest.Run(880001, jobtest.March.AddDate(0, 5, 0))
	_, err := s.Store.AddJobs(t.Context(), []job.Job{recycled}, nil)
	require.NoError(t, err)
	for _, c := range []struct {
		as         auth.Caller
		text, want string
	}{
		{alice, "+880007+", "/jobs/880007"}, {alice, "880001", ""}, {alice, "880009", ""}, {chief, "880009", "/jobs/880009"},
		{alice, "worst", fmt.Sprint("/jobs/880005?start=", jobtest.Daily(6, nil)[5].Start.Unix())}, {alice, "spectra", ""}, {alice, "", "/jobs"},
		{chief, "Bobby", "/admin/users/bobby"}, {chief, "zoology", "/groups/zoology"}, {chief, "gpu-07", "/jobs?node=gpu-07&user=%2A"},
		{chief, "bob", ""}, {alice, "bobby", ""},
	} {
		reply := s.ask("GET /search?q="+c.text, "", s.bearer(c.as))
		assert.Less(t, reply.Code, http.StatusBadRequest, c.text)
		assert.Equal(t, c.want, reply.Header().Get("Location"), c.text)
	}
	assert.Contains(t, s.ask("GET /search?q=bob", "", s.bearer(chief)).Body.String(), `href="/admin/users/bobby"`)
	assert.NotRegexp(t, "bobby|zoology|of-another", s.ask("GET /search?q=o", "", s.bearer(alice)).Body.String())
}

func TestABadFilterIsNamed(t *testing.T) {
	s := listSite(t)
	for query, want := range map[string]string{
		"state=faild": "did you mean failed", "sort=size": "cannot be sorted", "month=March": "month: write a month", "to=soon": "is no date",
		"from=2026-04&to=2026-02": "ends before it begins", "q=" + strings.Repeat("a", 257): "256 bytes", "cursor=10000&page=201": "000|200",
	} {
		for _, path := range []string{"/jobs?", "/api/v1/search?"} {
			reply := s.ask("GET "+path+query, "", s.bearer(alice))
			assert.Equal(t, http.StatusBadRequest, reply.Code, query)
			assert.Regexp(t, want, reply.Body.String(), query)
		}
	}
}

func TestUsersTextStaysTextInListsAndTheirCSV(t *testing.T) {
	s := listSite(t)
	odd := url.QueryEscape(oddName)
	for _, address := range []string{"/jobs?user=*&reverse=true", "/search?q=script", "/search?q=" + odd + "x", "/jobs?state=" + odd, "/jobs?user=" + odd + "&name=" + odd + "&node=" + odd} {
		body := s.ask("GET "+address, "", s.bearer(chief)).Body.String()
		assert.NotContains(t, body, "<script", address)
		assert.Contains(t, body, "&lt;script", address)
	}
	reply := s.ask("GET /jobs?format=csv&reverse=true&page=2", "", s.bearer(alice))
	assert.Equal(t, "text/csv; charset=utf-8", reply.Header().Get("Content-Type"))
	rows, err := csv.NewReader(reply.Body).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 1+59)
	assert.Equal(t, "'"+oddName, rows[5][slices.Index(rows[0], "name")])
}

func FuzzListQuery(f *testing.F) {
	f.Add("q=a*&state=finished&month=2026-03&to=2026&sort=name&page=2")
	s := emptySite(f)
	addListedJobs(s)
	f.Fuzz(func(t *testing.T, query string) {
		values, _ := url.ParseQuery(query)
		q, err := readListQuery(values, time.Now())
		if err != nil {
			return
		}
		q.Limit = listPageLength
		list, _ := s.For(alice).FindJobs(t.Context(), q)
		for _, j := range list.Jobs {
			assert.Equal(t, alice.User, j.User)
		}
	})
}

func TestFindingOldJobsInABrowser(t *testing.T) {
	b := openBrowser(t)
	addListedJobs(b.testSite)
	search := func(words string) { b.follow(chromedp.SendKeys("#search", words+kb.Enter)) }
	firstRow := func() string { return evaluate[string](b, `document.querySelector(".joblist tbody th").innerText`) }
	b.signIn(alice)
	search("spectra")
	b.sees("search", "57 jobs", "1 failed", "1 to 50 of 57 jobs")
	b.click("Next")
	b.sees("list-page-2", "51 to 57", "spectra-0")
	require.NoError(t, chromedp.Do(b.ctx, chromedp.SendKeys("#sort", "Most waste")))
	b.follow(chromedp.Click("#filter"))
	assert.Equal(t, "880005 spectra-worst", firstRow(), "the worst of all, however old")
	b.click("1 failed")
	b.sees("list-failed", "1 job", "state: failed", "Export as CSV")

	b.follow(chromedp.Navigate(b.Config.URL + "/jobs?node=gpu-07&to=2026-03-10"))
	b.sees("list-long-name", "liver_replicate_0012_the_end", "after 1 restart", oddName)
	assert.Equal(t, 2, evaluate[int](b, `new Set([...document.querySelectorAll('a[href*="/jobs/880007?start="]')].map(a => a.href)).size`))
	search("880005")
	b.sees("searched-job", "Job 880005")
	search("no such name")
	b.sees("list-none", "No job matches")
	b.click("no such name")
	b.sees("list-all", "All my jobs", "1 running")
	assert.Equal(t, "running", evaluate[string](b, `document.querySelector(".joblist .state").innerText`))

	b.signIn(chief)
	search("zoo")
	b.sees("search-admin", "Accounts zoology")
	search("gpu-07")
	b.sees("list-node", "Everyone’s jobs on gpu-07", "60 jobs", "alice in physics")
}

// failingStore reads records only so many times.
type failingStore struct {
	store.Store
	reads int
}

func (s *failingStore) JobsAt(ctx context.Context, keys []store.JobKey) ([]job.Job, error) {
	if s.reads == 0 {
		return nil, store.Errorf("reading the store: %w", io.ErrClosedPipe)
	}
	s.reads--
	return s.Store.JobsAt(ctx, keys)
}

func TestHalfAnExportDoesNotPassForAWholeOne(t *testing.T) {
	s := emptySite(t)
	s.Logger = slog.New(slog.DiscardHandler)
	_, err := s.Store.AddJobs(t.Context(), slices.Collect(jobtest.Cluster(501, 1)), nil)
	require.NoError(t, err)
	s.Store = &failingStore{Store: s.Store, reads: 1}
	web := httptest.NewServer(s.Handler())
	defer web.Close()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, web.URL+"/jobs?user=u0&format=csv", nil)
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+s.issue(auth.Bearer, chief))
	reply, err := web.Client().Do(request)
	require.NoError(t, err)
	defer reply.Body.Close()
	_, err = io.ReadAll(reply.Body)
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	assert.Equal(t, http.StatusServiceUnavailable, s.ask("GET /jobs?user=u0&format=csv", "", s.bearer(chief)).Code)
}
