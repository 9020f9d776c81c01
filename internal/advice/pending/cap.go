package pending

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"time"

	"jobcoach/internal/scheduler"
	"jobcoach/internal/site"
	"jobcoach/internal/text"
)

// Cap is the running-time cap with the least room.
type Cap struct {
	Holder    string        `json:"holder"`
	Limit     site.CoreTime `json:"limit_core_seconds"`
	Held      site.CoreTime `json:"held_core_seconds"`
	Remaining site.CoreTime `json:"remaining_core_seconds"`
	Needed    site.CoreTime `json:"needed_core_seconds,omitempty"`
	// FitsAt is when there is room, if no other job starts and none ends early.
	FitsAt time.Time `json:"fits_at,omitzero"`
}

func room(c scheduler.Cap) site.CoreTime { return max(c.Limit-c.Held, 0) }

func (a *adviser) explainCap() {
	if len(a.Caps) == 0 {
		a.explain("The cap's figures could not be read. " +
			"The job fits sooner with fewer cores or a shorter time limit, and never if it is larger than the whole cap.")
		return
	}
	tightest := slices.MinFunc(a.Caps, func(x, y scheduler.Cap) int { return cmp.Compare(room(x), room(y)) })
	lowest := slices.MinFunc(a.Caps, func(x, y scheduler.Cap) int { return cmp.Compare(x.Limit, y.Limit) })
	figures := &Cap{Holder: tightest.Holder(), Limit: tightest.Limit, Held: tightest.Held, Remaining: room(tightest)}
	a.advice.Cap = figures
	a.explain("The cap of %s is %s. Running jobs hold %s, which leaves %s.", figures.Holder, figures.Limit, figures.Held, figures.Remaining)
	if !tightest.Drains {
		a.explain("On this cluster a running job holds its whole time limit until it ends.")
	}
	cores := a.coresGiven()
	factor := site.CoreTime(a.Factor.Value)
	if cores == 0 || !a.Factor.Known || factor == 0 || a.Job.TimeLimit <= 0 {
		return
	}
	figures.Needed = site.CoreTimeOf(cores, a.Job.TimeLimit) * factor
	if factor == 1 {
		a.explain("This job needs %s: %s for %s.", figures.Needed, text.Count(cores, "core"), a.Job.TimeLimit)
	} else {
		a.explain("This job needs %s: %s for %s, which its QOS counts %g times.", figures.Needed, text.Count(cores, "core"), a.Job.TimeLimit, factor)
	}
	switch {
	case figures.Needed > lowest.Limit:
		a.advice.Stuck = true
		a.explain("That is more than the whole cap of %s, %s, so it never starts as it is.", lowest.Holder(), lowest.Limit)
	case figures.Needed <= figures.Remaining:
		a.explain("That fits by now, so the scheduler should take it up again shortly.")
		return
	default:
		figures.FitsAt = a.fitsAt(figures.Needed)
		if !figures.FitsAt.IsZero() {
			a.explain("There is room by about %s, or sooner if jobs end early, unless other waiting jobs take it first.", a.when(figures.FitsAt))
		}
	}
	a.offerWithinLimits("fits under the cap and on the free nodes now", "fits under the cap once no other job holds any of it")
	if a.advice.Stuck {
		a.offer(Remedy{Kind: "other", Text: "If it needs all that, split it into a chain of shorter jobs, or ask the admins about the cap."})
	}
}

// coresGiven returns the cores that the job would be charged, or 0 if that
// depends on which nodes it gets.
func (a *adviser) coresGiven() int {
	if !a.WholeNodes {
		return a.Job.Cores
	}
	if len(a.Hosts) == 0 || slices.ContainsFunc(a.Hosts, func(h scheduler.Host) bool { return h.Cores != a.Hosts[0].Cores }) {
		return 0
	}
	each := max(a.Hosts[0].Cores, 1)
	return max(a.Shape.Nodes, ceilDiv(a.Job.Cores, each)) * each
}

// fitsAt returns when every cap has room, or no time if one's jobs are hidden.
func (a *adviser) fitsAt(needed site.CoreTime) (at time.Time) {
	for _, c := range a.Caps {
		if needed <= room(c) {
			continue
		}
		if len(c.Jobs) == 0 {
			return time.Time{}
		}
		last := slices.MaxFunc(c.Jobs, func(x, y scheduler.Holding) int { return x.End.Compare(y.End) }).End
		after := func(second int) time.Time {
			return a.now.Truncate(time.Second).Add(time.Duration(second) * time.Second)
		}
		span := int(math.Ceil(last.Sub(a.now).Seconds()))
		if fits := after(sort.Search(max(span, 0), func(second int) bool { return heldAt(c, after(second))+needed <= c.Limit })); fits.After(at) {
			at = fits
		}
	}
	return at
}

func heldAt(c scheduler.Cap, t time.Time) (held site.CoreTime) {
	for _, j := range c.Jobs {
		from := j.Start
		if c.Drains {
			from = t
		}
		if j.End.After(t) {
			held += site.CoreTime(j.Cores * j.End.Sub(from).Seconds())
		}
	}
	return held
}

func ceilDiv(n, by int) int { return (n + by - 1) / by }
