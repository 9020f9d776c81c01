package pbs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

// Wait reads the job, and for one that waits for nodes also those and the queue.
func (c *Cluster) Wait(ctx context.Context, id string) (scheduler.Wait, error) {
	b, tasks, err := c.waitingRecord(ctx, id)
	if err != nil {
		return scheduler.Wait{}, err
	}
	w := c.waitOf(b)
	w.Tasks = tasks
	// Torque's own scheduler publishes no plans.
	waitsForNodes := b.attributes["job_state"] == "Q" && w.Hold == ""
	if c.dialect == directive.PBS && waitsForNodes && isPlain(w.Shape) && !b.isForged() {
		ctx, cancel := context.WithTimeout(ctx, scheduler.WaitTimeout)
		defer cancel()
		c.addHosts(ctx, &w)
		w.OpenReservations = c.openReservations(ctx, w.Job)
	}
	return w, nil
}

// waitingRecord returns an array's record for any of its tasks: the scheduler
// comments on the array, and only that can be altered.
func (c *Cluster) waitingRecord(ctx context.Context, id string) (b block, tasks int, err error) {
	ctx, cancel := context.WithTimeout(ctx, scheduler.WaitTimeout)
	defer cancel()
	b, err = c.record(ctx, id)
	if errors.Is(err, scheduler.ErrUnknownJob) && number(id) > 0 {
		b, err = c.record(ctx, id+"[]")
	}
	if err != nil {
		return b, 0, err
	}
	if array := (job.Job{ID: b.heading}).Array(); array != "" && c.dialect == directive.PBS && c.state(b.attributes) == job.Pending {
		if parent, err := c.record(ctx, array+"[]"); err == nil {
			b = parent
		}
	}
	tasks = countQueuedTasks(b)
	if c.state(b.attributes) != job.Pending {
		return b, 0, fmt.Errorf("job %s: %w", id, scheduler.ErrUnknownJob)
	}
	return b, tasks, nil
}

// countQueuedTasks also shows an array that has begun as queued, while some of its tasks are.
func countQueuedTasks(b block) int {
	tasks := number(namedValues(b.attributes["array_state_count"], " ", ":")["Queued"])
	if b.attributes["job_state"] == "B" && tasks > 0 {
		b.attributes["job_state"] = "Q"
	}
	return tasks
}

func (c *Cluster) waitOf(b block) scheduler.Wait {
	a := b.attributes
	w := scheduler.Wait{
		Dialect: c.dialect, Job: c.job(b), Target: b.heading,
		Estimate: parseTime(a["estimated.start_time"]), WholeNodes: strings.Contains(a["Resource_List.place"], "excl"),
	}
	if shape, err := c.shape(a); err == nil {
		w.Shape = shape
	}
	if w.Job.Submit.IsZero() {
		w.Job.Submit = parseTime(a["ctime"])
	}
	_, awaited, depends := strings.Cut(w.Job.Waiting, "held for its dependency ")
	switch holds := strings.Trim(a["Hold_Types"], "n"); {
	case depends:
		w.Dependency = awaited
	case holds == "u" || isOwnHoldAndDependency(a):
		w.Hold = scheduler.HeldByOwner
	case holds != "":
		w.Hold = scheduler.HeldByAdmin
	case a["job_state"] == "W":
		w.NotBefore = parseTime(a["Execution_Time"])
	}
	return w
}

// isOwnHoldAndDependency is true where the system's hold is only that of a dependency, which lifts by itself.
func isOwnHoldAndDependency(a map[string]string) bool {
	holds := a["Hold_Types"]
	return strings.Contains(holds, "u") && strings.Trim(holds, "us") == "" && a["depend"] != ""
}

// isPlain reports whether a job asks only for what we can count on a node.
func isPlain(s job.Shape) bool {
	return s.Nodes > 0 && !slices.ContainsFunc(parseSpec(s.Native).parts, func(part string) bool {
		resource, _, _ := strings.Cut(part, "=")
		return !slices.Contains([]string{"ncpus", "mem", "mpiprocs", "ompthreads", "ngpus"}, resource)
	})
}

var plannedVnode = text.Pattern(`[(+]([^:()+]+):`)

// addHosts needs to see the plan for some other job. Without that, a server that
// hides others' jobs would look like one with nothing planned.
func (c *Cluster) addHosts(ctx context.Context, w *scheduler.Wait) {
	others, err := c.qstat(ctx, false, false)
	if err != nil {
		return
	}
	due := map[string]time.Time{}
	for _, b := range others {
		start := parseTime(b.attributes["estimated.start_time"])
		if b.heading == w.Target || b.isForged() || start.IsZero() || !slices.Contains([]string{"Q", "B"}, b.attributes["job_state"]) {
			continue
		}
		for _, m := range plannedVnode().FindAllStringSubmatch(b.attributes["estimated.exec_vnode"], -1) {
			machine, _, _ := strings.Cut(shortHost(m[1]), "[")
			if earlier, seen := due[machine]; !seen || start.Before(earlier) {
				due[machine] = start
			}
		}
	}
	if len(due) == 0 {
		return
	}
	if hosts, err := c.hosts(ctx); err == nil {
		w.Hosts = c.hostsOf(hosts, w.Job.Queue, due)
		w.Backfills = len(w.Hosts) > 0
	}
}

// hostsOf keeps the nodes of a queue, or if it has none, those of no queue.
func (c *Cluster) hostsOf(hosts map[string]host, queue string, due map[string]time.Time) []scheduler.Host {
	byQueue := map[string][]scheduler.Host{}
	for _, name := range slices.Sorted(maps.Keys(hosts)) {
		h := hosts[name]
		n := c.nodeStatus(hosts[name], nil)
		one := scheduler.Host{Name: name, Cores: h.Cores, Due: due[shortHost(name)]}
		tied := ""
		reserved := false
		busyGPUs := 0
		for _, a := range h.vnodes {
			tied = cmp.Or(tied, a["queue"], a["resources_available.Qlist"], a["resources_available.qlist"])
			reserved = reserved || a["resv"] != ""
			busyGPUs += number(a["resources_assigned.ngpus"])
		}
		if n.State == "free" && n.CoresAllocated.Known && !reserved {
			one.FreeCores = max(h.Cores-n.CoresAllocated.Value, 0)
			one.FreeGPUs = max(h.GPUs-busyGPUs, 0)
		}
		if n.MemAllocated.Known {
			one.FreeMem = job.Some(max(h.Mem-n.MemAllocated.Value, 0))
		}
		for q := range strings.SplitSeq(tied, ",") {
			byQueue[q] = append(byQueue[q], one)
		}
	}
	if own := byQueue[queue]; len(own) > 0 {
		return own
	}
	return byQueue[""]
}
