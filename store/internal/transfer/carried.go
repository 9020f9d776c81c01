package transfer

import (
	"context"

	"jobcoach/store"
)

// Carried is what must outlive the replaced store.
type Carried struct {
	// Restarts are open, and the jobs that they hold would never be released.
	Restarts map[string]store.Restart
	Revoked  map[string]store.Token
}

// AddTo also ends every sign-in, since a sign-out or a spent link leaves no record.
func (c Carried) AddTo(ctx context.Context, to store.Store) error {
	tokens, err := store.Tokens.All(ctx, to)
	if err != nil {
		return err
	}
	b := store.Batch{Restarts: store.ChangesOf(c.Restarts)}
	for key, token := range tokens {
		if token.Kind != store.APIToken {
			store.Tokens.Delete(&b, key)
		}
	}
	for key, token := range c.Revoked {
		store.Tokens.Delete(&b, key)
		store.RevokedTokens.Put(&b, key, token)
	}
	return to.Apply(ctx, b)
}
