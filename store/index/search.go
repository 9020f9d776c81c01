package index

import (
	"context"
	"maps"
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/store"
)

// Snapshot is some users' jobs at one moment.
type Snapshot struct {
	feed  store.HistoryFeed
	names *dictionary
	past  map[string][]*block
	// open and openByUser have the same blocks.
	open       []*block
	openByUser map[string][]*block
}

// Totals add up all the jobs that a query takes, each with its whole run so far.
type Totals struct {
	Jobs      int               `json:"jobs"`
	States    map[job.State]int `json:"states"`
	CoreHours float64           `json:"core_hours"`
	GPUHours  float64           `json:"gpu_hours"`
	Waste     float64           `json:"waste"`
	Cost      float64           `json:"cost,omitempty"`
}

// Page returns the totals, and so many jobs after those that are skipped. It reads only their records.
func (s *Snapshot) Page(ctx context.Context, q Query, skip, length int) ([]job.Job, Totals, error) {
	f := newFilter(q, s.names)
	first := best{compare: q.comparison(), length: skip + length}
	totals := Totals{States: map[job.State]int{}}
	ofKind := make([]int, len(f.kinds))
	err := s.scan(ctx, f, func(h hit) {
		ofKind[h.row.kind]++
		totals.CoreHours += float64(h.row.cores) * float64(h.row.elapsed)
		totals.GPUHours += float64(h.row.gpus) * float64(h.row.elapsed)
		totals.Waste += float64(h.row.waste)
		totals.Cost += float64(h.row.cost)
		first.offer(h)
	})
	if err != nil {
		return nil, totals, err
	}
	totals.CoreHours /= 3600
	totals.GPUHours /= 3600
	for number, count := range ofKind {
		if count > 0 {
			totals.Jobs += count
			totals.States[f.kinds[number].state] += count
		}
	}
	hits := first.sorted()
	jobs, err := s.fetch(ctx, hits[min(skip, len(hits)):])
	return jobs, totals, err
}

// Each visits all of a query's jobs in order. However many they are, it holds about 2 MB.
func (s *Snapshot) Each(ctx context.Context, q Query, visit func([]job.Job) error) error {
	const hitsPerScan, jobsPerRead = 20_000, 500
	f := newFilter(q, s.names)
	var last hit
	for {
		next := best{compare: q.comparison(), length: hitsPerScan}
		err := s.scan(ctx, f, func(h hit) {
			if last.row == nil || next.compare(h, last) > 0 {
				next.offer(h)
			}
		})
		if err != nil {
			return err
		}
		hits := next.sorted()
		for some := range slices.Chunk(hits, jobsPerRead) {
			jobs, err := s.fetch(ctx, some)
			if err == nil {
				err = visit(jobs)
			}
			if err != nil {
				return err
			}
		}
		if len(hits) < hitsPerScan {
			return nil
		}
		last = hits[len(hits)-1]
	}
}

// scan meets each user's jobs in the order that breaks ties, so that few displace the best so far.
func (s *Snapshot) scan(ctx context.Context, f *filter, visit func(hit)) error {
	for _, blocks := range append(slices.Collect(maps.Values(s.past)), s.open) {
		for i := range blocks {
			if err := ctx.Err(); err != nil {
				return err
			}
			b := blocks[f.place(i, len(blocks))]
			if !f.enter(b) {
				continue
			}
			for n := range b.rows {
				at := f.place(n, len(b.rows))
				if r := &b.rows[at]; f.takes(b, r) {
					visit(hit{b, r, at})
				}
			}
		}
	}
	return nil
}

func (f *filter) place(step, length int) int {
	if f.Reverse {
		return step
	}
	return length - 1 - step
}

// fetch relies on the open jobs being first.
func (s *Snapshot) fetch(ctx context.Context, hits []hit) (jobs []job.Job, _ error) {
	var keys []store.JobKey
	for _, h := range hits {
		if h.block.open != nil {
			jobs = append(jobs, *h.block.open[h.at])
		} else {
			keys = append(keys, h.block.key(h.row))
		}
	}
	past, err := s.feed.JobsAt(ctx, keys)
	return append(jobs, past...), err
}

// Names are users, accounts and nodes, each sorted.
type Names struct{ Users, Accounts, Nodes []string }

// NamesWith returns those that contain a text, in any case. The accounts and nodes are of any user's jobs.
func (s *Snapshot) NamesWith(text string) Names {
	text = strings.ToLower(text)
	matching := func(names []string) []string {
		names = slices.DeleteFunc(names, func(name string) bool { return name == "" || !strings.Contains(strings.ToLower(name), text) })
		slices.Sort(names)
		return slices.Compact(names)
	}
	kinds, nodes := s.names.lists()
	accounts := map[string]bool{}
	for _, k := range kinds {
		accounts[k.account] = true
	}
	users := slices.AppendSeq(slices.Collect(maps.Keys(s.past)), maps.Keys(s.openByUser))
	return Names{matching(users), matching(slices.Collect(maps.Keys(accounts))), matching(slices.Clone(nodes))}
}
