package auth

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"jobcoach/internal/proc"
	"jobcoach/internal/text"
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

// Credential proves our own user for one request.
func (m Munge) Credential(ctx context.Context, method, route string) (string, error) {
	out, err := m.run(ctx, "munge", purpose(method, route), "--ttl=60")
	return strings.TrimSpace(out.Stdout), err
}

var (
	credentialForm = text.Pattern(`^MUNGE:[A-Za-z0-9+/=]{1,1000}:$`)
	decoded        = text.Pattern(`(?s)^UID: +(\S+) \(\d+\)\n\n(.*)$`)
)

// User returns who made a credential for a request. munged refuses one that is replayed.
func (m Munge) User(ctx context.Context, credential, method, route string) (string, error) {
	if !credentialForm().MatchString(credential) {
		return "", ErrUnproven
	}
	out, err := m.run(ctx, "unmunge", credential, "--keys=UID")
	if err != nil {
		// The credential is to blame only if munged works.
		if _, down := m.Credential(ctx, "", ""); down != nil {
			return "", fmt.Errorf("%w: %w", ErrMunge, err)
		}
		return "", fmt.Errorf("%w: %w", ErrUnproven, err)
	}
	found := decoded().FindStringSubmatch(out.Stdout)
	if found == nil || found[2] != purpose(method, route) || !IsUserName(found[1]) {
		return "", ErrUnproven
	}
	return found[1], nil
}
