package index

import (
	"cmp"
	"slices"
	"strings"

	"jobcoach/internal/job"
)

// Order is what a list is sorted by. Amounts have the greatest first, and equals the newest.
type Order string

// The orders. "" is Newest.
const (
	Newest    Order = "newest"
	Waste     Order = "waste"
	CoreHours Order = "core-hours"
	GPUHours  Order = "gpu-hours"
	Cost      Order = "cost"
	Elapsed   Order = "elapsed"
	Cores     Order = "cores"
	Memory    Order = "memory"
	Name      Order = "name"
	User      Order = "user"
)

// Orders lists them.
var Orders = []Order{Newest, Waste, CoreHours, GPUHours, Cost, Elapsed, Cores, Memory, Name, User}

func (r *row) hours(held int32) float64 { return float64(held) * float64(r.elapsed) / 3600 }

// hit is a row that a query takes.
type hit struct {
	block *block
	row   *row
	at    int
}

func byAmount(amount func(*row) float64) func(a, b hit) int {
	return func(a, b hit) int { return cmp.Compare(amount(b.row), amount(a.row)) }
}

var comparisons = map[Order]func(a, b hit) int{
	Waste:     byAmount(func(r *row) float64 { return float64(r.waste) }),
	CoreHours: byAmount(func(r *row) float64 { return r.hours(r.cores) }),
	GPUHours:  byAmount(func(r *row) float64 { return r.hours(r.gpus) }),
	Cost:      byAmount(func(r *row) float64 { return float64(r.cost) }),
	Elapsed:   byAmount(func(r *row) float64 { return float64(r.elapsed) }),
	Cores:     byAmount(func(r *row) float64 { return float64(r.cores) }),
	Memory:    byAmount(func(r *row) float64 { return float64(r.memory) }),
	User:      func(a, b hit) int { return strings.Compare(a.block.user, b.block.user) },
	Name: func(a, b hit) int {
		return strings.Compare(a.block.text(a.row.texts[ruleText]), b.block.text(b.row.texts[ruleText]))
	},
}

// newestFirst tells any two rows apart, so that pages neither skip nor repeat one.
func newestFirst(a, b hit) int {
	if a.row.ended != b.row.ended {
		return cmp.Compare(b.row.ended, a.row.ended)
	}
	if a.row.began != b.row.began {
		return cmp.Compare(b.row.began, a.row.began)
	}
	idA, idB := a.block.text(a.row.texts[idText]), b.block.text(b.row.texts[idText])
	return cmp.Or(cmp.Compare(len(idB), len(idA)), strings.Compare(idB, idA), strings.Compare(a.block.user, b.block.user), cmp.Compare(a.row.kind, b.row.kind))
}

// comparison returns a query's whole order.
func (q Query) comparison() func(a, b hit) int {
	first := comparisons[q.Order]
	return func(a, b hit) int {
		if a.row.ended == notEnded || b.row.ended == notEnded {
			if c := cmp.Compare(a.stage(), b.stage()); c != 0 {
				return c
			}
		}
		if q.Reverse {
			a, b = b, a
		}
		if first != nil {
			if c := first(a, b); c != 0 {
				return c
			}
		}
		return newestFirst(a, b)
	}
}

// stage puts the jobs that run before those that wait, and those before the rest.
func (h hit) stage() int {
	switch {
	case h.block.open == nil:
		return 2
	case h.block.open[h.at].State == job.Pending:
		return 1
	}
	return 0
}

// best keeps the first so many of the hits that it is offered. Most cost one comparison.
type best struct {
	compare func(a, b hit) int
	length  int
	hits    []hit
	// isFull says that hits[length-1] is the one to beat.
	isFull bool
}

func (b *best) offer(h hit) {
	if b.length == 0 || b.isFull && b.compare(h, b.hits[b.length-1]) >= 0 {
		return
	}
	b.hits = append(b.hits, h)
	if len(b.hits) == 2*b.length {
		b.hits = b.sorted()
		b.isFull = true
	}
}

func (b *best) sorted() []hit {
	slices.SortFunc(b.hits, b.compare)
	return b.hits[:min(len(b.hits), b.length)]
}
