package server

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/api"
	"jobcoach/internal/config/yamlfile"
	"jobcoach/internal/job"
	"jobcoach/internal/testutil/jobtest"
	"jobcoach/internal/testutil/redistest"
	"jobcoach/store"
	"jobcoach/store/backend"
)

func TestAGateServesOthersBeforeOneClientsBacklog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var g gates
		order := make(chan string, 5)
		for _, client := range strings.Fields("a a a b c") {
			go func() {
				if leave, err := g.enter(t.Context(), gateLimit{1, 1}, client); assert.NoError(t, err) {
					order <- client
					time.Sleep(time.Second)
					leave()
				}
			}()
			synctest.Wait()
		}
		time.Sleep(time.Minute)
		synctest.Wait()
		assert.Equal(t, "abcaa", <-order+<-order+<-order+<-order+<-order)
		assert.Empty(t, g.clients)
	})
}

func TestAGateSaysWhoseRequestsAreInTheWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var g gates
		try := func(client string) error {
			_, err := g.enter(t.Context(), gateLimit{1, 1}, client)
			return err
		}
		require.NoError(t, try("a"))
		for range maxWaiting {
			go func() { assert.Equal(t, errTooMany, try("a")) }()
		}
		synctest.Wait()
		began := time.Now()
		assert.Equal(t, errTooMany, try("a"))
		assert.Zero(t, time.Since(began), "a full queue refuses at once")
		assert.Equal(t, errBusy, try("b"))
		assert.Equal(t, maxWait, time.Since(began))
		synctest.Wait()
		assert.Len(t, g.clients, 1)
	})
}

// addLargeArray gives alice the array 7.
func (s *testSite) addLargeArray() {
	tasks := make([]job.Job, freeJobs+100)
	for i := range tasks {
		tasks[i] = jobtest.Run(i+100, time.Now().Add(-9*time.Hour).Truncate(time.Second))
		tasks[i].ID = fmt.Sprint("7_", i)
	}
	_, err := s.Store.AddJobs(s.t.Context(), tasks, nil)
	require.NoError(s.t, err)
}

// occupy stands for a user's requests, which take all their turns at a gate and fill its queue.
func (s *testSite) occupy(limit gateLimit, user string) (end func()) {
	key := gateKey{limit, user}
	for range limit.each + maxWaiting {
		s.gates.join(key)
	}
	return func() {
		for range limit.each + maxWaiting {
			s.gates.part(key)
		}
	}
}

func TestOnlyLargeReadsNeedATurnAndTheyGetEveryJob(t *testing.T) {
	for _, kind := range []string{"sqlite", "redis"} {
		t.Run(kind, func(t *testing.T) {
			s := emptySite(t)
			if kind == "redis" {
				shared, err := backend.Open(t.Context(), redistest.Start(t).URL)
				require.NoError(t, err)
				defer shared.Close()
				s.Store = shared
			}
			s.addLargeArray()
			as := s.bearer(alice)
			end := s.occupy(largeReadGate, alice.User)
			for _, route := range []string{"/", "/month", "/jobs/7", "/api/v1/report", "/api/v1/hints", "/api/v1/workloads", "/api/v1/jobs/7/details"} {
				refused := s.ask("GET "+route, "", as)
				assert.Equal(t, []any{http.StatusTooManyRequests, "2"}, []any{refused.Code, refused.Header().Get("Retry-After")}, route)
				assert.Contains(t, refused.Body.String(), "your other requests are still being served", route)
			}
			assert.Equal(t, http.StatusOK, s.ask("GET /api/v1/jobs", "", as).Code)
			assert.Equal(t, http.StatusOK, s.ask("GET /month", "", s.bearer(mallory)).Code)
			end()
			assert.Contains(t, s.ask("GET /api/v1/report?month=2020..", "", as).Body.String(), fmt.Sprintf(`"jobs":%d,`, freeJobs+100))
			want, err := s.For(alice).JobWithTasks(t.Context(), "7")
			require.NoError(t, err)
			var sent api.JobDetails
			require.NoError(t, json.Unmarshal(s.ask("GET /api/v1/jobs/7/details?tasks=true", "", as).Body.Bytes(), &sent))
			require.Len(t, sent.Tasks, freeJobs+100)
			assert.Equal(t, []any{want.Array.ID, want.Tasks[freeJobs].ID}, []any{sent.Array.ID, sent.Tasks[freeJobs].ID})
			assert.Empty(t, s.gates.clients, "every turn is given back")
		})
	}
}

func TestManySmallReadsAddUpToALargeOne(t *testing.T) {
	s := emptySite(t)
	s.addLargeArray()
	meter := &readMeter{gates: &s.gates, user: alice.User}
	ctx := store.WithMeter(t.Context(), meter)
	for _, turns := range []int{0, 0, 1, 1} {
		require.NoError(t, s.Store.VisitJobs(ctx, store.JobQuery{Last: freeJobs / 2}, func(_ string, jobs []job.Job) error {
			assert.Len(t, jobs, freeJobs/2)
			return nil
		}))
		assert.Len(t, s.gates.clients, turns)
	}
	meter.reset(true)
	require.NoError(t, meter.Count(ctx, 2*freeJobs))
	assert.Empty(t, s.gates.clients, "a read that outlives its request takes no turn")
}

func TestABusyUserHoldsUpNobodyElseInABrowser(t *testing.T) {
	b := openBrowser(t)
	b.signIn(alice)
	end := b.occupy(costlyGate, alice.User)
	b.click("My month")
	b.sees("too-many", "your other requests are still being served; try again in a few seconds")
	assert.Equal(t, http.StatusOK, b.ask("GET /jobs", "", b.bearer(mallory)).Code)
	end()
	b.follow(chromedp.Reload())
	b.sees("served-again", "Core-hours by month")
}

func TestAnAddressIsTakenOnlyFromOurProxies(t *testing.T) {
	s := newServer(t)
	require.NoError(t, yamlfile.Parse("test", "proxy_addresses: [192.0.2.0/28]", &s.Config))
	for _, c := range []struct{ peer, forwarded, want string }{
		{"198.51.100.7:1", "203.0.113.9", "198.51.100.7"},
		{"192.0.2.1:1", "203.0.113.9", "203.0.113.9"},
		{"192.0.2.1:1", "198.51.100.7, 203.0.113.9:443, 192.0.2.2", "203.0.113.9"},
		{"192.0.2.1:1", "203.0.113.9, unknown", "192.0.2.1"},
		{"[::ffff:192.0.2.1]:1", "2001:db8::1", "2001:db8::1"},
		{"192.0.2.1:1", "", "192.0.2.1"},
	} {
		request := httptest.NewRequest(get, "/", nil)
		request.RemoteAddr = c.peer
		request.Header.Set("X-Forwarded-For", c.forwarded)
		assert.Equal(t, c.want, s.clientAddress(request), c)
	}
}

func TestAFormToSignInIsSmall(t *testing.T) {
	request, reply := httptest.NewRequest(post, "/signin", strings.NewReader(strings.Repeat("a", maxAnonymousBodySize+1))), httptest.NewRecorder()
	newServer(t).Handler().ServeHTTP(reply, request)
	assert.Equal(t, http.StatusRequestEntityTooLarge, reply.Code)
}

func TestAnAddressThatHoardsConnectionsLosesOnlyItsOwn(t *testing.T) {
	s := emptySite(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- s.Serve(ctx, listener) }()
	t.Cleanup(func() { stop(); assert.NoError(t, <-served) })
	works := func(conn net.Conn, path, header string) bool {
		fmt.Fprintf(conn, "GET %s HTTP/1.1\r\nHost: x\r\n%s\r\n\r\n", path, header)
		reply, err := http.ReadResponse(bufio.NewReader(conn), nil)
		if err != nil {
			return false
		}
		defer reply.Body.Close()
		_, err = io.Copy(io.Discard, reply.Body)
		return err == nil && reply.StatusCode == http.StatusOK
	}
	open := func(count int, path, header string) (all []net.Conn) {
		for range count {
			conn, err := net.Dial("tcp", listener.Addr().String())
			require.NoError(t, err)
			t.Cleanup(func() { _ = conn.Close() })
			require.True(t, works(conn, path, header))
			all = append(all, conn)
		}
		return all
	}
	const nobody = "Accept: */*"
	signedIn := open(1, "/api/v1/mail", s.bearer(alice))
	for path, header := range map[string]string{"/healthz": nobody, "/api/v1/mail": s.bearer(mallory)} {
		hoard := open(maxConnectionsEach+1, path, header)
		assert.False(t, works(hoard[0], "/healthz", nobody), path)
		assert.True(t, works(hoard[maxConnectionsEach], "/healthz", nobody), path)
		assert.True(t, works(signedIn[0], "/healthz", nobody), path)
	}
}
