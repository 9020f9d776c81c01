package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"jobcoach/internal/advice/predict"
	"jobcoach/internal/config"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/service"
	"jobcoach/internal/site"
	"jobcoach/llm"
	"jobcoach/monitor"
	"jobcoach/server"
)

func (a *cli) serveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Run the API, the pages, the monitor and the mail",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := a.settings()
			if err != nil {
				return err
			}
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			live := cluster(settings)
			here, err := followSite(ctx, settings, live)
			if err != nil {
				return err
			}
			return a.withMonitor(ctx, settings, monitorFlags{}, func(m *monitor.Monitor) error {
				listener, err := listen(ctx, settings.Server)
				if err != nil {
					return err
				}
				defer listener.Close()
				fmt.Fprintf(a.stderr, "jobcoach: listening on %s, and watching on the schedule: %s\n", listener.Addr(), settings.Monitor)
				return a.serve(ctx, settings, listener, m, &service.Service{Live: live, Site: here})
			})
		},
	}
}

func listen(ctx context.Context, c config.Server) (net.Listener, error) {
	if _, err := server.TLS(c); err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", cmp.Or(c.Listen, config.DefaultListen))
	if err != nil {
		return nil, fmt.Errorf("server.listen: %w", err)
	}
	return listener, nil
}

// serve completes the desk from the settings, and runs it beside the monitor until either ends.
func (a *cli) serve(ctx context.Context, settings config.Config, listener net.Listener, m *monitor.Monitor, d *service.Service) (err error) {
	d.Store, d.Scheduler, d.Disable, d.Risk = m.Store, dialect(settings), config.Strings(settings.Lint.Disable), predict.Risk(settings.Predict.Risk)
	web := &server.Server{Service: d, Config: settings.Server, Troubled: a.warn, Mails: m.Deliver != nil && mailsLinks(settings)}
	if web.Assistant, err = a.newAssistant(settings, m.Store); err != nil {
		return err
	}
	web.Probes = map[string]func(context.Context) error{
		"scheduler": func(ctx context.Context) error { _, err := m.Observer.Nodes(ctx); return err },
	}
	if m.MailReady != nil {
		web.Probes["mail"] = m.MailReady
	}
	if m.Held != nil {
		web.Languages = llm.Languages
	}
	if settings.Agent.TokenFile != "" {
		if web.AgentToken, err = settings.Agent.Token(); err != nil {
			return err
		}
	}
	if web.MetricsToken, err = readSecret("server.metrics_token_file", settings.Server.MetricsTokenFile); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	served := make(chan error)
	go func() {
		err := web.Serve(ctx, listener)
		stop()
		served <- err
	}()
	err = m.Run(ctx)
	stop()
	return errors.Join(err, <-served)
}

// followSite takes the limits from the site file, or else keeps asking the scheduler,
// which may be down at first.
func followSite(ctx context.Context, settings config.Config, live scheduler.Registry) (func() *site.Site, error) {
	l := linter{settings: settings, portable: true}
	if err := l.loadSite(settings.Lint.Site); err != nil {
		return nil, err
	}
	var current atomic.Pointer[site.Site]
	current.Store(&l.site)
	if len(l.site.Limits.Queues) > 0 {
		return current.Load, nil
	}
	go func() {
		for ctx.Err() == nil {
			pause := time.Minute
			if limits, err := live.Limits(ctx); err == nil {
				current.Store(&site.Site{Limits: limits, Additions: l.site.Additions})
				pause = time.Hour
			}
			select {
			case <-ctx.Done():
			case <-time.After(pause):
			}
		}
	}()
	return current.Load, nil
}
