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
	first := best{ranking: q.ranking(), length: skip + length}
	totals := Totals{States: map[job.State]int{}}
	ofKind := make([]int, len(f.kinds))
	err := s.scan(ctx, f, func(b *block, places []int) {
		var coreSeconds, gpuSeconds, waste, cost float64
		for _, at := range places {
			r := &b.rows[at]
			ofKind[r.kind]++
			coreSeconds += r.coreSeconds()
			gpuSeconds += r.gpuSeconds()
			waste += float64(r.waste)
			cost += float64(r.cost)
		}
		totals.CoreHours += coreSeconds
		totals.GPUHours += gpuSeconds
		totals.Waste += waste
		totals.Cost += cost
		first.offer(b, places)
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
		next := best{ranking: q.ranking(), length: hitsPerScan}
		err := s.scan(ctx, f, func(b *block, places []int) {
			wasVisited := func(at int) bool { return last.block != nil && next.compare(hit{b, at}, last) <= 0 }
			next.offer(b, slices.DeleteFunc(places, wasVisited))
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

// scan visits the places of each block's hits. It meets the open jobs first, and then each
// user's in the order that breaks ties, so that few displace the best so far.
func (s *Snapshot) scan(ctx context.Context, f *filter, visit func(b *block, places []int)) error {
	places := make([]int, 0, blockLength)
	for _, blocks := range slices.AppendSeq([][]*block{s.open}, maps.Values(s.past)) {
		if err := ctx.Err(); err != nil {
			return err
		}
		inOrder := slices.Backward(blocks)
		if f.Reverse {
			inOrder = slices.All(blocks)
		}
		for _, b := range inOrder {
			places = f.pick(b, places[:0])
			if !f.Reverse {
				slices.Reverse(places)
			}
			visit(b, places)
		}
	}
	return nil
}

// fetch relies on the open jobs being first.
func (s *Snapshot) fetch(ctx context.Context, hits []hit) (jobs []job.Job, _ error) {
	var keys []store.JobKey
	for _, h := range hits {
		if h.block.open != nil {
			jobs = append(jobs, *h.block.open[h.at])
		} else {
			keys = append(keys, h.block.key(h.row()))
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
