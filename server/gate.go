package server

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/labstack/echo/v4"
	"golang.org/x/sync/semaphore"
)

// gateLimit is how many requests run at once, for each client and in all.
type gateLimit struct{ each, all int64 }

// The first is for each address, and the others for each user.
var (
	credentialGate = gateLimit{8, 128}
	cheapGate      = gateLimit{4, 128}
	costlyGate     = gateLimit{4, 64}
	largeReadGate  = gateLimit{1, 2}
)

// A client's further requests wait at a gate: so many, and for so long.
const maxWaiting, maxWait = 100, 10 * time.Second

var (
	errTooMany = echo.NewHTTPError(http.StatusTooManyRequests, "your other requests are still being served; try again in a few seconds")
	errBusy    = echo.NewHTTPError(http.StatusServiceUnavailable, "the server is busy; try again in a few seconds")
)

// gates have a client wait for their own requests first, and only then in the queue that all share.
// So nobody has more than a few places in that one, however much they send.
type gates struct {
	mu      sync.Mutex
	shared  map[gateLimit]*semaphore.Weighted
	clients map[gateKey]*clientQueue
}

type gateKey struct {
	gateLimit
	client string
}

type clientQueue struct {
	places *semaphore.Weighted
	// requests run or wait.
	requests int64
}

// enter waits for a turn, which leave ends.
func (g *gates) enter(ctx context.Context, limit gateLimit, client string) (leave func(), _ error) {
	key := gateKey{limit, client}
	own, shared := g.join(key)
	if own == nil {
		return nil, errTooMany
	}
	ctx, cancel := context.WithTimeout(ctx, maxWait)
	defer cancel()
	if own.Acquire(ctx, 1) != nil {
		g.part(key)
		return nil, errTooMany
	}
	if shared.Acquire(ctx, 1) != nil {
		own.Release(1)
		g.part(key)
		return nil, errBusy
	}
	return func() {
		shared.Release(1)
		own.Release(1)
		g.part(key)
	}, nil
}

// join returns nil for a client whose queue is full.
func (g *gates) join(key gateKey) (own, shared *semaphore.Weighted) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.clients == nil {
		g.shared, g.clients = map[gateLimit]*semaphore.Weighted{}, map[gateKey]*clientQueue{}
	}
	if g.shared[key.gateLimit] == nil {
		g.shared[key.gateLimit] = semaphore.NewWeighted(key.all)
	}
	if g.clients[key] == nil {
		g.clients[key] = &clientQueue{places: semaphore.NewWeighted(key.each)}
	}
	queue := g.clients[key]
	if queue.requests >= key.each+maxWaiting {
		return nil, nil
	}
	queue.requests++
	return queue.places, g.shared[key.gateLimit]
}

func (g *gates) part(key gateKey) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.clients[key].requests--
	if g.clients[key].requests == 0 {
		delete(g.clients, key)
	}
}
