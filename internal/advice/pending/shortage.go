package pending

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/site"
	"jobcoach/internal/text"
)

// Shortage is a resource of which too little is free. Memory is in bytes.
type Shortage struct {
	Resource site.Resource `json:"resource"`
	// Needed and Free are for each node, unless the job's tasks may go anywhere.
	Needed int64 `json:"needed"`
	Free   int64 `json:"free"`
}

// shortages needs only the nodes, so it works where other users' jobs are hidden.
func (a *adviser) shortages() []Shortage {
	hidesReservation := a.Job.Reservation != "" && !a.Reservations.Known
	if len(a.Hosts) == 0 || a.Shape.Nodes == 0 || a.Job.Cores == 0 || hidesReservation {
		return nil
	}
	free := a.freeHosts()
	switch {
	case a.fits(free):
		return nil
	case a.WholeNodes && len(free) < a.Shape.Nodes:
		return []Shortage{{site.Nodes, int64(a.Shape.Nodes), int64(len(free))}}
	case a.spreads():
		return a.shortagesInAll(free)
	}
	var all []Shortage
	needs := site.Amounts{Cores: a.coresOnNode(), Mem: a.memOnNode(), GPUs: ceilDiv(a.Job.GPUs, a.Shape.Nodes)}
	for _, resource := range []site.Resource{site.Cores, site.GPUs, site.Memory} {
		need := needs.Of(resource)
		slices.SortStableFunc(free, func(x, y scheduler.Host) int { return cmp.Compare(freeOn(y, resource), freeOn(x, resource)) })
		enough := slices.DeleteFunc(slices.Clone(free), func(h scheduler.Host) bool { return freeOn(h, resource) < need })
		switch {
		case len(enough) >= a.Shape.Nodes:
			free = enough // The next resource has to be on these.
		case len(free) >= a.Shape.Nodes:
			all = append(all, Shortage{resource, need, freeOn(free[a.Shape.Nodes-1], resource)})
		case resource == site.Cores:
			return []Shortage{{resource, need, 0}}
		}
	}
	return all
}

func (a *adviser) shortagesInAll(free []scheduler.Host) []Shortage {
	var cores int
	var mem job.Bytes
	for _, h := range free {
		cores += a.wholeTasks(h.FreeCores)
		if a.Shape.MemPerCore > 0 {
			mem += min(h.FreeMem.Value, a.Shape.MemPerCore*job.Bytes(h.FreeCores))
		} else {
			mem = max(mem, h.FreeMem.Value)
		}
	}
	needed := cmp.Or(a.Shape.MemPerNode, a.Job.Mem)
	switch {
	case cores < a.Job.Cores:
		return []Shortage{{site.Cores, int64(a.Job.Cores), int64(cores)}}
	case mem < needed:
		return []Shortage{{site.Memory, int64(needed), int64(mem)}}
	}
	return nil
}

func (a *adviser) memOnNode() job.Bytes {
	return max(a.Shape.MemPerNode, a.Job.Mem/job.Bytes(max(a.Shape.Nodes, 1)))
}

// freeOn counts memory that is not scheduled as plenty.
func freeOn(h scheduler.Host, resource site.Resource) int64 {
	if resource == site.Memory && !h.FreeMem.Known {
		return 1 << 62
	}
	return site.Amounts{Cores: h.FreeCores, Mem: h.FreeMem.Value, GPUs: h.FreeGPUs}.Of(resource)
}

// explainShortage names what is short, after a lead. It reports whether that is something other than cores.
func (a *adviser) explainShortage(lead string) bool {
	a.advice.Short = a.shortages()
	var sentences []string
	for _, s := range a.advice.Short {
		sentences = append(sentences, a.describeShortage(s))
	}
	if len(sentences) > 0 {
		a.explain("%s%s", lead, strings.Join(sentences, " "))
	}
	return slices.ContainsFunc(a.advice.Short, func(s Shortage) bool { return s.Resource == site.Memory || s.Resource == site.GPUs })
}

func (a *adviser) describeShortage(s Shortage) string {
	lead := map[site.Resource]string{site.Cores: "Cores are", site.Memory: "Memory is", site.GPUs: "GPUs are", site.Nodes: "Empty nodes are"}[s.Resource]
	needed, free := s.Resource.Words(s.Needed), strings.TrimSuffix(s.Resource.Words(s.Free), " of memory")
	if s.Free == 0 {
		free = "none"
	}
	where := "a node"
	if a.Shape.Nodes > 1 {
		where = "each of " + text.Count(a.Shape.Nodes, "node")
	}
	beside := " that has free cores"
	if s.Resource == site.Cores {
		beside = ""
	} else if a.Shape.Nodes > 1 {
		beside = " that have free cores"
	}
	if s.Resource == site.Nodes || a.spreads() {
		return fmt.Sprintf("%s short: it needs %s, and can have %s now.", lead, needed, free)
	}
	return fmt.Sprintf("%s short: it needs %s on %s%s, and can have %s now.", lead, needed, where, beside, free)
}

// offerLessMemory is for a job that lacks nothing else, and not much of that.
func (a *adviser) offerLessMemory() {
	own := a.ownRequest()
	if len(a.advice.Short) != 1 || a.advice.Short[0].Resource != site.Memory || a.Shape.Tasks != 1 || own.limit <= 0 {
		return
	}
	var most job.Bytes
	for _, h := range freeUntil(a.usableHosts(), a.now.Add(own.limit.Duration()+leeway)) {
		if h.FreeCores >= a.Job.Cores && h.FreeGPUs >= a.Job.GPUs {
			most = max(most, h.FreeMem.Value/job.GiB*job.GiB)
		}
	}
	if 2*most < a.Job.Mem || !a.hasRoomInLimits(own) {
		return
	}
	a.offer(Remedy{
		Kind: "less_memory", Mem: most, Command: a.command(fmt.Sprint("scontrol update JobId={id} MinMemoryNode=", most.In(job.MiB)), ""),
		Text: fmt.Sprintf("A request of %s of memory %s. Do this only if the job really needs no more: it is killed if it does. "+
			"jobcoach predict %s says what its earlier runs needed.", most, startsAtOnce, a.Job.Submission()),
	})
}
