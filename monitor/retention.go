package monitor

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"jobcoach/store"
)

const (
	// Two years let a report look back a year from any month of the last one.
	defaultKeepHistory = 730 * day
)

// tidy drops what has expired, once a day. It has a batch of its own, so that it never
// commits what a failed step left in the pass's.
func (p *pass) tidy(ctx context.Context) error {
	const key = "tidied"
	if last, isRecent := p.mark(key); isRecent && !last.At.After(p.now) {
		return nil
	}
	var b store.Batch
	tokens, tokensErr := store.Tokens.All(ctx, p.Store)
	for hash, token := range tokens {
		if !token.Expires.IsZero() && token.Expires.Before(p.now) {
			store.Tokens.Delete(&b, hash)
		}
	}
	historyErr := p.Store.Forget(ctx, p.now.Add(-cmp.Or(p.Config.KeepHistory, defaultKeepHistory)))
	// What failed waits for tomorrow too, or one damaged record would slow every pass.
	b.Marks.Put(key, store.Mark{At: p.now, Expires: p.now.Add(day)})
	if err := errors.Join(tokensErr, historyErr, p.Store.Apply(ctx, b)); err != nil {
		return fmt.Errorf("dropping what has expired: %w", err)
	}
	return nil
}
