package auth

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"jobcoach/store"
)

// TokenStore holds the tokens.
type TokenStore interface {
	store.Buckets
	store.Writer
}

// idLength is how much of a token's hash names it.
const idLength = 12

// ID names a secret's token without giving it away.
func ID(secret string) string { return idOf(Key(secret)) }

func idOf(key string) string { return key[:min(len(key), idLength)] }

// Listed is a token with its id.
type Listed struct {
	ID string `json:"id"`
	store.Token
}

// List returns the tokens that are still valid, oldest first.
func List(ctx context.Context, db store.Buckets) ([]Listed, error) {
	all, err := store.Tokens.All(ctx, db)
	tokens := []Listed{}
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if all[key].Expires.After(time.Now()) {
			tokens = append(tokens, Listed{idOf(key), all[key]})
		}
	}
	slices.SortStableFunc(tokens, func(a, b Listed) int { return a.Created.Compare(b.Created) })
	return tokens, err
}

// Revoke ends the token of an id or a secret, and all the tokens of a user. Either may be "".
func Revoke(ctx context.Context, db TokenStore, named, user string) (revoked int, _ error) {
	all, err := store.Tokens.All(ctx, db)
	if err != nil {
		return 0, err
	}
	isNamed := func(key string) bool { return named != "" && (key == Key(named) || idOf(key) == named) }
	owner := user
	for key, t := range all {
		if isNamed(key) {
			owner = t.User
		}
	}
	var b store.Batch
	// A token may have been traded for sessions, which must end with it.
	for key, t := range all {
		if isNamed(key) || t.User == user || t.User == owner && t.Kind != Bearer {
			store.Tokens.Delete(&b, key)
			store.RevokedTokens.Put(&b, key, t)
			revoked++
		}
	}
	if revoked == 0 {
		return 0, errors.New("there is no such token; jobcoach token list shows them")
	}
	return revoked, db.Apply(ctx, b)
}
