// Package e2e tests the built program against real Slurm and a real mail server.
// All such tests are in this one package, because they share a cluster.
package e2e

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// bin holds the program and its links, where every user can run them.
var bin string

// sleepersVariable turns the test program into that many sleeping threads.
const sleepersVariable = "JOBCOACH_TEST_SLEEPERS"

func TestMain(m *testing.M) {
	if threads, _ := strconv.Atoi(os.Getenv(sleepersVariable)); threads > 0 {
		for range threads {
			go func() {
				runtime.LockOSThread()
				time.Sleep(time.Hour)
			}()
		}
		time.Sleep(time.Hour)
	}
	// CI runs some of the tests beside this process, each group on a sandbox of its own.
	flag.Parse()
	if elsewhere := os.Getenv("JOBCOACH_TESTS_ELSEWHERE"); elsewhere != "" {
		if err := flag.Set("test.skip", elsewhere); err != nil {
			panic(err)
		}
	}
	var err error
	if bin, err = os.MkdirTemp("", "jobcoach-e2e"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(bin)
	m.Run()
}

var build = sync.OnceValue(func() error {
	compile := exec.Command("go", "build", "-race=false", "-o", bin, "../../cmd/jobcoach", "../../cmd/jobcoach-submit")
	// Compiling would take very long in an emulated guest.
	if built := os.Getenv("JOBCOACH_TEST_BINARY"); built != "" {
		compile = exec.Command("cp", built, filepath.Join(bin, "jobcoach"))
	}
	compile.Env = append(os.Environ(), "CGO_ENABLED=0")
	for _, cmd := range []*exec.Cmd{compile, exec.Command(filepath.Join(bin, "jobcoach"), "install", "--scheduler=slurm", bin)} {
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, out)
		}
	}
	return os.Chmod(bin, 0o755)
})

// need skips a test whose server is missing. Under CI that is a failure.
func need(t testing.TB, present bool, what string) {
	t.Helper()
	if !present && os.Getenv("CI") != "" {
		t.Fatalf("CI must provide %s", what)
	} else if !present {
		t.Skipf("needs %s; see docs/contributors/testing.md", what)
	}
}

// person runs commands as one user, in a folder of their own.
type person struct {
	t    testing.TB
	name string
	home string
	env  []string
	as   *syscall.Credential
}

// onCluster returns a user of the sandbox. Tests stop jobs, so they never run
// on a cluster that merely happens to be there.
func onCluster(t testing.TB, name string) *person {
	t.Helper()
	sandbox := os.Getenv("SANDBOX_DIR")
	need(t, sandbox != "" && os.Geteuid() == 0, "root and the Slurm sandbox")
	require.NoError(t, build())
	account, err := user.Lookup(name)
	require.NoError(t, err)
	uid, _ := strconv.Atoi(account.Uid)
	gid, _ := strconv.Atoi(account.Gid)
	home, err := os.MkdirTemp(filepath.Join(sandbox, "home"), name+"-")
	require.NoError(t, err)
	require.NoError(t, os.Chown(home, uid, gid))
	require.NoError(t, os.Chmod(home, 0o755))
	p := &person{t: t, name: name, home: home, as: &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, env: []string{
		"PATH=" + bin + ":/usr/bin:/bin", "HOME=" + home, "SLURM_CONF=" + filepath.Join(sandbox, "etc", "slurm.conf"),
	}}
	t.Cleanup(func() {
		p.run("scancel", "--user="+name)
		eventually(t, "the jobs to end", func() bool { return p.must("squeue", "--noheader", "--user="+name) == "" })
		require.NoError(t, os.RemoveAll(home))
	})
	return p
}

type result struct {
	stdout, stderr string
	status         int
}

func (p *person) command(args ...string) *exec.Cmd {
	cmd := exec.Command("/usr/bin/env", args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = p.home, p.env, &syscall.SysProcAttr{Credential: p.as}
	return cmd
}

func (p *person) run(args ...string) result {
	return p.finish(p.command(args...))
}

func (p *person) finish(cmd *exec.Cmd) result {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	require.NotNil(p.t, cmd.ProcessState, "%v", err)
	return result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func (p *person) must(args ...string) string {
	p.t.Helper()
	r := p.run(args...)
	require.Zero(p.t, r.status, "%v: %s", args, r.stderr)
	return strings.TrimSpace(r.stdout)
}

func (p *person) write(name, content string) {
	p.t.Helper()
	require.NoError(p.t, os.WriteFile(filepath.Join(p.home, name), []byte(content), 0o755))
}

func (p *person) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(p.home, name))
	return string(content)
}

// submit returns the id of a job that runs the body.
func (p *person) submit(body string, options ...string) string {
	p.t.Helper()
	p.write("job.sh", "#!/bin/bash\n"+body+"\n")
	return p.must(append(append([]string{"sbatch", "--parsable"}, options...), "job.sh")...)
}

// field returns squeue's fields for a job, with blanks between.
func (p *person) field(id string, fields ...string) string {
	return p.must("squeue", "--noheader", "--states=all", "--jobs="+id, "--Format="+strings.Join(fields, ": ,")+":")
}

func (p *person) await(id, want string, fields ...string) {
	p.t.Helper()
	eventually(p.t, fmt.Sprintf("job %s to show %v as %q", id, fields, want), func() bool { return p.field(id, fields...) == want })
}

func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	patience, err := time.ParseDuration(cmp.Or(os.Getenv("JOBCOACH_TEST_PATIENCE"), "2m"))
	require.NoError(t, err)
	for end := time.Now().Add(patience); !done(); time.Sleep(250 * time.Millisecond) {
		require.False(t, time.Now().After(end), "gave up waiting for %s", what)
	}
}

type alert struct {
	Job, Kind, Action, Would, Reason string
	Cores                            int `json:"suggested_cores"`
}

// admin returns root, with settings under which a job is judged within seconds.
// The sandbox's nodes all report the load of the one machine, so that is ignored.
func admin(t testing.TB, mail string) *person {
	p := onCluster(t, "root")
	p.write("config.yaml", "store: jobcoach.db\nmail:\n"+mail+"\nmonitor:\n  policy: strict\n  min_runtime: 4s\n  strike_gap: 1s\n  ignore_node_load: true\n  admin_commands: true\n")
	p.env = append(p.env, "JOBCOACH_CONFIG=config.yaml")
	return p
}

// pass returns the alerts about running jobs: other tests leave finished ones.
func (p *person) pass(args ...string) []alert {
	p.t.Helper()
	running := strings.Fields(p.must("squeue", "--noheader", "--array", "--states=running", "--format=%i"))
	r := p.run(append([]string{"jobcoach", "monitor", "--once", "--format", "json"}, args...)...)
	require.Equal(p.t, result{stdout: r.stdout}, r)
	var alerts []alert
	for line := range strings.Lines(r.stdout) {
		var a alert
		require.NoError(p.t, json.Unmarshal([]byte(line), &a))
		for _, id := range running {
			if a.Job == id {
				alerts = append(alerts, a)
			}
		}
	}
	return alerts
}

// passesUntil makes passes until there are that many alerts.
func (p *person) passesUntil(count int, args ...string) (alerts []alert) {
	p.t.Helper()
	eventually(p.t, fmt.Sprint(count, " alerts"), func() bool {
		alerts = append(alerts, p.pass(args...)...)
		return len(alerts) >= count
	})
	return alerts
}

// mailbox is a domain of its own on a running mailpit.
type mailbox struct {
	t           testing.TB
	api, domain string
}

func newMailbox(t testing.TB) (box mailbox, settings string) {
	smtp, api := os.Getenv("MAILPIT_SMTP"), os.Getenv("MAILPIT_API")
	need(t, smtp != "" && api != "", "mailpit")
	box = mailbox{t, api, fmt.Sprintf("t%d.example.edu", time.Now().UnixNano())}
	return box, fmt.Sprintf("  url: smtp://%s\n  from: hpc@example.edu\n  domain: %s", smtp, box.domain)
}

type mail struct{ ID, Subject, Text, HTML string }

func (b mailbox) get(path string, into any) {
	reply, err := http.Get(b.api + "/api/v1/" + path)
	require.NoError(b.t, err)
	defer reply.Body.Close()
	require.NoError(b.t, json.NewDecoder(reply.Body).Decode(into))
}

// about returns a user's mails whose subject holds the words.
func (b mailbox) about(name, words string) []mail {
	var found struct{ Messages []mail }
	b.get("search?query="+url.QueryEscape(fmt.Sprintf(`to:%s@%s subject:"%s"`, name, b.domain, words)), &found)
	for i := range found.Messages {
		b.get("message/"+found.Messages[i].ID, &found.Messages[i])
	}
	return found.Messages
}

func closedPort(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}
