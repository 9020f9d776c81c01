package index

import (
	"math"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/job"
)

// Query picks jobs, which must match each part that is set.
type Query struct {
	job.Filter
	// Text is a part of a name or rule, which may have * and ?, or else an ID.
	Text string
	// ID takes a job's attempts, an array's tasks, and a heterogeneous job's parts.
	ID          string
	Node, Queue string
	// Within limits the search to some clusters and accounts. It may be nil.
	Within func(cluster, account string) bool
	Order  Order
	// Reverse turns the order round. Jobs that run or wait stay first.
	Reverse bool
}

// verdict remembers a test. Its zero value is one that was not made.
type verdict uint8

const (
	refused verdict = iota + 1
	taken
)

func verdictOf(isTaken bool) verdict {
	if isTaken {
		return taken
	}
	return refused
}

// filter is a query's test of rows.
type filter struct {
	Query
	kinds        []kind
	kindVerdicts []verdict
	takesKind    func(*job.Job) bool
	// nodes says which are wanted, and is nil if any is.
	nodes      []bool
	names      textTest
	text       textTest
	id, textID string
	// A job is in the period if it began before until, and ended after endedAfter or began at since or later.
	hasPeriod                bool
	endedAfter, since, until int64
}

func newFilter(q Query, names *dictionary) *filter {
	kinds, nodes := names.lists()
	f := &filter{
		Query: q, kinds: kinds, kindVerdicts: make([]verdict, len(kinds)), takesKind: job.Filter{States: q.States, Accounts: q.Accounts}.Matcher(),
		id: bareID(q.ID), hasPeriod: !q.Since.IsZero() || !q.Until.IsZero(), endedAfter: q.Since.Unix(), since: nextSecond(q.Since), until: math.MaxInt64,
	}
	if !q.Until.IsZero() {
		f.until = nextSecond(q.Until)
	}
	if q.Node != "" {
		f.nodes = make([]bool, len(nodes))
		for i, node := range nodes {
			f.nodes[i] = strings.EqualFold(node, q.Node)
		}
	}
	for _, name := range q.Names {
		f.names.globs = append(f.names.globs, newGlob(name))
	}
	if q.Text != "" {
		f.text.globs = []glob{newGlob("*" + q.Text + "*")}
	}
	if q.Text != "" && q.Text[0] >= '0' && q.Text[0] <= '9' {
		f.textID = bareID(q.Text)
	}
	return f
}

// nextSecond rounds up.
func nextSecond(t time.Time) int64 { return t.Add(time.Second - 1).Unix() }

func bareID(id string) string { return strings.TrimSuffix(job.ShortID(id), "[]") }

// pick appends the places of a block's rows that match.
func (f *filter) pick(b *block, places []int) []int {
	if f.id != "" && !strings.Contains(b.texts, f.id) {
		return places
	}
	for at := range b.rows {
		r := &b.rows[at]
		isOfKind := f.kindVerdicts[r.kind] == taken || f.testKind(r.kind)
		if isOfKind && (!f.hasPeriod || f.isInPeriod(r)) {
			places = append(places, at)
		}
	}
	if f.nodes != nil {
		places = keep(b, places, func(r *row) bool { return hasNode(b.text(r.texts[nodesText]), f.nodes) })
	}
	if f.id != "" {
		places = keep(b, places, func(r *row) bool { return isUnder(b.text(r.texts[idText]), f.id) })
	}
	if f.names.globs != nil {
		f.names.enter(b)
		places = keep(b, places, func(r *row) bool { return f.names.takes(b, r) })
	}
	if f.text.globs != nil {
		f.text.enter(b)
		places = keep(b, places, func(r *row) bool {
			return f.text.takes(b, r) || f.textID != "" && isUnder(b.text(r.texts[idText]), f.textID)
		})
	}
	return places
}

func keep(b *block, places []int, takes func(*row) bool) []int {
	kept := places[:0]
	for _, at := range places {
		if takes(&b.rows[at]) {
			kept = append(kept, at)
		}
	}
	return kept
}

// noDate is the zero time, which is in no period.
var noDate = time.Time{}.Unix()

func (f *filter) isInPeriod(r *row) bool {
	return r.began < f.until && r.began != noDate && (r.ended > f.endedAfter || r.began >= f.since)
}

func (f *filter) testKind(number uint32) bool {
	if f.kindVerdicts[number] == 0 {
		k := f.kinds[number]
		isWithin := f.Within == nil || f.Within(k.cluster, k.account)
		isInQueue := f.Queue == "" || strings.EqualFold(f.Queue, k.queue)
		f.kindVerdicts[number] = verdictOf(isWithin && isInQueue && f.takesKind(&job.Job{Account: k.account, State: k.state}))
	}
	return f.kindVerdicts[number] == taken
}

func isUnder(keyID, id string) bool {
	rest, begins := strings.CutPrefix(keyID, id)
	return begins && (rest == "" || strings.IndexByte("_+[@", rest[0]) >= 0)
}

// textTest tries each of a block's names once.
type textTest struct {
	globs    []glob
	verdicts []verdict
}

func (t *textTest) enter(b *block) {
	t.verdicts = slices.Grow(t.verdicts[:0], len(b.offsets))[:len(b.offsets)]
	clear(t.verdicts)
}

func (t *textTest) takes(b *block, r *row) bool {
	return t.matches(b, r.texts[nameText]) || t.matches(b, r.texts[ruleText])
}

func (t *textTest) matches(b *block, text uint16) bool {
	if t.verdicts[text] == 0 {
		t.verdicts[text] = refused
		for i := range t.globs {
			if t.globs[i].matches(b.text(text)) {
				t.verdicts[text] = taken
			}
		}
	}
	return t.verdicts[text] == taken
}
