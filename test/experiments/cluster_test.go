package experiments

import (
	"bytes"
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var (
	seed      = flag.Uint64("seed", 1, "of the jobs and the faults")
	firstPort = flag.Int("port", 18600, "the first of five ports for servers, on loopback")
)

// cluster is the sandbox, with a folder for alice's jobs and one for jobcoach.
type cluster struct {
	b           *testing.B
	home, admin string
	env         []string
	alice       *syscall.Credential
	// ports and arrays count those that have been given out.
	ports, arrays int
}

// requireTools fails, since a skipped benchmark prints nothing without -v.
func requireTools(b *testing.B, commands ...string) {
	missing := map[string]bool{}
	var names []string
	for _, command := range commands {
		if _, err := exec.LookPath(os.ExpandEnv(command)); err != nil && !missing[command] {
			missing[command], names = true, append(names, command)
		}
	}
	if os.Geteuid() != 0 {
		names = append(names, "root")
	}
	if _, err := os.Stat(filepath.Join(os.Getenv("SANDBOX_DIR"), "run", "slurmctld.pid")); err != nil {
		names = append(names, "a running Slurm sandbox in SANDBOX_DIR (see .ci/slurm-sandbox)")
	}
	if len(names) > 0 {
		b.Fatalf("the experiment needs: %s", strings.Join(names, ", "))
	}
}

// newCluster builds jobcoach with the flags, and gives alice a copy of testdata.
func newCluster(b *testing.B, buildFlags ...string) *cluster {
	requireTools(b, "sbatch", "squeue", "sacct", "scancel")
	sandbox := os.Getenv("SANDBOX_DIR")
	account, err := user.Lookup("alice")
	require.NoError(b, err)
	uid, _ := strconv.Atoi(account.Uid)
	gid, _ := strconv.Atoi(account.Gid)
	home, err := os.MkdirTemp(filepath.Join(sandbox, "home"), "experiment-")
	require.NoError(b, err)
	b.Cleanup(func() {
		if b.Failed() || os.Getenv("KEEP") != "" {
			b.Log("the jobs' files are in", home)
		} else {
			require.NoError(b, os.RemoveAll(home))
		}
	})
	// Alice runs the program too, so it cannot be in a folder that only root may enter.
	admin := filepath.Join(home, "admin")
	require.NoError(b, os.CopyFS(home, os.DirFS("testdata")))
	c := &cluster{b: b, home: home, admin: admin, alice: &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}
	c.env = []string{"HOME=" + home, "SLURM_CONF=" + filepath.Join(sandbox, "etc", "slurm.conf")}
	for _, name := range []string{"PATH", "AMBERHOME", "ESPRESSO_PSEUDO", "ABI_PSPDIR", "NWCHEM_BASIS_LIBRARY"} {
		c.env = append(c.env, name+"="+os.Getenv(name))
	}

	c.must(exec.Command("chown", "-R", "alice:", home))
	require.NoError(b, os.Mkdir(admin, 0o755))
	build := exec.Command("go", slices.Concat([]string{"build", "-race=false", "-o", filepath.Join(admin, "jobcoach")}, buildFlags, []string{"../../cmd/jobcoach"})...)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	c.must(build)
	return c
}

func (c *cluster) asAlice(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = c.home, c.env, &syscall.SysProcAttr{Credential: c.alice}
	return cmd
}

func (c *cluster) jobcoach(args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(c.admin, "jobcoach"), args...)
	cmd.Dir, cmd.Env = c.admin, append([]string{"JOBCOACH_CONFIG=config.yaml"}, c.env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{}
	return cmd
}

func (c *cluster) must(cmd *exec.Cmd) string {
	c.b.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	require.NoError(c.b, err, "%s: %s%s", cmd, out, &stderr)
	return strings.TrimSpace(string(out))
}

func (c *cluster) await(what string, done func() bool) {
	c.b.Helper()
	for end := time.Now().Add(2 * time.Minute); !done(); time.Sleep(300 * time.Millisecond) {
		require.False(c.b, time.Now().After(end), "gave up waiting for %s", what)
	}
}

// nextAddress keeps below the ports that the kernel gives to clients, one of which could
// take a server's while that is down.
func (c *cluster) nextAddress() string {
	address := fmt.Sprint("127.0.0.1:", *firstPort+c.ports)
	c.ports++
	listener, err := net.Listen("tcp", address)
	require.NoError(c.b, err, "-port chooses other ports")
	require.NoError(c.b, listener.Close())
	return address
}

func (c *cluster) awaitListener(address string) {
	c.await("a server on "+address, func() bool {
		connection, err := net.Dial("tcp", address)
		return err == nil && connection.Close() == nil
	})
}

func (c *cluster) daemon(command string) {
	cmd := c.jobcoach(command)
	cmd.Stderr = os.Stderr
	require.NoError(c.b, cmd.Start())
	c.b.Cleanup(func() {
		require.NoError(c.b, cmd.Process.Signal(syscall.SIGTERM))
		require.NoError(c.b, cmd.Wait(), command)
	})
}

// write returns the path of a new file in jobcoach's folder.
func (c *cluster) write(name, content string) string {
	path := filepath.Join(c.admin, name)
	require.NoError(c.b, os.WriteFile(path, []byte(content), 0o755))
	return path
}

// queued lists alice's jobs that have not ended, each task of an array on its own.
func (c *cluster) queued() ([]string, error) {
	out, err := c.asAlice("squeue", "--noheader", "--me", "--array", "--format=%i").Output()
	return strings.Fields(string(out)), err
}
