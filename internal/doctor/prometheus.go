package doctor

import (
	"context"
	"time"

	"jobcoach/internal/doctor/check"
	"jobcoach/internal/job"
	"jobcoach/internal/prometheus"
)

func (d *Doctor) prometheus(ctx context.Context) []check.Finding {
	c := d.Settings.Prometheus
	if c.URL == "" {
		return []check.Finding{prometheus.Check.Skips("prometheus.url is not set, so no exporter's figures are read")}
	}
	if c.MonitorOnly && !d.runsMonitor() {
		return []check.Finding{prometheus.Check.Skips("it is asked by the monitor only")}
	}
	var running []job.Job
	if d.Dialect != "" {
		listing, _ := d.Cluster.Running(ctx) // The scheduler's own check reports a failure.
		running = listing.Jobs
	}
	return prometheus.New(c).Examine(ctx, running, time.Now())
}
