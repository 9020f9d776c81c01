// Package server is the API and the pages.
//
// It is part of the jobcoach command, not a library: its types are internal.
package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/net/netutil"

	"jobcoach/internal/assistant"
	"jobcoach/internal/config"
	"jobcoach/internal/doctor/check"
	"jobcoach/internal/service"
	"jobcoach/llm"
)

// Server holds what the routes need.
type Server struct {
	*service.Service
	Config    config.Server
	Assistant *assistant.Assistant
	// AgentToken and MetricsToken each open one route, and are "" where they are not used.
	AgentToken, MetricsToken string
	// Probes try what the server depends on, besides the store, by name.
	Probes map[string]func(context.Context) error
	// Examine makes the checks of jobcoach doctor. It may be nil.
	Examine func(context.Context) []check.Finding
	// Watching has the settings of the monitor that runs beside the server, since Started.
	Watching config.Monitor
	Started  time.Time
	// Mails says that links to sign in can be mailed.
	Mails bool
	// Languages are offered where a model writes part of the mail.
	Languages []llm.Language
	Logger    *slog.Logger

	// recording keeps a report that is sent twice from racing with itself.
	recording   sync.Mutex
	readiness   readiness
	limits      limiters
	gates       gates
	connections connections

	troubleChecks troubleChecks
	doctor        background[[]check.Finding]
}

// Limits on clients that are slow or many.
const (
	headerTimeout, bodyTimeout, replyTimeout = 5 * time.Second, 30 * time.Second, time.Minute
	maxConnections                           = 4096
)

// Serve answers on the listener until ctx ends, and then lets requests finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	secure, err := TLS(s.Config)
	if err != nil {
		return err
	}
	// TLS goes outermost, or requests would not know that they came by it.
	listener = netutil.LimitListener(listener, maxConnections)
	if secure != nil {
		listener = tls.NewListener(listener, secure)
	}
	web := http.Server{
		Handler: s.Handler(), ReadHeaderTimeout: headerTimeout, ReadTimeout: bodyTimeout, WriteTimeout: replyTimeout, IdleTimeout: bodyTimeout / 2,
		ConnContext: s.onConnect, ConnState: s.onConnState, MaxHeaderBytes: 16 << 10, ErrorLog: log.New(httpLog{s.Logger}, "", 0),
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	select {
	case err := <-failed:
		return fmt.Errorf("serving: %w", err)
	case <-ctx.Done():
	}
	closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	if err := web.Shutdown(closing); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return web.Close()
}
