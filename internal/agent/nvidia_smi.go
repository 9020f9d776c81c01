package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/proc"
	"jobcoach/internal/text"
)

const (
	// gpuTimeout allows for a driver that starts afresh at each call, as it does without persistence mode.
	gpuTimeout = 10 * time.Second
	// retryTogetherAfter keeps a device that hangs from holding up every sample twice.
	retryTogetherAfter = time.Hour

	deviceFields = "--query-gpu=index,pci.bus_id,uuid,memory.total,mig.mode.current,utilization.gpu"
	// utilization.gpu leaves these engines out.
	videoFields   = ",utilization.encoder,utilization.decoder,utilization.jpeg,utilization.ofa"
	processFields = "--query-compute-apps=gpu_uuid,pid,used_memory"
	asCSV         = "--format=csv,noheader,nounits"
)

// queryGPUs asks about all devices at once. One that is lost or hangs fails that call, so then each is asked alone.
func (s *Sampler) queryGPUs(ctx context.Context) (all gpus) {
	s.GPUProblems = nil
	minors := s.deviceMinors()
	if s.now().Before(s.askEachGPUUntil) && len(minors) > 0 {
		all = s.queryEachGPU(ctx, minors)
	} else {
		var err error
		all, err = s.askNvidiaSMI(ctx)
		switch isAbsent := errors.Is(err, exec.ErrNotFound); {
		case isAbsent && len(minors) > 0:
			s.GPUProblems = []string{"nvidia-smi is not on PATH"}
		case err == nil || isAbsent:
		case len(minors) > 0:
			s.askEachGPUUntil = s.now().Add(retryTogetherAfter)
			all = s.queryEachGPU(ctx, minors)
		default:
			s.GPUProblems = []string{err.Error()}
			all = append(all, gpu{}) // stands for those that were left out
		}
	}
	for bus := range minors {
		if !slices.ContainsFunc(all, func(g gpu) bool { return g.bus == bus }) {
			all = append(all, gpu{bus: bus})
		}
	}
	for i, g := range all {
		all[i].minor = minors[g.bus]
		if g.uuid != "" && !g.Busy.Known {
			s.GPUProblems = append(s.GPUProblems, fmt.Sprintf("GPU %s: nvidia-smi gives no figure of its use, as in MIG mode", g.bus))
		}
	}
	return all
}

func (s *Sampler) queryEachGPU(ctx context.Context, minors map[string]string) gpus {
	buses := slices.Sorted(maps.Keys(minors))
	found := make([]gpus, len(buses))
	failures := make([]error, len(buses))
	var asking sync.WaitGroup
	for i, bus := range buses {
		asking.Go(func() { found[i], failures[i] = s.askNvidiaSMI(ctx, "--id="+bus) })
	}
	asking.Wait()
	for i, err := range failures {
		if err != nil {
			s.GPUProblems = append(s.GPUProblems, fmt.Sprintf("GPU %s: %v", buses[i], err))
		}
	}
	return slices.Concat(found...)
}

var minorLine = text.Pattern(`(?m)^Device Minor:\s+(\d+)`)

// deviceMinors returns the N of /dev/nvidiaN, or "", for each PCI address that the driver has.
func (s *Sampler) deviceMinors() map[string]string {
	folder := filepath.Join(s.root, "proc/driver/nvidia/gpus")
	entries, _ := os.ReadDir(folder)
	minors := map[string]string{}
	for _, entry := range entries {
		bus := busID(entry.Name())
		minors[bus] = s.minors[bus]
		if minors[bus] != "" {
			continue
		}
		information := withTimeout(s, entry.Name(), readTimeout, func() []byte {
			content, _ := os.ReadFile(filepath.Join(folder, entry.Name(), "information"))
			return content
		})
		if m := minorLine().FindSubmatch(information); m != nil {
			minors[bus] = string(m[1])
		}
	}
	s.minors = minors
	return minors
}

// busID writes a PCI address as the kernel does. nvidia-smi pads its domain to eight digits.
func busID(address string) string {
	return strings.ToLower(address[max(len(address)-len("0000:00:00.0"), 0):])
}

// askNvidiaSMI returns the devices that it could read, also with an error.
func (s *Sampler) askNvidiaSMI(ctx context.Context, only ...string) (gpus, error) {
	var users string
	var usersErr error
	var asking sync.WaitGroup
	asking.Go(func() { users, usersErr = s.nvidiaSMI(ctx, only, processFields, asCSV) })
	all, err := s.askDevices(ctx, only)
	asking.Wait()
	if usersErr == nil {
		all.addUsers(users)
	}
	return all, cmp.Or(err, usersErr)
}

func (s *Sampler) askDevices(ctx context.Context, only []string) (gpus, error) {
	out, err := s.nvidiaSMI(ctx, only, deviceFields+videoFields, asCSV)
	if err == nil || !strings.Contains(err.Error(), "not a valid field") {
		all, parseErr := parseGPUs(out)
		return all, cmp.Or(err, parseErr)
	}
	// Older drivers have the video engines only in their long report.
	report, err := s.nvidiaSMI(ctx, only, "--query", "--display=UTILIZATION")
	if err != nil {
		return nil, err
	}
	out, err = s.nvidiaSMI(ctx, only, deviceFields, asCSV)
	all, parseErr := parseGPUs(out)
	all.addVideo(report)
	return all, cmp.Or(err, parseErr)
}

// nvidiaSMI makes one call. Its errors have what it printed, which it does on stdout.
func (s *Sampler) nvidiaSMI(ctx context.Context, only []string, args ...string) (string, error) {
	type result struct {
		out      proc.Output
		err      error
		returned bool
	}
	args = slices.Concat(args, only)
	r := withTimeout(s, strings.Join(args, " "), gpuTimeout, func() result {
		out, err := s.run(ctx, proc.Command{Name: "nvidia-smi", Args: args, Timeout: gpuTimeout + time.Second})
		return result{out, err, true}
	})
	if !r.returned {
		return "", fmt.Errorf("nvidia-smi gave no answer within %s", gpuTimeout)
	}
	if _, err := parseGPUs(r.out.Stdout); r.err != nil && err != nil {
		return r.out.Stdout, err
	}
	return r.out.Stdout, r.err
}

// parseGPUs reads a line for each device. Its error has the first line that is something else.
func parseGPUs(devices string) (all gpus, err error) {
	for line := range strings.Lines(strings.TrimSpace(devices)) {
		line = strings.TrimSpace(line)
		fields := strings.Split(line, ", ")
		index, indexErr := strconv.Atoi(fields[0])
		if indexErr != nil || len(fields) < 6 {
			err = cmp.Or(err, fmt.Errorf("nvidia-smi says: %s", text.Clip(text.Visible(line), 200)))
			continue
		}
		g := gpu{Device: Device{Index: index}, bus: busID(fields[1]), uuid: fields[2]}
		mib, _ := strconv.ParseUint(fields[3], 10, 32) // It is N/A where the host's memory is shared.
		g.size = job.Bytes(mib) * job.MiB
		if fields[4] != "Enabled" {
			g.Busy = busyShare(fields[5])
		}
		for _, engine := range fields[6:] {
			g.addEngine(engine)
		}
		all = append(all, g)
	}
	return all, err
}

func busyShare(percent string) job.Maybe[float64] {
	n, err := strconv.ParseUint(percent, 10, 8)
	if err != nil || n > 100 {
		return job.Maybe[float64]{}
	}
	return job.Some(float64(n) / 100)
}

// addEngine makes a device as busy as its busiest engine. One that it lacks shows N/A.
func (g *gpu) addEngine(percent string) {
	if g.Busy.Known {
		g.Busy.Value = max(g.Busy.Value, busyShare(percent).Value)
	}
}

var reportLine = text.Pattern(`(?m)^GPU (\S+)|^\s+(?:Encoder|Decoder|JPEG|OFA)\s+: (\d+) %`)

// addVideo reads the long report.
func (all gpus) addVideo(report string) {
	device := -1
	for _, m := range reportLine().FindAllStringSubmatch(report, -1) {
		if m[1] != "" {
			device = slices.IndexFunc(all, func(g gpu) bool { return g.bus == busID(m[1]) })
		} else if device >= 0 {
			all[device].addEngine(m[2])
		}
	}
}

func (all gpus) addUsers(users string) {
	for i := range all {
		all[i].users = map[int]job.Bytes{}
	}
	for line := range strings.Lines(users) {
		fields := strings.Split(strings.TrimSpace(line), ", ")
		if i := slices.IndexFunc(all, func(g gpu) bool { return g.uuid == fields[0] }); i >= 0 && len(fields) == 3 {
			pid, _ := strconv.Atoi(fields[1])
			mib, _ := strconv.ParseUint(fields[2], 10, 32)
			all[i].users[pid] = job.Bytes(mib) * job.MiB
		}
	}
}
