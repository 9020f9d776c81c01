package agent

import (
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync"

	"jobcoach/internal/job"
)

// gpu is one device. Of a lost one, only bus and minor may be known.
type gpu struct {
	Device
	bus, uuid string
	size      job.Bytes
	// minor is the N of /dev/nvidiaN.
	minor string
	// users has the memory of each process on it, and is nil if they could not be listed.
	users map[int]job.Bytes
}

// gpus is empty where nothing is known.
type gpus []gpu

// of returns the devices that a job is on, and how many it keeps busy. It is idle only if no
// other device's work could be its own: under MPS, and for graphics, its process is not listed.
func (all gpus) of(c claim, members []*process, processes map[int]*process) (devices []Device, busy job.Maybe[float64]) {
	var others gpus
	busy.Known = len(all) > 0
	for _, g := range all {
		device, isOurs := g.usedBy(c, processes)
		if !isOurs {
			others = append(others, g)
			continue
		}
		devices = append(devices, device)
		busy.Value += g.Busy.Value
		busy.Known = busy.Known && g.Busy.Known
	}
	opened := sync.OnceValue(func() job.Maybe[[]string] { return openGPUs(members) })
	mayHideWork := func(g gpu) bool { return g.mayHideWork(len(devices) > 0, opened, processes) }
	if !busy.Known || busy.Value == 0 && slices.ContainsFunc(others, mayHideWork) {
		return devices, job.Maybe[float64]{}
	}
	return devices, busy
}

// useOfEach returns the job's devices as they are stored. It returns none if the job's work may be on another too.
func (all gpus) useOfEach(c claim, members []*process, processes map[int]*process) (devices []job.GPUDevice) {
	var others gpus
	for _, g := range all {
		device, isOurs := g.usedBy(c, processes)
		if !isOurs {
			others = append(others, g)
			continue
		}
		// A process always holds some memory, so 0 is a figure that nvidia-smi did not give.
		mem := job.Maybe[job.Bytes]{Value: device.Mem, Known: device.Mem > 0}
		devices = append(devices, job.GPUDevice{ID: strconv.Itoa(g.Index), Busy: g.Busy.Value, MemPeak: mem, MemTotal: g.size})
	}
	opened := sync.OnceValue(func() job.Maybe[[]string] { return openGPUs(members) })
	if len(devices) > 0 && slices.ContainsFunc(others, func(g gpu) bool { return g.mayHideWork(true, opened, processes) }) {
		return nil
	}
	return devices
}

func (g gpu) usedBy(c claim, processes map[int]*process) (device Device, isUsed bool) {
	device = g.Device
	for pid, mem := range g.users {
		if p := processes[pid]; p != nil && p.identity.claim == c {
			device.Mem += mem
			isUsed = true
		}
	}
	return device, isUsed
}

// mayHideWork reports whether a job that is not listed on the device could be working on it.
func (g gpu) mayHideWork(hasOtherGPU bool, opened func() job.Maybe[[]string], processes map[int]*process) bool {
	if g.Busy.Known && g.Busy.Value == 0 {
		return false
	}
	isUnexplained := (g.Busy.Known || len(g.users) > 0) && !g.hasJob(processes)
	if hasOtherGPU && !isUnexplained && g.users != nil {
		return false // CUDA opens every device that it is allowed to
	}
	open := opened()
	switch {
	case isUnexplained && !hasOtherGPU:
		return true // the job may have started its program through a daemon, such as Docker's
	case !open.Known:
		return isUnexplained || !g.Busy.Known || g.users == nil
	case g.minor == "":
		return len(open.Value) > 0
	}
	return slices.Contains(open.Value, g.minor)
}

// hasJob leaves out an MPS server, which works for others.
func (g gpu) hasJob(processes map[int]*process) bool {
	for pid := range g.users {
		if p := processes[pid]; p != nil && p.identity.claim.id != "" && !strings.HasPrefix(p.name, "nvidia-cuda-mps") {
			return true
		}
	}
	return false
}

// openGPUs returns the minor numbers of the devices that some processes have open.
func openGPUs(members []*process) job.Maybe[[]string] {
	var minors []string
	for _, p := range members {
		if p.identity.daemon {
			continue
		}
		files, err := p.proc.FileDescriptorTargets()
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return job.Maybe[[]string]{}
		}
		for _, file := range files {
			if minor, ok := strings.CutPrefix(file, "/dev/nvidia"); ok && strings.Trim(minor, "0123456789") == "" {
				minors = append(minors, minor)
			}
		}
	}
	return job.Some(minors)
}
