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

// hit is a row that a query takes.
type hit struct {
	block *block
	at    int
}

func (h hit) row() *row { return &h.block.rows[h.at] }

// amounts has the orders that go by a number.
var amounts = map[Order]func(*row) float64{
	Waste:     func(r *row) float64 { return float64(r.waste) },
	CoreHours: (*row).coreSeconds,
	GPUHours:  (*row).gpuSeconds,
	Cost:      func(r *row) float64 { return float64(r.cost) },
	Elapsed:   func(r *row) float64 { return float64(r.elapsed) },
	Cores:     func(r *row) float64 { return float64(r.cores) },
	Memory:    func(r *row) float64 { return float64(r.memory) },
}

func (r *row) coreSeconds() float64 { return float64(r.cores) * float64(r.elapsed) }
func (r *row) gpuSeconds() float64  { return float64(r.gpus) * float64(r.elapsed) }

// words has those that go by a text.
var words = map[Order]func(*block, *row) string{
	User: func(b *block, _ *row) string { return b.user },
	Name: func(b *block, r *row) string { return b.text(r.texts[ruleText]) },
}

// newestFirst tells any two rows apart, so that pages neither skip nor repeat one.
func newestFirst(a, b hit) int {
	rowA, rowB := a.row(), b.row()
	if c := cmp.Or(cmp.Compare(rowB.ended, rowA.ended), cmp.Compare(rowB.began, rowA.began)); c != 0 {
		return c
	}
	idA, idB := a.block.text(rowA.texts[idText]), b.block.text(rowB.texts[idText])
	return cmp.Or(cmp.Compare(len(idB), len(idA)), strings.Compare(idB, idA), strings.Compare(a.block.user, b.block.user), cmp.Compare(rowA.kind, rowB.kind))
}

// ranking is a query's whole order.
type ranking struct {
	// At most one of amount and word is set.
	amount  func(*row) float64
	word    func(*block, *row) string
	reverse bool
}

func (q Query) ranking() ranking { return ranking{amounts[q.Order], words[q.Order], q.Reverse} }

func (o *ranking) compare(a, b hit) (c int) {
	c = cmp.Compare(a.stage(), b.stage())
	if c != 0 {
		return c
	}
	if o.reverse {
		a, b = b, a
	}
	if o.amount != nil {
		c = cmp.Compare(o.amount(b.row()), o.amount(a.row()))
	} else if o.word != nil {
		c = strings.Compare(o.word(a.block, a.row()), o.word(b.block, b.row()))
	}
	if c != 0 {
		return c
	}
	return newestFirst(a, b)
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

// best keeps the first so many of the hits that it is offered.
type best struct {
	ranking
	length int
	hits   []hit
	// limit is the hit to beat, once there are enough. The rest are its parts of the order.
	limit       hit
	limitAmount float64
	limitWord   string
	limitEnded  int64
}

func (b *best) offer(from *block, places []int) {
	if b.length == 0 {
		return
	}
	for _, at := range places {
		h := hit{from, at}
		if b.limit.block != nil && (b.isClearlyBehind(from, &from.rows[at]) || b.compare(h, b.limit) >= 0) {
			continue
		}
		b.hits = append(b.hits, h)
		if len(b.hits) == 2*b.length {
			b.trim()
		}
	}
}

// isClearlyBehind is the short way to refuse nearly every past job.
func (b *best) isClearlyBehind(from *block, r *row) bool {
	if r.ended == notEnded || b.limitEnded == notEnded {
		return r.ended != notEnded
	}
	if b.amount != nil {
		if amount := b.amount(r); amount != b.limitAmount {
			return (amount < b.limitAmount) != b.reverse
		}
	} else if b.word != nil {
		if c := strings.Compare(b.word(from, r), b.limitWord); c != 0 {
			return (c > 0) != b.reverse
		}
	}
	return r.ended != b.limitEnded && (r.ended < b.limitEnded) != b.reverse
}

func (b *best) trim() {
	b.hits = b.sorted()
	b.limit = b.hits[b.length-1]
	b.limitEnded = b.limit.row().ended
	if b.amount != nil {
		b.limitAmount = b.amount(b.limit.row())
	} else if b.word != nil {
		b.limitWord = b.word(b.limit.block, b.limit.row())
	}
}

func (b *best) sorted() []hit {
	slices.SortFunc(b.hits, b.compare)
	return b.hits[:min(len(b.hits), b.length)]
}
