package server

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/labstack/echo/v4"

	"jobcoach/internal/logging"
	"jobcoach/internal/metrics"
	"jobcoach/store"
)

// readiness is the last round of probes. Anyone may ask for it, so it is not redone for each.
type readiness struct {
	sync.Mutex
	at    time.Time
	parts map[string]string
}

const (
	up, down     = "ok", "unreachable"
	probeTimeout = 2 * time.Second
)

func (s *Server) ready(c echo.Context) error {
	r := &s.readiness
	r.Lock()
	if time.Since(r.at) > probeTimeout {
		r.parts = s.probe(context.WithoutCancel(c.Request().Context()), r.parts)
		r.at = time.Now()
	}
	parts, status := r.parts, http.StatusOK
	r.Unlock()
	for _, state := range parts {
		if state != up {
			status = http.StatusServiceUnavailable
		}
	}
	return c.JSON(status, parts)
}

// probe logs a cause when a part goes down.
func (s *Server) probe(ctx context.Context, before map[string]string) map[string]string {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	probes := map[string]func(context.Context) error{"store": func(ctx context.Context) error { return store.Ready(ctx, s.Store) }}
	maps.Copy(probes, s.Probes)
	outcomes := map[string]chan error{}
	parts := map[string]string{}
	for name, try := range probes {
		outcome := make(chan error, 1)
		outcomes[name] = outcome
		go func() { outcome <- try(ctx) }()
	}
	for name, outcome := range outcomes {
		parts[name] = up
		if err := <-outcome; err != nil {
			parts[name] = down
			if before[name] != down {
				s.Logger.Error(fmt.Sprintf("the %s is %s", name, down), logging.Error(err))
			}
		}
	}
	return parts
}

func (s *Server) metrics(c echo.Context) error {
	var text bytes.Buffer
	if err := metrics.Write(c.Request().Context(), &text, s.Store, time.Now()); err != nil {
		return err
	}
	return c.Blob(http.StatusOK, metrics.ContentType, text.Bytes())
}
