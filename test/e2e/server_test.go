package e2e

import (
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/testutil/redistest"
)

// service is jobcoach serve, run by root.
type service struct {
	*person
	address, url string
	web          *http.Client
}

func mungeSocket() string { return filepath.Join(os.Getenv("SANDBOX_DIR"), "run", "munge.sock") }

// newService writes the settings of a server that is not started yet.
func newService(t testing.TB, mail, schedule string) *service {
	s := &service{person: admin(t, mail), address: "127.0.0.1:" + closedPort(t), web: &http.Client{}}
	s.url = "http://" + s.address + "/coach"
	s.write("config.yaml", s.read("config.yaml")+fmt.Sprintf("  %s\nserver:\n  listen: %s\n  url: %s\n  munge_socket: %s\n", schedule, s.address, s.url, mungeSocket()))
	return s
}

const noPasses = "schedule: '@every 100h'"

// start fails the test unless the server also stops cleanly on SIGTERM.
func (s *service) start() {
	s.daemon("jobcoach", "serve")
	s.web.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	eventually(s.t, "the server to listen", func() bool {
		connection, err := net.Dial("tcp", s.address)
		return err == nil && connection.Close() == nil
	})
}

// user returns someone whose settings name the server.
func (s *service) user(name string) *person {
	p := onCluster(s.t, name)
	p.write("config.yaml", fmt.Sprintf("server: {url: '%s', munge_socket: %s}\n", s.url, mungeSocket()))
	p.env = append(p.env, "JOBCOACH_CONFIG=config.yaml")
	return p
}

// withoutSlurm leaves the server as the only source of answers.
func (p *person) withoutSlurm(env ...string) *person {
	munge, err := exec.LookPath("munge")
	require.NoError(p.t, err)
	p.must("mkdir", "-p", "tools")
	p.must("ln", "-sf", munge, filepath.Join(bin, "jobcoach"), "tools")
	away := *p
	away.env = append([]string{"PATH=" + p.home + "/tools", "HOME=" + p.home, "JOBCOACH_CONFIG=config.yaml"}, env...)
	return &away
}

type reply struct {
	status  int
	body    string
	cookies []*http.Cookie
}

// ask posts a form if there is one. Headers come as names and values in turn.
func (s *service) ask(route string, form url.Values, headers ...string) reply {
	request, err := http.NewRequest(map[bool]string{true: http.MethodGet, false: http.MethodPost}[form == nil], s.url+route, strings.NewReader(form.Encode()))
	require.NoError(s.t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := s.web.Do(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	return reply{response.StatusCode, string(body), response.Cookies()}
}

// follow presses the button on a link's page.
func (s *service) follow(link string) reply {
	parsed, err := url.Parse(link)
	require.NoError(s.t, err)
	return s.ask("/signin", parsed.Query())
}

func TestCommandsGoThroughTheServerByMunge(t *testing.T) {
	s := newService(t, "  url: file:mail", noPasses)
	alice := s.user("alice")
	done := alice.submit("sleep 1", "-J", "served")
	running, held := alice.submit("sleep 600", "-c4"), alice.submit("true", "--hold")
	array := alice.submit("sleep 600", "--array=1-3%1")
	alice.await(array+"_1", "RUNNING", "State")
	eventually(t, "the job to be accounted", func() bool { return strings.Contains(s.must("sacct", "-Xnj", done, "-o", "state"), "COMPLETED") })
	alice.await(running, "RUNNING", "State")
	s.must("jobcoach", "monitor", "--once")
	s.start()

	away, bob := alice.withoutSlurm(), s.user("bob").withoutSlurm()
	for _, c := range [][2]string{
		{"job " + running, "Job " + running + " (job.sh) of alice: running"},
		{"jobs", running},
		{"jobs", done},
		{"why " + held, "scontrol release " + held},
		{"why --format json " + array, `"waiting_tasks"`},
		{"predict --format json " + done, `"verdict"`},
		{"predict --format json job.sh", `"verdict"`},
		{"report --format json", `"alice"`},
		{"mail weekly", "weekly"},
		{"mail", "weekly"},
		{"keep " + running, running},
		{"keep " + array, array + "_1"},
		{"job --format json " + running, `"keep"`},
	} {
		r := away.run(strings.Fields("jobcoach " + c[0])...)
		assert.Equal(t, result{stdout: r.stdout}, r, c[0])
		assert.Contains(t, r.stdout, c[1], c[0])
	}
	session := s.follow(away.must("jobcoach", "login")).cookies
	require.Len(t, session, 1)
	assert.Contains(t, s.ask("/api/v1/jobs", nil, "Cookie", session[0].Name+"="+session[0].Value).body, running)

	for _, command := range []string{"job", "why", "predict", "resize"} {
		for _, id := range []string{running, done, held} {
			r := bob.run("jobcoach", command, id)
			assert.Equal(t, result{stderr: r.stderr, status: 2}, r, command)
			assert.Contains(t, r.stderr, "no such job of yours", command)
		}
	}
	assert.NotContains(t, bob.must("jobcoach", "jobs", "--all", "--format", "json"), "alice")
	assert.Contains(t, bob.run("jobcoach", "report", "--user", "alice").stderr, "this is for admins")
	assert.Equal(t, "default", bob.must("jobcoach", "mail"))
	assert.Contains(t, away.must("jobcoach", "job", "--format", "json", running), `"keep"`)
	for _, id := range []string{"999999999", "1%5B2%5D", "99999999.server", "999999999999", "0"} {
		credential := alice.must("munge", "-S", mungeSocket(), "-s", "jobcoach GET /api/v1/jobs/"+strings.NewReplacer("%5B", "[", "%5D", "]").Replace(id))
		assert.Equal(t, http.StatusNotFound, s.ask("/api/v1/jobs/"+id, nil, "Authorization", "Munge "+credential).status, id)
	}
}

func TestAMungeCredentialServesOneRequest(t *testing.T) {
	s := newService(t, "  url: file:mail", noPasses)
	s.start()
	alice := s.user("alice")
	credential := func(payload string) string { return "Munge " + alice.must("munge", "-S", mungeSocket(), "-s", payload) }
	status := func(credential string) int { return s.ask("/api/v1/mail", nil, "Authorization", credential).status }
	once := credential("jobcoach GET /api/v1/mail")
	assert.Equal(t, http.StatusOK, status(once))
	for _, refused := range []string{once, credential("jobcoach GET /api/v1/jobs"), credential("jobcoach PUT /api/v1/mail"), credential(""), "Munge MUNGE:AAAA:"} {
		assert.Equal(t, http.StatusUnauthorized, status(refused))
	}
}

// writeCertificate writes cert.pem and key.pem, and returns a client that trusts them.
func (p *person) writeCertificate() *http.Client {
	// httptest's certificate is self-signed, and good for loopback.
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	require.NoError(p.t, err)
	p.write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	p.write("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})))
	return lender.Client()
}

func TestATokenSignsInOverTLSUntilItIsRevoked(t *testing.T) {
	s := newService(t, "  url: file:mail", noPasses)
	trusting := s.writeCertificate()
	s.write("config.yaml", strings.Replace(s.read("config.yaml"), "url: "+s.url, "cert_file: cert.pem\n  key_file: key.pem", 1))
	s.url, s.web = "https://"+s.address, trusting
	s.start()

	token, alice := s.must("jobcoach", "token", "create", "--user", "carol"), s.user("alice")
	assert.Contains(t, alice.withoutSlurm("JOBCOACH_TOKEN="+token).run("jobcoach", "login").stderr, "certificate")
	carol := alice.withoutSlurm("JOBCOACH_TOKEN="+token, "SSL_CERT_FILE="+s.home+"/cert.pem")
	link := carol.must("jobcoach", "login")
	assert.Contains(t, link, s.url+"/signin?")
	session := s.follow(link).cookies
	require.Len(t, session, 1)
	assert.True(t, session[0].Secure)

	var listed struct {
		Tokens []struct{ ID, Kind, User string }
	}
	list := s.must("jobcoach", "token", "list", "--format", "json")
	require.NoError(t, json.Unmarshal([]byte(list), &listed))
	assert.NotContains(t, list, token)
	require.Len(t, listed.Tokens, 2)
	for _, one := range listed.Tokens {
		assert.Equal(t, "carol", one.User)
		if one.Kind == "bearer" {
			assert.Equal(t, "Revoked 2 tokens.", s.must("jobcoach", "token", "revoke", one.ID))
		}
	}
	assert.Contains(t, carol.run("jobcoach", "mail").stderr, "not valid")
	assert.Equal(t, http.StatusUnauthorized, s.ask("/api/v1/mail", nil, "Cookie", session[0].Name+"="+session[0].Value).status)
}

func TestCommandsAndTheWrapperDoWithoutTheServer(t *testing.T) {
	s := newService(t, "  url: file:mail", noPasses)
	alice := s.user("alice")
	silent, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(netip.MustParseAddrPort(s.address)))
	require.NoError(t, err)
	defer silent.Close()
	id := alice.submit("sleep 600")
	// Had the wrapper waited, its call would be over by now.
	require.NoError(t, silent.SetDeadline(time.Now().Add(time.Minute)))
	call, err := silent.Accept()
	require.NoError(t, err)
	require.NoError(t, call.SetReadDeadline(time.Now().Add(time.Second)))
	_, err = io.ReadAll(call)
	assert.ErrorIs(t, err, os.ErrDeadlineExceeded, "the caller still waits in the background")
	require.NoError(t, errors.Join(call.Close(), silent.Close()))
	eventually(t, "the background call to end", func() bool { return alice.run("pgrep", "-f", "refresh-history --config "+alice.home).status == 1 })

	alice.await(id, "RUNNING", "State")
	for _, command := range []string{"job " + id, "jobs", "why " + id, "predict job.sh", "report"} {
		r := alice.run(strings.Fields("jobcoach " + command)...)
		assert.Zero(t, r.status, "%s: %s", command, r.stderr)
		assert.NotEmpty(t, r.stdout, command)
		assert.Contains(t, r.stderr, "going on without the server", command)
	}
	assert.Contains(t, alice.must("jobcoach", "keep", id), id)
}

func TestAWarningsLinkSignsInOnceAndOnlyByPost(t *testing.T) {
	box, settings := newMailbox(t)
	s := newService(t, settings, "schedule: '@every 2s'\n  mode: enforce\n  require_consent: true")
	id := s.user("alice").submit("sleep 600", "-c4", "--mem=1G")
	s.start()
	eventually(t, "the warning", func() bool { return len(box.about("alice", id)) > 0 })
	link := regexp.MustCompile(regexp.QuoteMeta(s.url) + `/signin\?\S+`).FindString(box.about("alice", id)[0].Text)
	require.Contains(t, link, id)

	for range 2 {
		opened := s.ask(strings.TrimPrefix(link, s.url), nil)
		assert.Contains(t, opened.body, "Continue as alice")
		assert.Empty(t, opened.cookies)
	}
	session := s.follow(link).cookies
	require.Len(t, session, 1)
	assert.Equal(t, http.StatusOK, s.ask("/jobs/"+id, nil, "Cookie", session[0].Name+"="+session[0].Value).status)
	again := s.follow(link)
	assert.Equal(t, reply{http.StatusUnauthorized, again.body, []*http.Cookie{}}, again)
}

func TestTheServerOutlastsTheSchedulerAndTheMailServer(t *testing.T) {
	smtp := "127.0.0.1:" + closedPort(t)
	s := newService(t, "  url: smtp://"+smtp+"\n  from: hpc@example.edu\n  domain: example.edu", "schedule: '@every 1s'")
	working, err := os.ReadFile(filepath.Join(os.Getenv("SANDBOX_DIR"), "etc", "slurm.conf"))
	require.NoError(t, err)
	// Only the server is cut off, since the other tests share the cluster.
	s.write("slurm.conf", string(working)+fmt.Sprintf("SlurmctldPort=%s\nAccountingStoragePort=%[1]s\nMessageTimeout=1\n", closedPort(t)))
	usual := s.env
	s.env = append(slices.Clone(usual), "SLURM_CONF="+s.home+"/slurm.conf")
	s.start()
	s.env = usual

	ready := s.ask("/readyz", nil)
	assert.Equal(t, http.StatusServiceUnavailable, ready.status)
	assert.JSONEq(t, `{"store":"ok","scheduler":"unreachable","mail":"unreachable"}`, ready.body)
	assert.Equal(t, http.StatusOK, s.ask("/healthz", nil).status)
	away := s.user("alice").withoutSlurm()
	assert.Equal(t, "never", away.must("jobcoach", "mail", "never"))
	assert.Contains(t, away.run("jobcoach", "job", "99999999").stderr, "the scheduler does not answer")

	s.write("slurm.conf", string(working))
	eventually(t, "the scheduler to be back", func() bool { return strings.Contains(s.ask("/readyz", nil).body, `"scheduler":"ok"`) })
	mailpit, err := exec.LookPath("mailpit")
	need(t, err == nil, "mailpit on PATH")
	relay := s.command(mailpit, "-s", smtp, "-l", "127.0.0.1:"+closedPort(t), "-d", "mail.db", "--disable-version-check", "--smtp-disable-rdns")
	require.NoError(t, relay.Start())
	t.Cleanup(func() {
		_ = relay.Process.Kill()
		_ = relay.Wait()
	})
	eventually(t, "readiness", func() bool { return s.ask("/readyz", nil).status == http.StatusOK })
}

func TestTheServerOutlastsRedis(t *testing.T) {
	s, redis := newService(t, "  url: file:mail", "schedule: '@every 1s'"), redistest.Start(t)
	s.write("config.yaml", strings.Replace(s.read("config.yaml"), "jobcoach.db", redis.URL, 1))
	bearer := []string{"Authorization", "Bearer " + s.must("jobcoach", "token", "create", "--user", "alice")}
	redis.Kill()
	s.start()
	assert.Contains(t, s.ask("/readyz", nil).body, `"store":"unreachable"`)
	assert.Equal(t, http.StatusServiceUnavailable, s.ask("/api/v1/jobs", nil, bearer...).status)
	redis.Restart()
	eventually(t, "readiness", func() bool { return s.ask("/readyz", nil).status == http.StatusOK })
	assert.Equal(t, http.StatusOK, s.ask("/api/v1/jobs", nil, bearer...).status)
}
