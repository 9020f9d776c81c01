package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"jobcoach/internal/proc"
)

// fake is a process as a written /proc shows it. Times are seconds.
type fake struct {
	pid, parent, session, uid int
	start                     int
	name, title, cgroup, env  string
	reaped                    float64
	threads                   []thread
	rssKB, pssKB              int
}

// machine is a node whose samples are ten seconds apart.
type machine struct {
	*Sampler
	t     *testing.T
	clock time.Time
	// outputs are what programs print, by a part of their arguments.
	outputs map[string]string
}

const (
	alice = 1001
	bob   = 1002
)

func newMachine(t *testing.T) *machine {
	root := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(root, "proc"), 0o755))
	sampler, err := NewSampler(root, "n1")
	require.NoError(t, err)
	m := &machine{Sampler: sampler, t: t, clock: time.Date(2026, 3, 4, 9, 0, 0, 0, time.UTC), outputs: map[string]string{
		"passwd 1001": "alice:x", "passwd 1002": "bob:x",
	}}
	m.now = func() time.Time { return m.clock }
	m.run = func(_ context.Context, c proc.Command) (proc.Output, error) {
		for part, out := range m.outputs {
			if strings.Contains(strings.Join(c.Args, " "), part) {
				return proc.Output{Stdout: out}, nil
			}
		}
		return proc.Output{}, errors.New("no such program")
	}
	return m
}

func (m *machine) write(path, content string) {
	path = filepath.Join(m.root, path)
	require.NoError(m.t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(m.t, os.WriteFile(path, []byte(content), 0o644))
}

func (m *machine) show(processes ...fake) {
	require.NoError(m.t, os.RemoveAll(filepath.Join(m.root, "proc")))
	for _, p := range processes {
		folder, ran := fmt.Sprint("proc/", p.pid, "/"), 0.0
		if p.threads == nil {
			p.threads = []thread{{}}
		}
		for i, t := range p.threads {
			ran += t.ran
			m.write(fmt.Sprint(folder, "task/", p.pid+i, "/schedstat"), fmt.Sprintf("%.0f %.0f 1\n", t.ran*1e9, t.waited*1e9))
		}
		m.write(folder+"stat", fmt.Sprintf("%d (%s) S %d 1 %d 0 -1 0 0 0 0 0 %.0f 0 %.0f 0 20 0 %d 0 %d%s\n",
			p.pid, cmp.Or(p.name, "work"), p.parent, cmp.Or(p.session, p.pid), ran*100, p.reaped*100, len(p.threads), p.start, strings.Repeat(" 0", 30)))
		m.write(folder+"status", fmt.Sprintf("Uid:\t%d\t0\t0\t0\nVmSize:\t5000 kB\nVmRSS:\t%d kB\nVmData:\t1000 kB\n", p.uid, p.rssKB))
		m.write(folder+"smaps_rollup", fmt.Sprintf("00400000-ffffffff ---p 00000000 00:00 0 [rollup]\nRss: %d kB\nPss: %d kB\n", p.rssKB, p.pssKB))
		m.write(folder+"cmdline", p.title+"\x00")
		m.write(folder+"cgroup", cmp.Or(p.cgroup, "0::/")+"\n")
		m.write(folder+"environ", p.env+"\x00")
	}
}

// look samples the processes, or with none what was last written.
func (m *machine) look(processes ...fake) Report {
	if len(processes) > 0 {
		m.show(processes...)
	}
	m.clock = m.clock.Add(10 * time.Second)
	report, err := m.Sample(m.t.Context())
	require.NoError(m.t, err)
	require.NoError(m.t, report.Check(m.clock))
	return report
}

var (
	stepd = fake{pid: 100, parent: 1, name: "slurmstepd", title: "slurmstepd: [7.batch]"}
	shell = fake{pid: 110, parent: 100, uid: alice, name: "bash", start: 1}
)

// child is a process of job 7.
func child(pid, start int, threads ...thread) fake {
	return fake{pid: pid, parent: shell.pid, uid: alice, start: start, threads: threads}
}

func reaping(seconds float64) fake {
	p := shell
	p.reaped = seconds
	return p
}
