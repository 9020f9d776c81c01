package pbs

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

// parseTime reads a time as qstat prints it, which is in UTC since we set TZ.
func parseTime(s string) time.Time {
	if seconds, err := strconv.ParseUint(s, 10, 36); err == nil && seconds > 0 {
		return time.Unix(int64(seconds), 0).UTC()
	}
	t, _ := time.Parse(time.ANSIC, s)
	return t
}

func size(s string) job.Bytes {
	bytes, _ := directive.PBSSize(s)
	return bytes
}

func duration(s string) job.Maybe[job.Seconds] {
	seconds, ok := directive.PBSTime(directive.Torque, s)
	return job.Maybe[job.Seconds]{Value: seconds, Known: ok}
}

// job reads a record. Idleness comes from cput alone: cpupercent hardly falls.
func (c *Cluster) job(b block) job.Job {
	a := b.attributes
	owner, _, _ := strings.Cut(a["Job_Owner"], "@")
	j := job.Job{
		ID: b.heading, Serial: serial(b.heading), User: owner, Name: a["Job_Name"], State: c.state(a), Queue: a["queue"],
		Cluster: serverOf(b.heading), Submit: parseTime(cmp.Or(a["ctime"], a["qtime"])),
		Mem: size(a["Resource_List.mem"]), TimeLimit: duration(a["Resource_List.walltime"]).Value,
		CPULimit: duration(a["Resource_List.cput"]).Value,
		GPUs:     number(cmp.Or(a["Resource_List.ngpus"], a["Resource_List.gpus"])),
		NoRerun:  !strings.EqualFold(a["Rerunable"], "true"),
		Restarts: number(cmp.Or(a["run_count"], a["start_count"])),
	}
	// Account_Name is any text that the user likes, so the group stands in for it.
	if c.seesGroups && !b.isForged() {
		j.Account = a["egroup"]
	}
	// A real interactive job is never rerunnable.
	j.Interactive = j.NoRerun && !b.isForged() && strings.EqualFold(a["interactive"], "true")
	if reservation().MatchString(j.Queue) {
		j.Reservation = j.Queue
	}
	c.addCores(&j, a)
	j.Layout = c.layout(a)
	// Of several allocations one is real, and the largest hides no idle cores.
	for _, r := range b.repeated {
		if r.name == "exec_vnode" || r.name == "exec_host" {
			var other job.Job
			c.addCores(&other, map[string]string{r.name: r.value})
			j.Cores = max(j.Cores, other.Cores)
		}
	}
	if j.State == job.Pending {
		j.Nodes = nil
		j.Waiting = text.Clip(waiting(a), 200)
		// A dependency is a system hold that lifts by itself.
		j.Stuck = a["job_state"] == "H" && (strings.ContainsAny(a["Hold_Types"], "uop") || a["depend"] == "")
		return j
	}
	j.Start = parseTime(cmp.Or(a["stime"], a["start_time"]))
	j.Restarts = max(j.Restarts-1, 0)
	readAnswer(&j)
	if j.State.Ended() {
		j.End = parseTime(cmp.Or(a["obittime"], a["comp_time"], a["mtime"]))
	}
	j.Elapsed = duration(a["resources_used.walltime"])
	j.MemPeak = size(a["resources_used.mem"])
	j.VMemPeak = size(a["resources_used.vmem"])
	// Memory is 0 until the first sample.
	if cpu := duration(a["resources_used.cput"]); j.MemPeak > 0 || cpu.Value > 0 {
		j.CPU = cpu
	}
	j.MemHasCache = c.countsCache(&j, a)
	c.settleEnding(&j, a)
	addExit(&j, a)
	c.addFullestChunk(&j, a)
	// Ranks on other nodes count only if PBS itself started them.
	load, _ := j.Load()
	j.FirstNodeOnly = len(j.Nodes) > 1 && load <= 1.05*float64(j.Cores)/float64(len(j.Nodes))
	return j
}

var plainLayout = text.Pattern(`^[\w:=+.-]{1,200}$`)

// layout leaves out a request that could not stand in a directive as it is.
func (c *Cluster) layout(a map[string]string) string {
	names := []string{"select"}
	if c.dialect == directive.Torque {
		names = []string{"nodes", "procs"}
	}
	for _, name := range names {
		if value := a["Resource_List."+name]; plainLayout().MatchString(value) {
			return name + "=" + value
		}
	}
	return ""
}

func waiting(a map[string]string) string {
	var awaited []string
	for dependency := range strings.SplitSeq(a["depend"], ",") {
		if strings.HasPrefix(dependency, "after") || strings.HasPrefix(dependency, "on:") {
			awaited = append(awaited, atServer().ReplaceAllString(dependency, ""))
		}
	}
	isHeld := a["job_state"] == "H" || strings.Trim(a["Hold_Types"], "n") != "" // a held array's tasks stay in state Q
	switch {
	case !isHeld && strings.HasPrefix(a["comment"], "Job held by"): // it has been released since
		return "queued"
	case !isHeld:
		return cmp.Or(a["comment"], "queued")
	case len(awaited) > 0 && a["Hold_Types"] == "s":
		return "held for its dependency " + strings.Join(awaited, ",")
	}
	return cmp.Or(a["comment"], "held")
}

var atServer = text.Pattern(`@[^:]*`)

var reservation = text.Pattern(`^[RSM]\d+$`)

// serverOf drops the domain, which the same job's id may or may not carry.
func serverOf(id string) string {
	_, server, _ := strings.Cut(id, ".")
	return job.ShortID(server)
}

func serial(id string) int64 {
	n, _ := strconv.ParseInt(id[:len(id)-len(strings.TrimLeft(id, "0123456789"))], 10, 64)
	return n
}

var (
	vnodeCores = text.Pattern(`:ncpus=(\d+)`)
	nodeGPUs   = text.Pattern(`:gpus=(\d+)`)
)

// addCores prefers what was allocated to what was asked for, which is stale
// in a subjob that ran again.
func (c *Cluster) addCores(j *job.Job, a map[string]string) {
	slots := 0
	for place := range strings.SplitSeq(a["exec_host"], "+") {
		name, where, _ := strings.Cut(place, "/")
		if name != "" && !slices.Contains(j.Nodes[max(len(j.Nodes)-64, 0):], name) {
			j.Nodes = append(j.Nodes, name)
		}
		for span := range strings.SplitSeq(where, ",") {
			first, last, _ := strings.Cut(span, "-")
			if span != "" {
				slots += max(number(last)-number(first), 0) + 1
			}
		}
	}
	allocated := 0
	for _, m := range vnodeCores().FindAllStringSubmatch(a["exec_vnode"], -1) {
		allocated += number(m[1])
	}
	if c.dialect == directive.Torque {
		asked, _ := torqueShape(a)
		allocated = cmp.Or(number(a["total_execution_slots"]), slots, asked.Cores(), number(a["Resource_List.procs"]))
		j.Mem = cmp.Or(j.Mem, size(a["Resource_List.pmem"])*job.Bytes(min(allocated, 1<<20)))
		if m := nodeGPUs().FindStringSubmatch(a["Resource_List.nodes"]); m != nil {
			j.GPUs = number(m[1]) * max(asked.Nodes, 1)
		}
	}
	j.Cores = cmp.Or(allocated, number(a["Resource_List.ncpus"]), number(a["resources_used.ncpus"]))
	j.Mem = max(j.Mem, 0)
	if chunks := a["Resource_List.select"]; c.dialect == directive.PBS && chunks != "" && (j.Cores == 0 || j.Mem == 0) {
		cores, mem := selectTotals(chunks)
		j.Cores = cmp.Or(j.Cores, cores)
		j.Mem = cmp.Or(j.Mem, mem)
	}
}

// selectTotals adds up chunks, for a record that lacks the server's own sums.
func selectTotals(chunks string) (int, job.Bytes) {
	var cores, mem float64
	for chunk := range strings.SplitSeq(chunks, "+") {
		s := parseSpec(chunk)
		count := float64(number(s.count))
		cores += count * float64(max(number(s.get("ncpus")), 1))
		mem += count * float64(size(s.get("mem")))
	}
	return int(min(cores, math.MaxInt32)), job.Bytes(min(mem, 1<<60))
}
