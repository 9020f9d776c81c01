package slurm

import (
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"io"
	"math"
	"strings"

	"jobcoach/internal/job"
)

// jobstatsSummary is the summary that Princeton's Jobstats leaves in AdminComment.
type jobstatsSummary struct {
	Seconds float64 `json:"total_time"`
	Nodes   map[string]struct {
		// Memory is the node's peak without the file cache.
		Memory     float64             `json:"used_memory"`
		GPUPercent map[string]*float64 `json:"gpu_utilization"`
		// GPUMemory is each device's peak.
		GPUMemory map[string]*float64 `json:"gpu_used_memory"`
		GPUSize   map[string]*float64 `json:"gpu_total_memory"`
	} `json:"nodes"`
}

// maxJobstatsSize is room for some thousands of nodes.
const maxJobstatsSize = 4 << 20

// jobstatsOf has no nodes unless the comment covers this attempt.
func jobstatsOf(comment string, j job.Job) (summary jobstatsSummary) {
	packed, ok := strings.CutPrefix(comment, "JS1:")
	if !ok {
		return summary
	}
	unzipped, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(strings.ReplaceAll(packed, " ", ""))))
	if err != nil {
		return summary
	}
	content, err := io.ReadAll(io.LimitReader(unzipped, maxJobstatsSize+1))
	if err != nil || len(content) > maxJobstatsSize || json.Unmarshal(content, &summary) != nil {
		return jobstatsSummary{}
	}
	// A requeued job may carry the summary of another attempt.
	if elapsed := float64(j.Elapsed.Value); math.Abs(summary.Seconds-elapsed) > max(elapsed/10, 60) {
		return jobstatsSummary{}
	}
	return summary
}

// memoryPeaks has 0 for a node that was not measured.
func (s jobstatsSummary) memoryPeaks() (peaks []job.Bytes) {
	for _, node := range s.Nodes {
		peaks = append(peaks, job.Bytes(min(max(node.Memory, 0), float64(job.TiB)*64)))
	}
	return peaks
}

// gpusUsed is known only if every GPU was measured.
func (s jobstatsSummary) gpusUsed(j job.Job) (unknown job.Maybe[float64]) {
	// Jobstats keeps one decimal. Whole numbers add up alike in any order.
	gpus, permille := 0, 0.0
	for _, node := range s.Nodes {
		for _, percent := range node.GPUPercent {
			if percent == nil || *percent < 0 || *percent > 100 {
				return unknown
			}
			gpus++
			permille += math.Round(*percent * 10)
		}
	}
	if gpus != j.GPUs {
		return unknown
	}
	return job.Some(permille / 1000)
}

// gpuDevices is for a summary whose gpusUsed is known.
func (s jobstatsSummary) gpuDevices() (devices []job.GPUDevice) {
	bytes := func(n *float64) job.Maybe[job.Bytes] {
		if n == nil || *n < 0 || *n > float64(job.TiB) {
			return job.Maybe[job.Bytes]{}
		}
		return job.Some(job.Bytes(*n))
	}
	for name, node := range s.Nodes {
		for id, percent := range node.GPUPercent {
			devices = append(devices, job.GPUDevice{
				Node: name, ID: id, Busy: math.Round(*percent*1000) / 100_000, MemPeak: bytes(node.GPUMemory[id]), MemTotal: bytes(node.GPUSize[id]).Value,
			})
		}
	}
	return devices
}
