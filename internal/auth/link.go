package auth

import (
	"context"
	"errors"
	"time"

	"jobcoach/store"
)

// spentLink is the kind of token that lets the form which spent a link be sent again.
const spentLink = "spent-link"

// Redeem spends a link. For two minutes it succeeds again with the same nonce, which only the
// page that spent it has: a second click makes a browser drop the answer to the first.
func Redeem(ctx context.Context, db TokenStore, link, nonce string) (Caller, error) {
	const repeatableFor, minNonceLength = 2 * time.Minute, 16
	// That browser hangs up too, perhaps between the two writes.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	caller, err := Spend(ctx, db, Link, link)
	secret := link + " " + nonce
	switch {
	case len(nonce) < minNonceLength:
		return caller, err
	case errors.Is(err, ErrUnproven):
		return awaitSpentLink(ctx, db, secret)
	case err != nil:
		return caller, err
	}
	return caller, keep(ctx, db, spentLink, secret, caller, repeatableFor)
}

// awaitSpentLink allows for a first click that is still being served, perhaps by another replica.
func awaitSpentLink(ctx context.Context, db store.Buckets, secret string) (Caller, error) {
	const tries, pause = 15, 100 * time.Millisecond
	for range tries {
		if caller, err := Check(ctx, db, spentLink, secret); !errors.Is(err, ErrUnproven) {
			return caller, err
		}
		time.Sleep(pause)
	}
	return Caller{}, ErrUnproven
}
