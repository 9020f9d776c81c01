package pending

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/text"
)

// Window counts the cores that are free now and stay so until a time.
type Window struct {
	Cores int `json:"cores"`
	// Until is zero for cores that nothing is planned for.
	Until time.Time `json:"until,omitzero"`
}

// leeway allows for the user to type a command, and for the scheduler's next cycle.
const leeway = 5 * time.Minute

// never stands for the end of a window that has none.
var never = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)

const (
	startsAtOnce = "should let it start at once"
	fitsNow      = "fits what is free now"
)

func (a *adviser) explainBackfill() {
	if a.explainShortage("") {
		a.offerLessMemory()
		return
	}
	free := a.usableHosts()
	if !a.Backfills || len(free) == 0 || a.Job.Cores == 0 || a.Job.TimeLimit == 0 {
		return
	}
	a.describeWindows(free)
	end := never
	if a.Job.TimeLimit > 0 {
		end = a.now.Add(a.Job.TimeLimit.Duration())
	}
	if a.fits(freeUntil(free, end)) && a.hasRoomInLimits(a.ownRequest()) {
		a.explain("That looks enough for it. It may start at the scheduler's next pass, unless a rule that cannot be seen from here holds it back.")
		return
	}
	a.offerToStartNow(startsAtOnce)
}

// limitBefore returns the longest limit of a job that is to end by a time.
func (a *adviser) limitBefore(due time.Time) job.Seconds {
	if due.Equal(never) {
		return job.Seconds(math.Inf(1))
	}
	return roundDown(seconds(due.Sub(a.now) - leeway))
}

// freeHosts returns the nodes with free cores, the last one due first. Due then
// takes in reservations too.
func (a *adviser) freeHosts() (free []scheduler.Host) {
	closes := map[string]time.Time{}
	own := map[string]bool{}
	for _, r := range a.Reservations.Value {
		from := r.Start
		if r.Name == a.Job.Reservation {
			from = r.End
		}
		for _, node := range r.Nodes {
			own[node] = own[node] || r.Name == a.Job.Reservation && !r.Start.After(a.now)
			if earlier, seen := closes[node]; r.End.After(a.now) && (!seen || from.Before(earlier)) {
				closes[node] = from
			}
		}
	}
	for _, h := range a.Hosts {
		if h.Due.IsZero() {
			h.Due = never
		}
		if at, reserved := closes[h.Name]; reserved && at.Before(h.Due) {
			h.Due = at
		}
		hasRoom := h.FreeCores > 0 && (!a.WholeNodes || h.FreeCores == h.Cores)
		isAllowed := a.Job.Reservation == "" || own[h.Name]
		if hasRoom && isAllowed && h.Due.After(a.now) {
			free = append(free, h)
		}
	}
	slices.SortStableFunc(free, func(x, y scheduler.Host) int { return y.Due.Compare(x.Due) })
	return free
}

func freeUntil(free []scheduler.Host, end time.Time) []scheduler.Host {
	if i := slices.IndexFunc(free, func(h scheduler.Host) bool { return h.Due.Before(end) && !h.Due.Equal(never) }); i >= 0 {
		return free[:i]
	}
	return free
}

func (a *adviser) describeWindows(free []scheduler.Host) {
	const maxShown = 3
	var parts []string
	cores := 0
	for i, h := range free {
		cores += h.FreeCores
		if i+1 < len(free) && free[i+1].Due.Equal(h.Due) {
			continue
		}
		w := Window{Cores: cores}
		part := text.Count(cores, "core") + " that no waiting job is due to get"
		if !h.Due.Equal(never) {
			w.Until = h.Due
			part = fmt.Sprintf("%s until %s", text.Count(cores, "core"), a.when(h.Due))
		}
		a.advice.Windows = append(a.advice.Windows, w)
		if len(parts) < maxShown {
			parts = append(parts, part)
		}
	}
	a.explain("It asks for %s, and its time limit is %s. A job may start out of turn if it ends before its cores are due to another (backfill). Free now: %s.",
		a.request(), a.Job.TimeLimit, strings.Join(parts, "; in all "))
}

func (a *adviser) request() string {
	words := text.Count(a.Job.Cores, "core")
	if a.WholeNodes {
		words = text.Count(a.Shape.Nodes, "whole node")
	} else if !a.spreads() {
		words += " on " + text.Count(a.Shape.Nodes, "node")
	}
	if a.Job.GPUs > 0 {
		words += ", " + text.Count(a.Job.GPUs, "GPU")
	}
	if a.Job.Mem > 0 {
		words += ", " + a.Job.Mem.String() + " of memory"
	}
	return words
}

func (a *adviser) spreads() bool { return a.Spreads && a.Job.GPUs == 0 && !a.WholeNodes }

// tasksOn counts the tasks of a job that spreads for which a node has room.
func (a *adviser) tasksOn(h scheduler.Host) int {
	each := max(a.Shape.CoresPerTask, 1)
	tasks := h.FreeCores / each
	switch perTask := a.Shape.MemPerCore * job.Bytes(each); {
	case !h.FreeMem.Known:
		return tasks
	case perTask > 0:
		return min(tasks, int(h.FreeMem.Value/perTask))
	case h.FreeMem.Value < a.Shape.MemPerNode:
		return 0
	}
	return tasks
}

// hasRest reports whether a node has enough free GPUs and memory for its share of the job.
func (a *adviser) hasRest(h scheduler.Host) bool {
	return h.FreeGPUs >= ceilDiv(a.Job.GPUs, a.Shape.Nodes) && (!h.FreeMem.Known || h.FreeMem.Value >= a.memOnNode())
}

func (a *adviser) fits(hosts []scheduler.Host) bool { return a.coresThatFit(hosts) >= a.Job.Cores }

// coresOnNode returns what the fullest node gets of a job that is spread evenly.
func (a *adviser) coresOnNode() int {
	nodes := max(a.Shape.Nodes, 1)
	return max(ceilDiv(a.Shape.Tasks, nodes)*a.Shape.CoresPerTask, ceilDiv(a.Job.Cores, nodes), 1)
}

// coresThatFit returns how much of the job the nodes have room for. A job of one
// task can lose cores, one that spreads can lose tasks, and any other nodes.
func (a *adviser) coresThatFit(hosts []scheduler.Host) (cores int) {
	share := a.coresOnNode()
	for i, h := range hosts {
		switch {
		case a.spreads() && a.Queue.MaxNodes > 0 && i >= a.Queue.MaxNodes:
		case a.spreads():
			cores += a.tasksOn(h) * max(a.Shape.CoresPerTask, 1)
		case !a.hasRest(h):
		case a.Shape.Nodes == 1:
			cores = max(cores, a.wholeTasks(h.FreeCores))
		case h.FreeCores >= share:
			cores += share
		}
	}
	return cores
}

// explainMaintenance needs no plans of other jobs, so it works where those are hidden.
func (a *adviser) explainMaintenance() {
	var next *scheduler.Reservation
	for _, r := range a.Reservations.Value {
		if !r.Maintenance || !r.End.After(a.now) {
			continue
		}
		affectsJob := len(a.Hosts) == 0 || len(a.hostsIn(r)) > 0
		if affectsJob && (next == nil || r.Start.Before(next.Start)) {
			next = &r
		}
	}
	if next == nil {
		return
	}
	a.explain("The maintenance lasts from %s to %s.", a.when(next.Start), a.when(next.End))
	if !a.Backfills {
		a.offerToStartNow("fits what is free now, and ends before the maintenance")
	}
	if len(a.advice.Remedies) == 0 && len(a.advice.Short) > 0 {
		a.explain("So a shorter time limit would not start it now.")
	}
}

// meetsMaintenance is true where all of the job's nodes go into one before it would end.
func (a *adviser) meetsMaintenance() bool {
	return slices.ContainsFunc(a.Reservations.Value, func(r scheduler.Reservation) bool {
		isInTheWay := r.End.After(a.now) && (a.Job.TimeLimit == job.Unlimited || r.Start.Before(a.now.Add(a.Job.TimeLimit.Duration())))
		return r.Maintenance && isInTheWay && len(a.Hosts) > 0 && len(a.hostsIn(r)) == len(a.Hosts)
	})
}

func (a *adviser) hostsIn(r scheduler.Reservation) []scheduler.Host {
	reserved := make(map[string]bool, len(r.Nodes))
	for _, node := range r.Nodes {
		reserved[node] = true
	}
	return slices.DeleteFunc(slices.Clone(a.Hosts), func(h scheduler.Host) bool { return !reserved[h.Name] })
}
