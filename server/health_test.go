package server

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/testutil/redistest"
	"jobcoach/store/backend"
)

func TestAFullRedisIsNotReady(t *testing.T) {
	s, redis := newServer(t), redistest.Start(t)
	shared, err := backend.Open(t.Context(), redis.URL)
	require.NoError(t, err)
	defer shared.Close()
	s.Store = shared
	for limit, status := range map[int]int{0: http.StatusOK, 1: http.StatusServiceUnavailable} {
		redis.Do("CONFIG", "SET", "maxmemory", limit)
		s.readiness.at = time.Time{}
		assert.HTTPStatusCode(t, s.Handler().ServeHTTP, http.MethodGet, "/readyz", nil, status)
	}
}
