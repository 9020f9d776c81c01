package pbs

import (
	"cmp"
	"strconv"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
)

// countsCache looks for signs that mem is a cgroup's max_usage_in_bytes, which has the file cache
// in it. A sum of samples never equals the request to the byte, and is below the virtual size.
func (c *Cluster) countsCache(j *job.Job, a map[string]string) bool {
	switch {
	case j.MemPeak == 0:
		return false
	case j.MemPeak == j.Mem || j.MemPeak == j.VMemPeak:
		return true
	case c.dialect == directive.PBS:
		// Only the cgroup hook sets these.
		return a["resources_used.diag_messages"] != "" || a["resources_used.hpmem"] != ""
	}
	return a["memset_string"] != "" || a["req_information.task_count.0"] != ""
}

// addFullestChunk notes the request that would hold the job if any of its chunks could be the fullest.
func (c *Cluster) addFullestChunk(j *job.Job, a map[string]string) {
	if j.Mem == 0 || j.MemPeak == 0 || strings.Contains(a["Resource_List.place"], "pack") {
		return
	}
	// schedselect has the queue's defaults filled in.
	chunks := cmp.Or(a["schedselect"], a["Resource_List.select"])
	if c.dialect == directive.Torque || chunks == "" {
		chunks = strconv.Itoa(j.Chunks())
	}
	total := 0.0
	for chunk := range strings.SplitSeq(chunks, "+") {
		s := parseSpec(chunk)
		each := cmp.Or(size(s.get("mem")), j.Mem/job.Bytes(j.Chunks()))
		total += float64(number(s.count)) * float64(j.FullestChunk(each))
	}
	if bound := job.Bytes(min(total, 1<<60)); j.Chunks() > 1 && bound > j.MemPeak {
		j.MemUneven = bound
	}
}
