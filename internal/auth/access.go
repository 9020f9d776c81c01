// Package auth proves who is calling: by MUNGE, or by a token that the store knows
// only as a hash.
package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"jobcoach/internal/text"
	"jobcoach/store"
)

// Caller is someone who has proved who they are.
type Caller struct {
	User  string `json:"user"`
	Admin bool   `json:"admin"`
	// IsListed says that Admin rests on server.admins, and so ends when the name is taken from there.
	IsListed bool `json:"-"`
}

// ErrUnproven says that a credential is unknown, spent, expired or of another kind.
var ErrUnproven = errors.New("the credential is not valid, or no longer")

// The kinds of token. None serves as another.
const (
	Bearer  = store.APIToken
	Session = "session"
	// Link is spent by starting a session.
	Link = "link"
)

// How long tokens last.
const (
	SessionLasts   = 12 * time.Hour
	LoginLinkLasts = 10 * time.Minute
	MailLinkLasts  = 2 * time.Hour
)

var userName = text.Pattern(`^[\pL\pN_][\pL\pN_.@$\\-]{0,127}$`)

// IsUserName is true of what could be a login.
func IsUserName(name string) bool { return userName().MatchString(name) }

// Key is where a secret's token is kept. Secrets are random, so a plain hash will do.
func Key(secret string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(secret))) }

// Issue returns a new secret.
func Issue(ctx context.Context, db store.Writer, kind string, to Caller, lasting time.Duration) (string, error) {
	if !IsUserName(to.User) {
		return "", fmt.Errorf("%q is no user name", text.Clip(to.User, 40))
	}
	secret := "jc_" + rand.Text()
	return secret, keep(ctx, db, kind, secret, to, lasting)
}

func keep(ctx context.Context, db store.Writer, kind, secret string, to Caller, lasting time.Duration) error {
	now := time.Now().Truncate(time.Second)
	var b store.Batch
	store.Tokens.Put(&b, Key(secret), store.Token{Kind: kind, User: to.User, Admin: to.Admin, IsListed: to.IsListed, Created: now, Expires: now.Add(lasting)})
	return db.Apply(ctx, b)
}

// Check leaves the token as it is.
func Check(ctx context.Context, db store.Buckets, kind, secret string) (Caller, error) {
	token, err := store.Tokens.Get(ctx, db, Key(secret))
	if err != nil {
		return Caller{}, err
	}
	if token.Kind != kind || !token.Expires.After(time.Now()) {
		return Caller{}, ErrUnproven
	}
	return Caller{token.User, token.Admin, token.IsListed}, nil
}

// Spend is Check that succeeds once.
func Spend(ctx context.Context, db store.Buckets, kind, secret string) (Caller, error) {
	caller, err := Check(ctx, db, kind, secret)
	if err != nil {
		return caller, err
	}
	if taken, err := store.Tokens.Take(ctx, db, Key(secret)); err != nil {
		return Caller{}, err
	} else if taken.Kind == "" {
		return Caller{}, ErrUnproven
	}
	return caller, nil
}

// LinkTo returns the address that signs in and goes on to a page.
func LinkTo(server, secret, page string) string {
	query := url.Values{"link": {secret}}
	if page != "" {
		query.Set("to", page)
	}
	return strings.TrimRight(server, "/") + "/signin?" + query.Encode()
}
