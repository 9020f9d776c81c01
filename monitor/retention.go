package monitor

import (
	"context"
	"errors"
	"fmt"

	"jobcoach/internal/service/history"
	"jobcoach/store"
)

// cleanUp drops what has expired and scores the predictor, once a day. It has a batch of its own, so that it never
// commits what a failed step left in the pass's.
func (p *pass) cleanUp(ctx context.Context) error {
	if p.wasCleanedToday() {
		return nil
	}
	var b store.Batch
	var tokensErr error
	for _, bucket := range []store.Bucket[store.Token]{store.Tokens, store.RevokedTokens} {
		tokens, err := bucket.All(ctx, p.Store)
		tokensErr = errors.Join(tokensErr, err)
		for hash, token := range tokens {
			if !token.Expires.IsZero() && token.Expires.Before(p.now) {
				bucket.Delete(&b, hash)
			}
		}
	}
	var historyErr error
	if p.Config.KeepHistory > 0 {
		historyErr = p.Store.DeleteJobsBefore(ctx, p.now.Add(-p.Config.KeepHistory), nil)
	}
	scoreErr := history.RenewCalibration(ctx, p.Store, &b)
	// What failed waits for tomorrow too, or one damaged record would slow every pass.
	p.markCleaned(&b)
	if err := errors.Join(tokensErr, historyErr, scoreErr, p.Store.Apply(ctx, b)); err != nil {
		return fmt.Errorf("the daily upkeep of the store: %w", err)
	}
	return nil
}
