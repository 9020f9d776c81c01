package agent

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"jobcoach/internal/job"
)

func (s *Sampler) health(now time.Time, window float64) Health {
	h := Health{Node: s.Node, At: now, Temperature: s.temperature()}
	before := s.busy
	s.busy = 0
	if stat, err := s.proc.Stat(); err == nil {
		cpu := stat.CPUTotal
		s.busy = cpu.User + cpu.Nice + cpu.System + cpu.IRQ + cpu.SoftIRQ
		if before > 0 && window > 0 {
			h.CoresUsed = job.Some(hundredths(max(s.busy-before, 0) / window))
		}
	}
	if load, err := s.proc.LoadAvg(); err == nil {
		h.Load = job.Some(load.Load1)
	}
	if mem, err := s.proc.Meminfo(); err == nil && mem.MemTotalBytes != nil && mem.MemAvailableBytes != nil {
		h.MemUsed = job.Bytes(*mem.MemTotalBytes - *mem.MemAvailableBytes)
	}
	disk := withTimeout(s, "disk", readTimeout, func() (disk syscall.Statfs_t) {
		_ = syscall.Statfs(s.Disk, &disk)
		return disk
	})
	h.DiskUsed = fullShare(disk)
	return h
}

// fullShare counts as df does, without the blocks that are kept for root.
func fullShare(disk syscall.Statfs_t) (share job.Maybe[float64]) {
	if used := disk.Blocks - disk.Bfree; disk.Blocks >= disk.Bfree && used+disk.Bavail > 0 {
		return job.Some(hundredths(float64(used) / float64(used+disk.Bavail)))
	}
	return share
}

var cpuSensors = []string{"coretemp", "k10temp", "zenpower", "cpu_thermal"}

// temperature is that of the hottest part of any processor.
func (s *Sampler) temperature() (hottest job.Maybe[float64]) {
	read := func(path string) string {
		content, _ := os.ReadFile(path)
		return strings.TrimSpace(string(content))
	}
	chips, _ := filepath.Glob(filepath.Join(s.root, "sys/class/hwmon/*"))
	for _, chip := range chips {
		if !slices.Contains(cpuSensors, read(filepath.Join(chip, "name"))) {
			continue
		}
		sensors, _ := filepath.Glob(filepath.Join(chip, "temp*_input"))
		for _, sensor := range sensors {
			if thousandths, err := strconv.Atoi(read(sensor)); err == nil {
				hottest = job.Some(max(hottest.Value, float64(thousandths)/1000))
			}
		}
	}
	return hottest
}
