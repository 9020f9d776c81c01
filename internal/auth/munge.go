package auth

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"jobcoach/internal/proc"
	"jobcoach/internal/text"
	"jobcoach/store"
)

// Munge is the socket of munged, or "" for its usual one.
type Munge string

// ErrMunge says that a credential could not be judged.
var ErrMunge = errors.New("MUNGE does not answer on the server")

// purpose is a credential's payload. One made for Slurm, or for another request, lacks it.
func purpose(method, route string) string { return "jobcoach " + method + " " + route }

func (m Munge) run(ctx context.Context, program, stdin string, args ...string) (proc.Output, error) {
	if m != "" {
		args = append(args, "--socket="+string(m))
	}
	return proc.Run(ctx, proc.Command{Name: program, Args: args, Stdin: stdin, Env: []string{"LC_ALL=C"}, Timeout: 3 * time.Second})
}

// Credential proves our own user for one request. Its time to live is also the clock skew that
// munged allows, and is as long as that of Slurm's own.
func (m Munge) Credential(ctx context.Context, method, route string) (string, error) {
	out, err := m.run(ctx, "munge", purpose(method, route), "--ttl=300")
	return strings.TrimSpace(out.Stdout), err
}

var (
	credentialForm = text.Pattern(`^MUNGE:([A-Za-z0-9+/=]{1,1000}):$`)
	decoded        = text.Pattern(`(?s)^TTL: +(\d{1,6})\nUID: +(\S+) \(\d+\)\n\n(.*)$`)
)

// User returns who made a credential for a request. munged refuses one that is replayed on
// this machine, and the claim one that another replica has seen.
func (m Munge) User(ctx context.Context, claims store.Claims, credential, method, route string) (string, error) {
	form := credentialForm().FindStringSubmatch(credential)
	if form == nil {
		return "", ErrUnproven
	}
	// Base64 has several spellings of the same bytes, and munged takes them all.
	content, err := base64.StdEncoding.DecodeString(form[1])
	if err != nil {
		return "", ErrUnproven
	}
	out, err := m.run(ctx, "unmunge", credential, "--keys=TTL,UID")
	if err != nil {
		// The credential is to blame only if munged works.
		if _, down := m.Credential(ctx, "", ""); down != nil {
			return "", fmt.Errorf("%w: %w", ErrMunge, err)
		}
		return "", fmt.Errorf("%w: %w", ErrUnproven, err)
	}
	found := decoded().FindStringSubmatch(out.Stdout)
	if found == nil || found[3] != purpose(method, route) || !IsUserName(found[2]) {
		return "", ErrUnproven
	}
	// It is valid for its time to live both before and after it was made, by clocks that may differ by as much.
	ttl, _ := strconv.Atoi(found[1])
	isFirst, err := claims.Claim(ctx, Key(string(content)), 3*time.Duration(ttl)*time.Second)
	if err != nil {
		return "", err
	}
	if !isFirst {
		return "", ErrUnproven
	}
	return found[2], nil
}
