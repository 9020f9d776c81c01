package job

import "slices"

// Source names what measured a figure, other than the scheduler.
type Source string

// The sources.
const (
	FromAgent      Source = "agent"
	FromJobstats   Source = "jobstats"
	FromPrometheus Source = "prometheus"
)

// WithNodePeaks takes each node's peak of memory without the file cache. Their sum
// replaces a figure that has the cache in it, and can only raise one that has not.
// Unless every node has a peak, the job stays as it is.
func (j Job) WithNodePeaks(peaks []Bytes, source Source) Job {
	if len(peaks) == 0 || len(peaks) < len(j.Nodes) || slices.Contains(peaks, 0) {
		return j
	}
	var sum Bytes
	for _, peak := range peaks {
		sum += peak
	}
	if j.MemHasCache {
		j.MemUneven = 0
	}
	if j.MemHasCache || sum > j.MemPeak {
		j.MemPeak = sum
		j.MemPeakFloor = 0
		j.MemHasCache = false
		j.MemSource = source
		j.Doubts.Mem = ""
	}
	return j.WithFullestNode(slices.Max(peaks), len(peaks))
}

// WithFullestNode notes what the job would need if each of its nodes were like the fullest.
func (j Job) WithFullestNode(peak Bytes, nodes int) Job {
	even := Bytes(min(float64(peak)*float64(nodes), 1<<60))
	if j.MemPeak > 0 && even > j.MemPeak+j.MemPeak/10 {
		j.MemUneven = max(j.MemUneven, min(even, max(j.Mem, j.MemPeak))) // it did fit
	}
	return j
}
