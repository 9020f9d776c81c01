package llm

import (
	"context"
	"sync"
	"time"

	"jobcoach/store"
)

// spending holds, by user, the tokens of the last day on which they used the model.
const spending store.Bucket[spent] = store.ModelBudgets

type spent struct {
	Day    string `json:"day"`
	Tokens int    `json:"tokens"`
}

// budgetMu is shared, since the chat and the mail each have a client on the one store.
var budgetMu sync.Mutex

// budget counts each user's tokens by UTC day.
type budget struct {
	db    BudgetStore
	limit int

	day string
	// unsaved is what the store has not taken, because there is none or it is failing.
	unsaved map[string]int
}

// reserve counts the most that a request can cost before it is sent, so that concurrent
// ones together pass the limit by at most one request. settle replaces that by the true cost.
func (b *budget) reserve(ctx context.Context, user string, maxCost int) (settle func(cost int), err error) {
	budgetMu.Lock()
	defer budgetMu.Unlock()
	day := time.Now().UTC().Format(time.DateOnly)
	if day != b.day {
		b.day = day
		b.unsaved = map[string]int{}
		b.deleteOldDays(ctx)
	}
	saved, readable := b.saved(ctx, user)
	if saved+b.unsaved[user] >= b.limit {
		return nil, ErrBudget
	}
	b.add(ctx, user, maxCost, saved, readable)
	return func(cost int) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
		defer cancel()
		budgetMu.Lock()
		defer budgetMu.Unlock()
		if day == b.day {
			saved, readable := b.saved(ctx, user)
			b.add(ctx, user, cost-maxCost, saved, readable)
		}
	}, nil
}

func (b *budget) saved(ctx context.Context, user string) (tokens int, readable bool) {
	if b.db == nil {
		return 0, false
	}
	record, err := spending.Get(ctx, b.db, user)
	if record.Day != b.day {
		return 0, err == nil
	}
	return record.Tokens, err == nil
}

func (b *budget) add(ctx context.Context, user string, tokens, saved int, readable bool) {
	b.unsaved[user] += tokens
	if !readable {
		return
	}
	var batch store.Batch
	spending.Put(&batch, user, spent{b.day, max(0, saved+b.unsaved[user])})
	if b.db.Apply(ctx, batch) == nil {
		delete(b.unsaved, user)
	}
}

// deleteOldDays removes earlier days. What it fails to remove counts for nothing, and goes next time.
func (b *budget) deleteOldDays(ctx context.Context) {
	if b.db == nil {
		return
	}
	all, _ := spending.All(ctx, b.db)
	var batch store.Batch
	for user, record := range all {
		if record.Day < b.day {
			spending.Delete(&batch, user)
		}
	}
	if batch.Buckets != nil {
		_ = b.db.Apply(ctx, batch)
	}
}

// BudgetStore holds what each user has spent.
type BudgetStore interface {
	store.Buckets
	store.Writer
}
