package agent

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/prometheus/procfs"
)

// ticksPerSecond is USER_HZ, which is the same on every Linux that runs Go.
const ticksPerSecond = 100

// process is one sample of a process. With its start, a pid is never ambiguous.
type process struct {
	proc                 procfs.Proc
	pid, parent, session int
	start                uint64
	name                 string
	threadCount          int
	// own and reaped are CPU seconds: its threads', and its ended children's.
	own, reaped float64

	// missed counts the samples in a row that could not read it.
	missed int

	// These are read once.
	uid      uint64
	identity identity

	// owed is time of ended children that was counted, and is not yet in reaped.
	owed    float64
	threads map[int]thread
	// ownShare is the part of its resident memory that is charged to it, as of
	// the sample sharedAt; 0 is not known.
	ownShare float64
	sharedAt int

	// These are of the last window.
	wanted      float64
	busyThreads int
}

// thread holds seconds on a core, and seconds in the queue for one.
type thread struct{ ran, waited float64 }

// list reads every process. One that cannot be read keeps its last record, so
// that it seems neither to have ended nor, next time, to be new.
func (s *Sampler) list() (map[int]*process, error) {
	procs, err := s.proc.AllProcs()
	if err != nil {
		return nil, err
	}
	found := make(map[int]*process, len(procs))
	for _, procFS := range procs {
		before := s.processes[procFS.PID]
		stat, err := procFS.Stat()
		if err != nil {
			if before != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ESRCH) {
				unchanged := *before
				unchanged.missed++
				found[procFS.PID] = &unchanged
			}
			continue
		}
		p := &process{}
		if before != nil && before.start == stat.Starttime {
			*p = *before
		}
		renamed := p.name != stat.Comm
		p.proc = procFS
		p.pid = procFS.PID
		p.parent = stat.PPID
		p.session = stat.Session
		p.start = stat.Starttime
		p.name = stat.Comm
		p.threadCount = stat.NumThreads
		p.missed = 0
		p.own = float64(stat.UTime+stat.STime) / ticksPerSecond
		p.reaped = float64(stat.CUTime+stat.CSTime) / ticksPerSecond
		const kernelThread = 0x00200000
		// A young process may still change its owner, title or cgroup.
		if stat.Flags&kernelThread == 0 && (renamed || p.identity.samples < 2) {
			s.identify(p)
		}
		found[p.pid] = p
	}
	return found, nil
}

// readThreads uses one buffer and bare system calls: it runs for every thread of
// every job, and decides what the agent costs.
func (s *Sampler) readThreads(pid int) map[int]thread {
	folder, err := os.Open(filepath.Join(s.root, "proc", strconv.Itoa(pid), "task"))
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(0)
	threads := make(map[int]thread, len(names))
	var buffer [128]byte
	for _, name := range names {
		fd, err := syscall.Open(folder.Name()+"/"+name+"/schedstat", syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
		if err != nil {
			continue
		}
		n, _ := syscall.Read(fd, buffer[:])
		_ = syscall.Close(fd)
		if fields := bytes.Fields(buffer[:max(n, 0)]); len(fields) >= 2 {
			tid, _ := strconv.Atoi(name)
			ran, ranErr := strconv.ParseUint(string(fields[0]), 10, 64)
			waited, waitedErr := strconv.ParseUint(string(fields[1]), 10, 64)
			if ranErr == nil && waitedErr == nil {
				threads[tid] = thread{float64(ran) / 1e9, float64(waited) / 1e9}
			}
		}
	}
	return threads
}
