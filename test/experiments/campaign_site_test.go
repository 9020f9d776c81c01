package experiments

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/require"
)

const grace = 20 * time.Second

// The policy is standard, with minutes as seconds. A job counts as busy from 2% of its
// cores, so that a few real cores can carry the busy ones.
const campaignSettings = `store: %s
server: {listen: "%s"}
mail: {url: "smtp://%s", from: hpc@example.edu, domain: example.edu, admins: [admin@example.edu]}
monitor:
  mode: enforce
  policy: standard
  schedule: "@every 3s"
  min_runtime: 12s
  strike_gap: %s
  idle_cores: 1
  idle_below: 0.02
  digest: false
  repeat_after: 0s
  ignore_node_load: true
`

// scontrolShim notes, by the machine's clock, each stop and release that jobcoach sends.
const scontrolShim = `#!/bin/bash
[[ $1 == requeuehold || $1 == release ]] || exec %[1]s "$@"
echo "$EPOCHREALTIME $PPID $1 ${*: -1}" >>%[2]s
exec %[1]s "$@"
`

// site is two replicas of the server, with their store and their mail server.
type site struct {
	*cluster
	// steady is never killed, so that its memory tells of leaks.
	steady, victim replica
	// redis is nil on SQLite.
	redis, mailpit *process
	mailbox        mailbox
	volume         string
	// quiet keeps the owners from the controller.
	quiet sync.Mutex
}

type replica struct {
	*process
	// offset is the seconds by which its clock is ahead.
	offset *atomic.Int64
}

func newSite(b *testing.B) *site {
	requireTools(b, "redis-server", "mailpit", "scontrol")
	s := &site{cluster: newCluster(b, "-overlay", clockOverlay(b))}
	s.volume = filepath.Join(s.admin, "volume")
	require.NoError(b, os.Mkdir(s.volume, 0o700))
	require.NoError(b, syscall.Mount("store", s.volume, "tmpfs", 0, "size=128m"), "mounting the store's volume")
	b.Cleanup(func() { require.NoError(b, syscall.Unmount(s.volume, 0)) })

	store := filepath.Join(s.volume, "jobcoach.db")
	if !*onSQLite {
		address := s.nextAddress()
		host, port, _ := net.SplitHostPort(address)
		s.redis = s.launch("redis", address, func() *exec.Cmd {
			return exec.Command("redis-server", "../../deploy/redis.conf", "--bind", host, "--port", port, "--dir", s.volume, "--save", "")
		})
		store = "redis://" + address + "/0?lease=10s"
	}
	smtp, api := s.nextAddress(), s.nextAddress()
	s.mailbox = mailbox("http://" + api)
	s.mailpit = s.launch("mailpit", api, func() *exec.Cmd {
		return exec.Command("mailpit", "--smtp", smtp, "--listen", api, "--database", filepath.Join(s.admin, "mail.db"),
			"--max", "0", "--disable-version-check", "--smtp-disable-rdns")
	})
	scontrol, _ := exec.LookPath("scontrol")
	s.write("commands", "")
	s.shimScontrol(scontrol)
	s.steady, s.victim = s.newReplica("steady", store, smtp), s.newReplica("victim", store, smtp)
	return s
}

func (s *site) shimScontrol(scontrol string) {
	s.write("scontrol", fmt.Sprintf(scontrolShim, scontrol, filepath.Join(s.admin, "commands")))
}

func (s *site) reviveController() {
	s.must(exec.Command("../../.ci/slurm-sandbox", "revive", os.Getenv("SANDBOX_DIR")))
}

// clockOverlay returns a file for go build -overlay, under which time.Now's wall reading
// has an offset. The monotonic one has none, as when a machine's clock is set.
func clockOverlay(b *testing.B) string {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	require.NoError(b, err)
	folder, work := filepath.Join(strings.TrimSpace(string(root)), "src", "time"), b.TempDir()
	source, err := os.ReadFile(filepath.Join(folder, "time.go"))
	require.NoError(b, err)
	const reading = "func Now() Time {\n\tsec, nsec, mono := runtimeNow()\n"
	before, after, found := strings.Cut(string(source), reading)
	require.True(b, found, "this Go's time.Now is not the one that the overlay was written for")
	patched, overlay := filepath.Join(work, "time.go"), filepath.Join(work, "overlay.json")
	require.NoError(b, os.WriteFile(patched, []byte(before+reading+"\tsec += jumped.Load()\n"+after), 0o600))
	added, err := filepath.Abs("overlay/jump.go.txt")
	require.NoError(b, err)
	files, err := json.Marshal(map[string]any{"Replace": map[string]string{filepath.Join(folder, "time.go"): patched, filepath.Join(folder, "jump.go"): added}})
	require.NoError(b, err)
	require.NoError(b, os.WriteFile(overlay, files, 0o600))
	return overlay
}

func (s *site) newReplica(name, store, smtp string) replica {
	address, clock := s.nextAddress(), s.write(name+".clock", string(make([]byte, 8)))
	config := s.write(name+".yaml", fmt.Sprintf(campaignSettings, store, address, smtp, grace))
	file, err := os.OpenFile(clock, os.O_RDWR, 0)
	require.NoError(s.b, err)
	defer file.Close()
	mapped, err := syscall.Mmap(int(file.Fd()), 0, 8, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	require.NoError(s.b, err)
	return replica{offset: (*atomic.Int64)(unsafe.Pointer(&mapped[0])), process: s.launch(name, address, func() *exec.Cmd {
		cmd := s.jobcoach("serve", "--config", config)
		cmd.Env = append(cmd.Env, "PATH="+s.admin+":"+os.Getenv("PATH"), "CLOCK_OFFSET_FILE="+clock, "TZ=UTC")
		return cmd
	})}
}

// command is a line that the shim wrote.
type command struct {
	at        time.Time
	pid       int
	verb, job string
}

func (s *site) commands() (all []command) {
	content, err := os.ReadFile(filepath.Join(s.admin, "commands"))
	require.NoError(s.b, err)
	for line := range strings.Lines(string(content)) {
		f := strings.Fields(line)
		if strings.HasSuffix(line, "\n") {
			pid, _ := strconv.Atoi(f[1])
			all = append(all, command{epoch(f[0]), pid, f[2], f[3]})
		}
	}
	return all
}

// stopsBy counts the stops that the present processes of the replicas have sent.
func (s *site) stopsBy(replicas ...replica) (stops int) {
	for _, c := range s.commands() {
		for _, r := range replicas {
			if c.verb == "requeuehold" && c.pid == r.pid() {
				stops++
			}
		}
	}
	return stops
}

// watchMemory samples the resident memory, in MB.
func (r replica) watchMemory(ctx context.Context) (samples []float64) {
	for sleep(ctx, 5*time.Second) {
		var size, resident int
		statm, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", r.pid()))
		if _, err := fmt.Sscan(string(statm), &size, &resident); err == nil {
			samples = append(samples, float64(resident*os.Getpagesize())/1e6)
		}
	}
	return samples
}

// sleep is false if ctx ended first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
