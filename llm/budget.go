package llm

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync"
	"time"

	"jobcoach/store"
)

// spending holds what each client has counted for each user, under "USER/CLIENT". No two
// clients write one record, so replicas need no lock.
const spending store.Bucket[spent] = store.ModelBudgets

type spent struct {
	Day    string `json:"day"`
	Tokens int    `json:"tokens"`
}

// BudgetStore holds what each user has spent.
type BudgetStore interface {
	store.Buckets
	store.Writer
}

// CanCountIn reports whether a store can be written to.
func CanCountIn(ctx context.Context, db BudgetStore) bool {
	var batch store.Batch
	spending.Delete(&batch, "/")
	return db.Apply(ctx, batch) == nil
}

// budget counts each user's tokens by UTC day.
type budget struct {
	// db is nil where this client's own count is all there is.
	db    BudgetStore
	limit int

	mu      sync.Mutex
	day, id string
	// own is what this client has spent or reserved today, by user.
	own map[string]int
	// overrun is the most by which the server has passed a reservation, as one does
	// whose limit on a reply leaves out the reasoning.
	overrun int
}

// reserve counts the most that a request can cost before it is sent. settle replaces that by the true cost.
func (b *budget) reserve(ctx context.Context, user string, maxCost int) (settle func(cost int), err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	day := time.Now().UTC().Format(time.DateOnly)
	if day != b.day {
		b.day = day
		b.id = rand.Text()
		b.own = map[string]int{}
	}
	reserved := maxCost + b.overrun
	if reserved > b.limit {
		return nil, fmt.Errorf("%w: one request can cost %d tokens, and llm.daily_tokens is %d", ErrOverflow, reserved, b.limit)
	}
	// The write comes before the read, so of two replicas at least one sees the other's.
	err = b.add(ctx, user, reserved)
	if err == nil {
		err = b.checkTotal(ctx, user)
	}
	if err != nil {
		b.correct(ctx, user, -reserved)
		return nil, err
	}
	return func(cost int) {
		b.mu.Lock()
		defer b.mu.Unlock()
		// A count that is absurd must not shut out every user.
		b.overrun = max(b.overrun, min(cost-maxCost, b.limit/4))
		if day == b.day {
			b.correct(ctx, user, cost-reserved)
		}
	}, nil
}

func (b *budget) add(ctx context.Context, user string, tokens int) error {
	b.own[user] += tokens
	if b.db == nil {
		return nil
	}
	var batch store.Batch
	key := user + "/" + b.id
	if b.own[user] == 0 {
		spending.Delete(&batch, key)
	} else {
		spending.Put(&batch, key, spent{b.day, b.own[user]})
	}
	if err := b.db.Apply(ctx, batch); err != nil {
		return fmt.Errorf("counting the model's tokens: %w", err)
	}
	return nil
}

// correct also works after the request's deadline.
func (b *budget) correct(ctx context.Context, user string, tokens int) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	_ = b.add(ctx, user, tokens) // The reservation then stands until the user's next request.
}

// checkTotal adds up all clients' counts for a user, and removes those of earlier days.
func (b *budget) checkTotal(ctx context.Context, user string) error {
	total := b.own[user]
	if b.db != nil {
		all, err := spending.All(ctx, b.db)
		if err != nil {
			return fmt.Errorf("counting the model's tokens: %w", err)
		}
		var old store.Batch
		for key, record := range all {
			switch owner, client, _ := strings.Cut(key, "/"); {
			case record.Day < b.day:
				spending.Delete(&old, key)
			case owner == user && client != b.id && record.Day == b.day:
				total += record.Tokens
			}
		}
		if old.Buckets != nil {
			_ = b.db.Apply(ctx, old) // They count for nothing, and go next time.
		}
	}
	if total > b.limit {
		return ErrBudget
	}
	return nil
}
