package redis

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	"jobcoach/store"
)

const (
	// takeLease begins with a DEL, which a full Redis allows, and after which it allows the SET.
	takeLease = `
if ARGV[3] == '0' and redis.call('EXISTS', KEYS[2]) == 1 then return 'incomplete' end
if redis.call('EXISTS', KEYS[1]) == 1 then return 'held' end
redis.call('DEL', KEYS[1])
redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
return 'taken'`
	renewLease   = `if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('PEXPIRE', KEYS[1], ARGV[2]) end return 0`
	releaseLease = `if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end return 0`
)

func leaseKey(name string) string {
	if name == "" {
		return leaseName
	}
	return leaseName + "@" + name
}

// Lock implements store.Store.
func (s *Store) Lock(ctx context.Context) (store.Lease, error) { return s.LockNamed(ctx, "") }

// LockNamed takes a key that expires, and renews it until it is released.
func (s *Store) LockNamed(ctx context.Context, name string) (store.Lease, error) {
	const retryAfter = 200 * time.Millisecond
	token := rand.Text()
	for {
		asked := time.Now()
		// A request given up half-way could leave a lease that nobody holds.
		answer, err := s.client.Eval(context.WithoutCancel(ctx), takeLease, []string{leaseKey(name), incompleteName},
			token, s.leaseLasts.Milliseconds(), s.allowsIncomplete).Text()
		if answer == "incomplete" {
			err = store.ErrIncomplete
		}
		if err != nil {
			return store.Lease{}, s.failed("locking", err)
		}
		if answer == "taken" {
			return s.hold(name, token, asked), nil
		}
		select {
		case <-ctx.Done():
			return store.Lease{}, store.ErrLeased
		case <-time.After(retryAfter):
		}
	}
}

// holder keeps one lease alive.
type holder struct {
	*Store
	key   string
	token string
	lost  context.Context
	lose  context.CancelFunc

	mu sync.Mutex
	// renewed is when the last renewal that succeeded was sent.
	renewed time.Time
}

func (s *Store) hold(name, token string, since time.Time) store.Lease {
	h := &holder{Store: s, key: leaseKey(name), token: token, renewed: since}
	h.lost, h.lose = context.WithCancel(context.Background())
	go h.keepAlive()
	return store.Lease{Name: name, Token: token, Lost: h.lost, Renew: h.check, Unlock: h.release}
}

func (h *holder) keepAlive() {
	const renewalsPerLease = 6
	for h.lost.Err() == nil {
		select {
		case <-h.lost.Done():
		case <-time.After(h.leaseLasts / renewalsPerLease):
			_ = h.check(h.lost)
		}
	}
}

// check renews the lease. Without an answer it goes by the clock, since nobody else can
// have the lease before it runs out: a short outage then leaves no job held.
func (h *holder) check(ctx context.Context) error {
	if h.lost.Err() != nil {
		return store.ErrLeaseLost
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), h.leaseLasts/4)
	defer cancel()
	asked := time.Now()
	held, err := h.client.Eval(ctx, renewLease, []string{h.key}, h.token, h.leaseLasts.Milliseconds()).Bool()
	h.mu.Lock()
	defer h.mu.Unlock()
	if held && asked.After(h.renewed) {
		h.renewed = asked
	}
	// The monotonic clock stands still while a machine is suspended.
	age := max(time.Since(h.renewed), time.Since(h.renewed.Round(0)))
	if err == nil && !held || age > h.leaseLasts*2/3 {
		h.lose()
		return store.ErrLeaseLost
	}
	return nil
}

// release can fail unnoticed, since the key then expires.
func (h *holder) release() {
	h.lose()
	h.client.Eval(context.Background(), releaseLease, []string{h.key}, h.token)
}
