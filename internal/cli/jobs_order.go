package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/advice/profile"
	"jobcoach/internal/api"
	"jobcoach/internal/job"
)

type entry = profile.Entry

// sortKey is a value of --sort.
type sortKey string

// greatestFirst also puts last what is unknown, which counts as 0.
func greatestFirst(amount func(*entry) float64) func(a, b *entry) int {
	return func(a, b *entry) int { return cmp.Compare(amount(b), amount(a)) }
}

var jobOrders = map[sortKey]func(a, b *entry) int{
	"id": compareIDs,
	"name": func(a, b *entry) int {
		return cmp.Compare(strings.ToLower(a.ListedName()), strings.ToLower(b.ListedName()))
	},
	"user":       func(a, b *entry) int { return cmp.Compare(a.User, b.User) },
	"account":    func(a, b *entry) int { return cmp.Compare(a.Account, b.Account) },
	"state":      func(a, b *entry) int { return cmp.Compare(a.State, b.State) },
	"submit":     func(a, b *entry) int { return compareTimes(a.Submit, b.Submit) },
	"start":      func(a, b *entry) int { return compareTimes(a.Start, b.Start) },
	"end":        func(a, b *entry) int { return compareTimes(a.End, b.End) },
	"elapsed":    greatestFirst(func(e *entry) float64 { return float64(e.Elapsed.Value) }),
	"cores":      greatestFirst(func(e *entry) float64 { return float64(e.CoresChosen()) }),
	"memory":     greatestFirst(func(e *entry) float64 { return float64(e.MemPeak) }),
	"gpus":       greatestFirst(func(e *entry) float64 { return float64(e.GPUs) }),
	"core-hours": greatestFirst(func(e *entry) float64 { return e.Hours(e.Cores) }),
	"gpu-hours":  greatestFirst(func(e *entry) float64 { return e.Hours(e.WholeGPUs()) }),
	"billing":    greatestFirst(func(e *entry) float64 { return e.Hours(e.Billing) }),
	"waste":      greatestFirst(func(e *entry) float64 { return e.Labels.Losses(&e.Job).Total() }),
	"cost": func(a, b *entry) int {
		return cmp.Or(cmp.Compare(b.Cost.Value, a.Cost.Value), cmp.Compare(b.Hours(b.Billing), a.Hours(a.Billing)), cmp.Compare(b.Hours(b.Cores), a.Hours(a.Cores)))
	},
}

func compareIDs(a, b *entry) int { return api.CompareIDs(job.ShortID(a.ID), job.ShortID(b.ID)) }

// compareTimes puts last a time that has not come.
func compareTimes(a, b time.Time) int {
	if a.IsZero() != b.IsZero() {
		return b.Compare(a)
	}
	return a.Compare(b)
}

func sortKeys() string {
	var names []string
	for _, key := range slices.Sorted(maps.Keys(jobOrders)) {
		names = append(names, string(key))
	}
	return strings.Join(names, ", ")
}

func (k *sortKey) UnmarshalText(written []byte) error {
	*k = sortKey(strings.ReplaceAll(strings.ToLower(string(written)), "_", "-"))
	if jobOrders[*k] == nil {
		return fmt.Errorf("use one of %s", sortKeys())
	}
	return nil
}

// showsCharges is true of an order that the usual columns would not show.
func (k sortKey) showsCharges() bool {
	return slices.Contains([]sortKey{"core-hours", "gpu-hours", "gpus", "billing", "cost"}, k)
}

// maxSorted bounds the memory that a sorted list takes.
const maxSorted = 1_000_000

// sortedJobs holds a list until it is whole.
type sortedJobs []*entry

func (s *sortedJobs) add(e entry) error {
	if len(*s) == maxSorted {
		return fmt.Errorf("at most %d jobs can be sorted; choose a shorter period or a filter", maxSorted)
	}
	*s = append(*s, &e)
	return nil
}

// visit breaks ties by id, so that each source gives the same order.
func (s sortedJobs) visit(key sortKey, reverse bool, visit func(entry) error) error {
	order := jobOrders[cmp.Or(key, "id")]
	slices.SortStableFunc(s, func(a, b *entry) int {
		if c := order(a, b); c != 0 {
			return c
		}
		return cmp.Or(compareIDs(a, b), cmp.Compare(a.Cluster, b.Cluster), compareTimes(a.Start, b.Start))
	})
	if reverse {
		slices.Reverse(s)
	}
	for _, e := range s {
		if err := visit(*e); err != nil {
			return err
		}
	}
	return nil
}
