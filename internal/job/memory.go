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
// replaces a figure that is an upper bound, and can only raise any other.
// Unless every node has a peak, the job stays as it is.
func (j Job) WithNodePeaks(peaks []Bytes, source Source) Job {
	if len(peaks) == 0 || len(peaks) < len(j.Nodes) || slices.Contains(peaks, 0) {
		return j
	}
	var sum Bytes
	for _, peak := range peaks {
		sum += peak
	}
	if j.MemIsUpperBound() {
		j.MemUneven = 0
	}
	if j.MemIsUpperBound() || sum > j.MemPeak {
		if !j.MemHasCache {
			sum = max(sum, j.MemPeakFloor)
		}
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

// MemIsUpperBound reports whether the job may have needed much less than MemPeak.
func (j *Job) MemIsUpperBound() bool {
	return j.MemHasCache || j.MemPeakFloor > 0 && j.MemPeakFloor < j.MemPeak
}

// RanOutOfMemory also counts a job that timed out after one of its steps was killed.
func (j *Job) RanOutOfMemory() bool {
	logSaysSo := j.State == Failed && j.Failure != nil && j.Failure.NeedsMemory
	return j.State == OutOfMemory || j.KilledStep != "" || logSaysSo
}

// MemNeed returns the request that would just have held the job, given that every node gets the same.
// A job that lived did not need more than its request because of an upper bound.
func (j Job) MemNeed() Bytes {
	need := max(j.MemPeak, j.MemUneven)
	switch {
	case j.MemDoubt() != "":
		return 0
	case j.MemIsUpperBound() && j.Mem > 0:
		return min(need, j.Mem)
	}
	return need
}

// CacheFillsMemory reports whether the file cache may be all that the peak shows. The kernel
// lets the cache grow to a job's limit, however little the job needs.
func (j Job) CacheFillsMemory() bool { return j.MemHasCache && j.MemPeak >= j.Mem-j.Mem/10 }

// MemBound returns "up to" or "at least" where the peak is only a bound, and the figure to show with it.
func (j *Job) MemBound() (string, Bytes) {
	switch {
	case j.MemPeak == 0:
	case j.RanOutOfMemory():
		return "at least", j.MemPeak
	case j.MemIsUpperBound():
		return "up to", min(j.MemPeak, j.MemNeed())
	}
	return "", j.MemPeak
}
