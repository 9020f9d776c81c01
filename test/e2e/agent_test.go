package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/testutil/bench"
)

// daemon runs a command until the test ends, and returns its pid.
func (p *person) daemon(args ...string) int {
	cmd := p.command(args...)
	require.NoError(p.t, cmd.Start())
	p.t.Cleanup(func() {
		require.NoError(p.t, cmd.Process.Signal(syscall.SIGTERM))
		assert.NoError(p.t, cmd.Wait(), args)
	})
	return cmd.Process.Pid
}

// withAgent starts an agent and then its server, whose own passes never come.
func withAgent(t testing.TB, interval string) (root *person, agent int) {
	root, address := admin(t, "  url: file:mail"), "127.0.0.1:"+closedPort(t)
	root.write("token", "0123456789abcdef\r\n")
	root.write("config.yaml", root.read("config.yaml")+fmt.Sprintf(
		"  schedule: '@every 100h'\nserver: {listen: '%s', url: 'http://%[1]s'}\nagent: {interval: %s, token_file: token}\n", address, interval))
	agent = root.daemon("jobcoach", "agent")
	root.daemon("jobcoach", "serve")
	return root, agent
}

const spin = `spin() { timeout "$1" sh -c 'while :; do :; done' || true; }` + "\n"

func TestSyntheticLoadsAreJudgedByWhatTheyWant(t *testing.T) {
	root, _ := withAgent(t, "1s")
	alice := onCluster(t, "alice")
	want := map[string]alert{}
	for _, c := range []struct {
		body, cores, kind string
		suggested         int
	}{
		{"spin 10 & spin 10 & spin 10; wait", "-c1", "cpu_over", 3},
		{"spin 10", "-c4", "cpu_serial", 1},
		{"sleep 6; spin 4 & spin 4; wait", "-c2", "", 0},
		{"sleep 6; spin 4 & spin 4; wait", "-c8", "cpu_under", 2},
		{`for i in 1 2; do setsid -f timeout 10 sh -c 'while :; do :; done'; done; sleep 10`, "-c2", "", 0},
	} {
		id := alice.submit(spin+c.body, c.cores, "--mem=1G")
		want[id] = (alert{})
		if c.kind != "" {
			want[id] = alert{Job: id, Kind: c.kind, Action: "none", Would: "mail", Cores: c.suggested}
		}
	}
	got := map[string]alert{}
	for id := range want {
		got[id] = alert{}
		eventually(t, "job "+id+" to be accounted", func() bool { return strings.Contains(alice.must("jobcoach", "job", id), "completed") })
	}
	for line := range strings.Lines(root.must("jobcoach", "monitor", "--once", "--format", "json")) {
		var a alert
		require.NoError(t, json.Unmarshal([]byte(line), &a))
		if _, ours := want[a.Job]; ours {
			got[a.Job] = a
		}
	}
	assert.Equal(t, want, got)
}

func TestTheTreeShowsAJobsOwnProcessesOnly(t *testing.T) {
	alice, bob := onCluster(t, "alice"), onCluster(t, "bob")
	id := alice.submit(spin+"cp /bin/sleep $'a) S\\n1'; ./a*1 60 & touch begun; spin 60", "-c2")
	eventually(t, "the job to begin", func() bool { return alice.run("test", "-e", "begun").status == 0 })
	intruder := bob.command("SLURM_JOB_ID="+id, "tail", "-f", "/dev/null")
	require.NoError(t, intruder.Start())
	defer func() { _, _ = intruder.Process.Kill(), intruder.Wait() }()

	for _, viewer := range []*person{alice, onCluster(t, "root")} {
		tree := viewer.must("jobcoach", "job", id, "--tree")
		assert.Regexp(t, `├─ a\) S\\x0a1 +\d+ +1 +0 +0.0\n└─ timeout .*\n   └─ sh +\d+ +1 +1 `, tree)
		assert.NotContains(t, tree, "tail")
	}
}

// BenchmarkAgent watches the real agent, at its default interval, beside a job of
// so many threads, 100 to a process. One iteration is one interval.
func BenchmarkAgent(b *testing.B) { bench.Sizes(b, 500, benchmarkAgent) }

func benchmarkAgent(b *testing.B, sleepers int) {
	alice := onCluster(b, "alice")
	self, err := os.ReadFile(os.Args[0])
	require.NoError(b, err)
	alice.write("sleeper", string(self))
	alice.submit(fmt.Sprintf("for i in $(seq %d); do %s=100 ./sleeper & done; wait", sleepers/100, sleepersVariable), "-c4")
	eventually(b, "the threads", func() bool {
		threads, _ := strconv.Atoi(alice.must("sh", "-c", "ps -L -u alice --no-headers | wc -l"))
		return threads >= sleepers
	})
	_, pid := withAgent(b, "30s")
	agent, err := procfs.NewProc(pid)
	require.NoError(b, err)
	cpu := func() float64 {
		stat, err := agent.Stat()
		require.NoError(b, err)
		return float64(stat.UTime+stat.STime+uint(stat.CUTime+stat.CSTime)) / 100
	}
	time.Sleep(5 * time.Second)
	before := cpu()
	for b.Loop() {
		time.Sleep(30 * time.Second)
	}
	b.ReportMetric(100*(cpu()-before)/b.Elapsed().Seconds(), "%-of-a-core")
	bench.ReportPeak(b, pid)
}
