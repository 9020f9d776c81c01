package job

import (
	"strconv"
	"strings"
)

// Chunks counts the shares among which PBS or Torque divides a job's memory.
func (j Job) Chunks() int {
	const maxCount = 1 << 20
	count := 0
	if chunks, ok := strings.CutPrefix(j.Layout, "select="); ok {
		for chunk := range strings.SplitSeq(chunks, "+") {
			lead, _, _ := strings.Cut(chunk, ":")
			n, _ := strconv.Atoi(lead) // A chunk without a count is one.
			count += min(max(n, 1), maxCount)
		}
	}
	return max(count, len(j.Nodes), 1)
}

// maxOvershoot is how many times its request a chunk is taken to have reached between two
// samples. Without it, each chunk of a wide job would be sized for all the job's memory.
const maxOvershoot = 4

// FullestChunk returns the most that a chunk of some size may have needed. PBS and Torque
// report only the job's total, and all of that may have been in one chunk.
func (j Job) FullestChunk(size Bytes) Bytes {
	switch {
	case j.State != OutOfMemory:
		return min(j.MemPeak, size)
	case j.MemHasCache: // Its cgroup kept it to that size.
		return size
	}
	return max(size, min(j.MemPeak, maxOvershoot*size))
}
