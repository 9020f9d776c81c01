package pending

import (
	"math"
	"slices"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/site"
)

// The scheduler names one reason, but a job may wait for several things at once. A change is
// offered only if it clears them all: a time limit that was cut in vain cannot be raised again.

// request is a size that the job might have. Its cores are those that it would be charged.
type request struct {
	cores int
	limit job.Seconds
}

func (a *adviser) ownRequest() request { return request{a.coresGiven(), a.Job.TimeLimit} }

// need returns what a request takes of a shared limit.
func (a *adviser) need(r request, resource site.Resource) int64 {
	if resource == site.Jobs {
		return 1
	}
	return site.Amounts{Cores: max(r.cores, 0), Mem: a.Job.Mem, GPUs: a.Job.GPUs, Nodes: a.Shape.Nodes}.Of(resource)
}

// isAllowed reports whether a request could start on an empty cluster.
func (a *adviser) isAllowed(r request) bool {
	q := a.Queue.Under(a.QOS)
	isTooLong := q.MaxTime > 0 && a.Job.Reservation == "" && (r.limit > seconds(q.MaxTime) || r.limit == job.Unlimited)
	isWrongWidth := q.MaxCores > 0 && r.cores > q.MaxCores || r.cores > 0 && r.cores < q.MinCores
	exceedsShared := slices.ContainsFunc(a.Shared, func(l scheduler.SharedLimit) bool { return a.need(r, l.Resource) > l.Limit })
	exceedsCap := slices.ContainsFunc(a.Caps, func(c scheduler.Cap) bool { return a.capNeed(r) > c.Limit })
	return !isTooLong && !isWrongWidth && !exceedsShared && !exceedsCap
}

// hasRoomInLimits reports whether the caps and the shared limits would let a request start now.
func (a *adviser) hasRoomInLimits(r request) bool {
	isFull := slices.ContainsFunc(a.Shared, func(l scheduler.SharedLimit) bool { return a.exceedsRoom(r, l) })
	isCapFull := slices.ContainsFunc(a.Caps, func(c scheduler.Cap) bool { return a.capNeed(r) > room(c) })
	return a.isAllowed(r) && !isFull && !isCapFull
}

// exceedsRoom leaves out a limit on nodes that is merely reached: the job may share one that is counted already.
func (a *adviser) exceedsRoom(r request, l scheduler.SharedLimit) bool {
	if l.Resource == site.Nodes && a.advice.Cause != sharedLimit {
		return a.need(r, l.Resource) > l.Limit
	}
	return a.need(r, l.Resource) > l.Limit-l.Used
}

func (a *adviser) capNeed(r request) site.CoreTime {
	return site.CoreTimeOf(a.charged(r.cores), max(r.limit, 0)) * a.capFactor()
}

func (a *adviser) capFactor() site.CoreTime {
	if !a.Factor.Known {
		return 1
	}
	return site.CoreTime(a.Factor.Value)
}

// threads is the most that a core of the job's nodes has. Cores are given out whole.
func (a *adviser) threads() int {
	threads := 1
	for _, h := range a.Hosts {
		threads = max(threads, h.Threads)
	}
	return threads
}

func (a *adviser) charged(cores int) int {
	nodes, threads := max(a.Shape.Nodes, 1), a.threads()
	if threads == 1 {
		return cores
	}
	return ceilDiv(ceilDiv(cores, nodes), threads) * threads * nodes
}

// bounds are the longest limit and the most cores that the limits leave, each with the other as in a request.
func (a *adviser) bounds(r request, isNow bool) (limit job.Seconds, cores int) {
	longest, most := math.Inf(1), float64(math.MaxInt32)
	q := a.Queue.Under(a.QOS)
	if q.MaxTime > 0 && a.Job.Reservation == "" {
		longest = q.MaxTime.Seconds()
	}
	if q.MaxCores > 0 {
		most = float64(q.MaxCores)
	}
	for _, c := range a.Caps {
		budget := c.Limit
		if isNow {
			budget = room(c)
		}
		if factor := a.capFactor(); factor > 0 {
			longest = min(longest, float64(roundDown(job.Seconds(budget/factor)/job.Seconds(max(a.charged(r.cores), 1)))))
			most = min(most, float64(budget/factor)/float64(max(r.limit, 1)))
		}
	}
	for _, l := range a.Shared {
		if l.Resource == site.Cores && isNow {
			most = min(most, float64(l.Limit-l.Used))
		} else if l.Resource == site.Cores {
			most = min(most, float64(l.Limit))
		}
	}
	return job.Seconds(longest), a.wholeTasks(int(max(most, 0)) / a.threads() * a.threads())
}

// usableHosts returns the nodes on which the job could start now, if it ended in time. There are none
// where jobs ahead of it would get them first, or have yet to be planned.
func (a *adviser) usableHosts() []scheduler.Host {
	hasPlans := slices.ContainsFunc(a.Hosts, func(h scheduler.Host) bool { return !h.Due.IsZero() })
	isBehind := a.Ahead.Value > 0 || a.advice.Cause == priority
	hidesReservation := a.Job.Reservation != "" && !a.Reservations.Known
	mustWaitItsTurn := isBehind && (!a.Backfills || !hasPlans)
	if a.Shape.Nodes == 0 || hidesReservation || mustWaitItsTurn {
		return nil
	}
	return a.freeHosts()
}

// offerToStartNow offers the longest time limit, and the most cores, with which nothing would hold the job back.
// It offers both at once only if neither would do alone.
func (a *adviser) offerToStartNow(gain string) {
	own := a.ownRequest()
	free := a.usableHosts()
	if len(free) == 0 || own.cores == 0 || own.limit == 0 {
		return
	}
	before := len(a.advice.Remedies)
	allowed, _ := a.bounds(own, true)
	for i, h := range free {
		limit := min(a.limitBefore(h.Due), allowed)
		if a.isWorthOffering(limit) && a.fits(free[:i+1]) && a.hasRoomInLimits(request{own.cores, limit}) {
			a.offer(a.shorter(limit, gain))
			break
		}
	}
	if own.limit > 0 {
		a.offerFewerCores(freeUntil(free, a.now.Add(own.limit.Duration()+leeway)), 0, gain)
	}
	for _, h := range free {
		if limit := a.limitBefore(h.Due); len(a.advice.Remedies) == before && a.isWorthOffering(limit) {
			a.offerFewerCores(freeUntil(free, h.Due), limit, gain)
		}
	}
}

// offerFewerCores keeps the job's own time limit if limit is 0.
func (a *adviser) offerFewerCores(hosts []scheduler.Host, limit job.Seconds, gain string) {
	r := a.ownRequest()
	if limit > 0 {
		r.limit = limit
	}
	_, allowed := a.bounds(r, true)
	cores := a.coresThatFit(hosts)
	if a.WholeNodes {
		// Each node is charged whole.
		each := max(r.cores/a.Shape.Nodes, 1)
		nodes := min(cores/a.coresOnNode(), allowed/each)
		cores, r.cores = nodes*a.coresOnNode(), nodes*each
	} else {
		cores = min(cores, allowed)
		r.cores = cores
	}
	if cores > 0 && cores < a.Job.Cores && a.hasRoomInLimits(r) {
		a.offer(a.smaller(cores, limit, gain))
	}
}

// offerToBeAllowed is for a job that never starts as it is. It offers the least cut that the limits take.
func (a *adviser) offerToBeAllowed(gain string) {
	own := a.ownRequest()
	if own.cores == 0 || own.limit == 0 || a.isAllowed(own) {
		return
	}
	before := len(a.advice.Remedies)
	limit, cores := a.bounds(own, false)
	if a.isShorter(limit) && a.isAllowed(request{own.cores, limit}) && (len(a.Caps) == 0 || a.isWorthOffering(limit)) {
		a.offer(a.shorter(limit, gain))
	}
	if cores > 0 && cores < a.Job.Cores && !a.WholeNodes && a.isAllowed(request{cores, own.limit}) {
		a.offer(a.smaller(cores, 0, gain))
	}
	if len(a.advice.Remedies) > before || a.WholeNodes {
		return
	}
	limit, _ = a.bounds(request{1, own.limit}, false)
	_, cores = a.bounds(request{own.cores, limit}, false)
	if a.isShorter(limit) && cores > 0 && cores < a.Job.Cores && a.isAllowed(request{cores, limit}) {
		a.offer(a.smaller(cores, limit, gain))
	}
}
