package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/prometheus"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/service"
)

// measuredLive is a scheduler whose jobs also have what Prometheus has seen of them.
type measuredLive struct {
	service.Live
	source *prometheus.Source
	warn   func(error)
}

// withPrometheus returns the scheduler as it is where the settings name no Prometheus.
func (a *App) withPrometheus(live service.Live, warn func(error)) service.Live {
	if a.Settings.Prometheus.URL == "" {
		return live
	}
	return measuredLive{live, prometheus.New(a.Settings.Prometheus), warn}
}

// liveForCommand is the scheduler that a user's own process asks.
func (a *App) liveForCommand() service.Live {
	if a.Settings.Prometheus.MonitorOnly {
		return a.Cluster()
	}
	return a.withPrometheus(a.Cluster(), func(err error) {
		// A site keeps Prometheus to its monitor by keeping the secret from its users.
		if !errors.Is(err, fs.ErrPermission) {
			a.Warn(err)
		}
	})
}

// HidesJobs implements scheduler.Private, which the embedded interface would hide.
func (m measuredLive) HidesJobs(ctx context.Context) bool {
	private, ok := m.Live.(scheduler.Private)
	return ok && private.HidesJobs(ctx)
}

// Accounts implements scheduler.Accountant. A scheduler that has none gives none.
func (m measuredLive) Accounts(ctx context.Context) (scheduler.Accounts, error) {
	if accountant, ok := m.Live.(scheduler.Accountant); ok {
		return accountant.Accounts(ctx)
	}
	return scheduler.Accounts{}, nil
}

// Allocations implements scheduler.Accountant.
func (m measuredLive) Allocations(ctx context.Context, q scheduler.AllocationQuery) ([]job.Allocation, error) {
	if accountant, ok := m.Live.(scheduler.Accountant); ok {
		return accountant.Allocations(ctx, q)
	}
	return nil, nil
}

// Waiting implements scheduler.QueueLister.
func (m measuredLive) Waiting(ctx context.Context) (scheduler.Listing, error) {
	if lister, ok := m.Live.(scheduler.QueueLister); ok {
		return lister.Waiting(ctx)
	}
	return scheduler.Listing{}, nil
}

// Running implements scheduler.QueueLister.
func (m measuredLive) Running(ctx context.Context) (scheduler.Listing, error) {
	if lister, ok := m.Live.(scheduler.QueueLister); ok {
		return lister.Running(ctx)
	}
	return scheduler.Listing{}, nil
}

// FairShare is the scheduler's.
func (m measuredLive) FairShare(ctx context.Context, user string) (scheduler.FairShare, error) {
	if outlook, ok := m.Live.(scheduler.Outlook); ok {
		return outlook.FairShare(ctx, user)
	}
	return scheduler.FairShare{}, service.ErrNoScheduler
}

// Maintenance is the scheduler's.
func (m measuredLive) Maintenance(ctx context.Context) ([]scheduler.Reservation, error) {
	if outlook, ok := m.Live.(scheduler.Outlook); ok {
		return outlook.Maintenance(ctx)
	}
	return nil, service.ErrNoScheduler
}

func (m measuredLive) Jobs(ctx context.Context, q scheduler.Query) (scheduler.Listing, error) {
	listing, listErr := m.Live.Jobs(ctx, q)
	if len(listing.Jobs) == 0 {
		return listing, listErr
	}
	if err := m.source.AddUse(ctx, listing.Jobs, time.Now()); err != nil {
		m.warn(fmt.Errorf("going on with the scheduler's figures: %w", err))
	}
	return listing, listErr
}
