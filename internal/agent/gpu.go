package agent

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/proc"
)

const gpuTimeout = 5 * time.Second

// gpu is one device, with the memory of each process on it.
type gpu struct {
	Device
	uuid  string
	users map[int]job.Bytes
}

// gpus is empty where nothing is known.
type gpus []gpu

func (s *Sampler) queryGPUs(ctx context.Context) gpus {
	ask := func(query string) (proc.Output, error) {
		return s.run(ctx, proc.Command{Name: "nvidia-smi", Args: []string{query, "--format=csv,noheader,nounits"}, Timeout: gpuTimeout})
	}
	return withTimeout(s, "gpus", gpuTimeout, func() gpus {
		devices, err := ask("--query-gpu=index,uuid,utilization.gpu,mig.mode.current")
		if err != nil {
			return nil
		}
		users, err := ask("--query-compute-apps=gpu_uuid,pid,used_memory")
		if err != nil {
			return nil
		}
		return parseGPUs(devices.Stdout, users.Stdout)
	})
}

func parseGPUs(devices, users string) (all gpus) {
	for line := range strings.Lines(strings.TrimSpace(devices)) {
		// A line that cannot be read stands for a device of which nothing is known.
		g := gpu{users: map[int]job.Bytes{}}
		if fields := strings.Split(strings.TrimSpace(line), ", "); len(fields) == 4 {
			g.Index, _ = strconv.Atoi(fields[0])
			g.uuid = fields[1]
			if percent, err := strconv.ParseUint(fields[2], 10, 8); err == nil && percent <= 100 && fields[3] != "Enabled" {
				g.Busy = job.Some(float64(percent) / 100)
			}
		}
		all = append(all, g)
	}
	for line := range strings.Lines(users) {
		fields := strings.Split(strings.TrimSpace(line), ", ")
		if i := slices.IndexFunc(all, func(g gpu) bool { return g.uuid == fields[0] }); i >= 0 && len(fields) == 3 {
			pid, _ := strconv.Atoi(fields[1])
			mib, _ := strconv.ParseUint(fields[2], 10, 32)
			all[i].users[pid] = job.Bytes(mib) * job.MiB
		}
	}
	return all
}

// of returns the devices that a job is on, and how many it keeps busy. A job on
// none is idle only if no device's work could be its own: under MPS, and for
// graphics, the busy process is not listed as the job's.
func (all gpus) of(c claim, processes map[int]*process) (devices []Device, busy job.Maybe[float64]) {
	known := len(all) > 0
	unexplained := false
	for _, g := range all {
		device := g.Device
		ours := false
		anyJob := false
		for pid, mem := range g.users {
			if p := processes[pid]; p != nil && p.identity.claim.id != "" {
				anyJob = true
				if p.identity.claim == c {
					device.Mem += mem
					ours = true
				}
			}
		}
		if ours {
			devices = append(devices, device)
			busy.Value += g.Busy.Value
			known = known && g.Busy.Known
		}
		unexplained = unexplained || !anyJob && (!g.Busy.Known || g.Busy.Value > 0)
	}
	if !known || unexplained && busy.Value == 0 {
		return devices, job.Maybe[float64]{}
	}
	return devices, job.Some(busy.Value)
}
