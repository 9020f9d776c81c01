package server

import (
	"context"
	"math"
	"runtime"
	"sync"

	"github.com/labstack/echo/v4"

	"jobcoach/store"
)

// freeJobs is how many past jobs a request may read without a turn at largeReadGate. They take about 5 MB.
const freeJobs = 5000

// collectAfter is how many jobs make a garbage collection worth its time.
const collectAfter = 30_000

// readMeter is one request's store.ReadMeter. Any route can be large for some user, so the reads decide and not the route.
type readMeter struct {
	gates *gates
	user  string

	mu   sync.Mutex
	read int
	// leave is set while the request has its turn, and refusal once it has waited in vain.
	leave   func()
	refusal error
	// isOver lets through a read that the request has left running for all to share.
	isOver bool
}

func (m *readMeter) Free() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.leave != nil || m.isOver {
		return math.MaxInt
	}
	return max(freeJobs-m.read, 0)
}

func (m *readMeter) Count(ctx context.Context, jobs int) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.read += jobs
	mustWait := m.read > freeJobs && m.leave == nil && !m.isOver
	if mustWait && m.refusal == nil {
		m.leave, m.refusal = m.gates.enter(ctx, largeReadGate, m.user)
	}
	return m.refusal
}

// reset gives up the turn, once the jobs that were read are no longer held.
func (m *readMeter) reset(isOver bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if leave := m.leave; m.read > collectAfter && leave != nil {
		// Or the next in turn would take new memory, beside these jobs.
		go func() { runtime.GC(); leave() }()
	} else if leave != nil {
		leave()
	}
	m.read, m.leave, m.isOver = 0, nil, isOver
}

// serveInTurn runs a route within its caller's share of the server.
func (s *Server) serveInTurn(c echo.Context, r route) error {
	user, limit := callerOf(c).User, cheapGate
	if r.costly {
		limit = costlyGate
	}
	leave, err := s.gates.enter(ctxOf(c), limit, user)
	if err != nil {
		return err
	}
	defer leave()
	meter := &readMeter{gates: &s.gates, user: user}
	defer meter.reset(true)
	c.SetRequest(c.Request().WithContext(store.WithMeter(ctxOf(c), meter)))
	return r.handle(c)
}

// endLargeRead is for a request that goes on to wait for something else, such as a model.
func endLargeRead(c echo.Context) {
	if meter, ok := store.MeterOf(ctxOf(c)).(*readMeter); ok {
		meter.reset(false)
	}
}
