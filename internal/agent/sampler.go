package agent

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/procfs"

	"jobcoach/internal/job"
	"jobcoach/internal/proc"
)

// Sampler measures a node by comparing each sample with the one before.
type Sampler struct {
	// Node is the name in its reports, and Disk a folder whose file system they describe.
	Node, Disk string
	// GPUProblems say which GPUs the last sample could not measure, and why.
	GPUProblems []string

	root      string
	proc      procfs.FS
	run       proc.Runner
	now       func() time.Time
	samples   int
	at        time.Time
	processes map[int]*process
	// newest is the start of the youngest process at the last sample.
	newest    uint64
	busy      float64
	userNames map[uint64]string
	// minors has the device number of each GPU, by its PCI address.
	minors          map[string]string
	askEachGPUUntil time.Time
	// outstanding holds the keys of calls that have not come back.
	outstanding sync.Map
}

// NewSampler reads the machine whose /proc and /sys are under root.
func NewSampler(root, name string) (*Sampler, error) {
	procFS, err := procfs.NewFS(filepath.Join(root, "proc"))
	if err != nil {
		return nil, fmt.Errorf("measuring processes needs Linux's /proc: %w", err)
	}
	return &Sampler{
		Node: name, Disk: "/tmp", root: root, proc: procFS, run: proc.Run, now: time.Now,
		userNames: map[uint64]string{},
	}, nil
}

// Sample reports on the time since the last call. The first reports no jobs.
func (s *Sampler) Sample(ctx context.Context) (Report, error) {
	gpus := s.queryGPUs(ctx)
	now := s.now()
	processes, err := s.list()
	if err != nil {
		return Report{}, fmt.Errorf("listing processes: %w", err)
	}
	window := now.Sub(s.at).Seconds()
	report := Report{Health: s.health(now, window), Jobs: []Use{}}
	jobs := assign(processes)
	s.chargeEnded(processes)
	uses := map[claim]Use{}
	for c, members := range jobs {
		slices.SortFunc(members, func(a, b *process) int { return cmp.Compare(a.pid, b.pid) })
		uses[c] = Use{ID: c.id, Point: s.work(members, window), Tree: tree(members)}
	}
	cgroups := s.cgroupMemory(jobs)
	s.refreshShares(jobs, cgroups, window)
	for c, use := range uses {
		use.End = now
		use.Span = job.Seconds(window)
		use.Mem, use.VMem = memory(jobs[c], cgroups)
		use.Devices, use.GPUs = gpus.of(c, jobs[c], processes)
		if use.GPUs.Known {
			use.GPUDevices = gpus.useOfEach(c, jobs[c], processes)
		}
		if c.unproven {
			use.User = s.userName(ctx, c.uid)
		}
		if s.samples > 0 && use.Threads > 0 && window > 0 {
			report.Jobs = append(report.Jobs, use)
		}
	}
	slices.SortFunc(report.Jobs, func(a, b Use) int { return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.User, b.User)) })
	s.processes = processes
	s.at = now
	s.samples++
	for _, p := range processes {
		s.newest = max(s.newest, p.start)
	}
	return report, nil
}

// earlier returns the last sample of the same process, or nil.
func earlier(samples map[int]*process, p *process) *process {
	if other := samples[p.pid]; other != nil && other.start == p.start {
		return other
	}
	return nil
}

// chargeEnded notes what was counted of each process that has ended. Its whole
// time is about to appear again, in the ancestor that reaps it.
func (s *Sampler) chargeEnded(now map[int]*process) {
	for _, p := range now {
		p.owed = 0
	}
	for _, ended := range s.processes {
		if earlier(now, ended) != nil {
			continue
		}
		ancestor := s.processes[ended.parent]
		for hops := 0; ancestor != nil && earlier(now, ancestor) == nil && hops < len(s.processes); hops++ {
			ancestor = s.processes[ancestor.parent]
		}
		if ancestor != nil && earlier(now, ancestor) != nil {
			now[ancestor.pid].owed += ended.own + ended.reaped + ended.owed
		}
	}
}

// cpuSince returns the CPU time of a process, and of its children that came and
// went, since the last sample.
func (s *Sampler) cpuSince(p *process) float64 {
	before := earlier(s.processes, p)
	if before == nil {
		if s.samples == 0 || p.start < s.newest {
			return 0 // its time so far belongs to earlier windows
		}
		before = &process{}
	}
	// A child may be reaped just after its parent was read, so what is owed carries over to one more sample.
	reaped := max(p.reaped-before.reaped-before.owed, 0)
	reaped, p.owed = max(reaped-p.owed, 0), max(p.owed-reaped, 0)
	own := max(p.own-before.own, 0)
	if p.identity.daemon {
		own = 0
	}
	return (own + reaped) / float64(before.missed+1)
}

// work adds up a job's processes.
func (s *Sampler) work(members []*process, window float64) job.Point {
	var point job.Point
	var cpu float64
	var seen thread
	wanted := map[string]float64{}
	busy := map[string]int{}
	for _, p := range members {
		cpu += s.cpuSince(p)
		if p.identity.daemon {
			continue
		}
		own := s.followThreads(p, window)
		seen.ran += own.ran
		seen.waited += own.waited
		point.Threads += p.threadCount
		wanted[p.name] += p.wanted
		busy[p.name] += p.busyThreads
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if wanted[name] > wanted[point.Program] {
			point.Program, point.BusyThreads = name, busy[name]
		}
	}
	// Threads that ended unseen are taken to have waited like the others, but they
	// are not taken to outnumber them.
	const minSeconds = 0.05
	unseen := max(cpu-seen.ran, 0)
	total := seen.ran + seen.waited
	if seen.ran > minSeconds {
		unseen = max(unseen, min(unseen*total/seen.ran, float64(point.Threads)*window-total))
	}
	point.Used = hundredths(cpu / window)
	point.Wanted = max(hundredths((total+unseen)/window), point.Used)
	return point
}

// followThreads returns what a process's threads ran and waited since the last sample.
func (s *Sampler) followThreads(p *process, window float64) (sum thread) {
	const atWork = 0.25
	before := p.threads
	isNew := earlier(s.processes, p) == nil && s.samples > 0 && p.start >= s.newest
	p.threads = s.readThreads(p.pid)
	p.wanted = 0
	p.busyThreads = 0
	if len(before) == 0 && !isNew {
		return sum
	}
	var eager int
	var slept float64
	for tid, now := range p.threads {
		last := before[tid]
		if now.ran < last.ran {
			last = thread{} // the id was reused
		}
		ran := min(now.ran-last.ran, window)
		waited := min(max(now.waited-last.waited, 0), window-ran)
		sum.ran += ran
		sum.waited += waited
		if ran+waited >= atWork*window {
			p.busyThreads++
		}
		if ran+waited >= window/2 {
			eager++
			slept = slept + window - ran - waited
		}
	}
	// Starved of cores, OpenMP threads sleep at barriers for their waiting siblings.
	if eager > 1 && sum.waited >= sum.ran {
		sum.waited += slept
	}
	p.wanted = hundredths((sum.ran + sum.waited) / window)
	return sum
}

func hundredths(x float64) float64 { return math.Round(100*x) / 100 }

func (s *Sampler) userName(ctx context.Context, uid uint64) string {
	if s.userNames[uid] == "" {
		out, _ := s.run(ctx, proc.Command{Name: "getent", Args: []string{"passwd", fmt.Sprint(uid)}, Timeout: 5 * time.Second})
		s.userNames[uid], _, _ = strings.Cut(out.Stdout, ":")
	}
	return cmp.Or(s.userNames[uid], fmt.Sprint("#", uid))
}

// tree lists processes under their parents.
func tree(members []*process) []job.Process {
	const maxLines = 512
	inJob := map[int]bool{}
	children := map[int][]*process{}
	for _, p := range members {
		inJob[p.pid] = !p.identity.daemon
	}
	for _, p := range members {
		if inJob[p.pid] && inJob[p.parent] {
			children[p.parent] = append(children[p.parent], p)
		} else if inJob[p.pid] {
			children[0] = append(children[0], p)
		}
	}
	var lines []job.Process
	var add func(parent, depth int)
	add = func(parent, depth int) {
		for _, p := range children[parent] {
			if len(lines) < maxLines {
				lines = append(lines, job.Process{
					PID: p.pid, Depth: depth, Program: p.name, Threads: p.threadCount, BusyThreads: p.busyThreads, Wanted: p.wanted,
				})
				add(p.pid, depth+1)
			}
		}
	}
	add(0, 0)
	return lines
}
