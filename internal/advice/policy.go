// Package advice works out what a workload should ask for. Evaluate is the only place that does:
// every mail, command and page filters and renders its result. It reads no clock, file or network.
package advice

import (
	"jobcoach/internal/advice/predict"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/site"
)

// Policy is what a site, or a user's --risk, adds to the evidence. Its zero value is the default.
type Policy struct {
	// Monitor has the thresholds. Without it, Standard holds.
	Monitor *config.Monitor
	Risk    predict.Risk
	// Calibration corrects the predictor's risks for this cluster.
	Calibration predict.Calibration
	// Scheduler is "" where it is not known, and Site nil.
	Scheduler directive.Dialect
	Site      *site.Site
	// SiteCluster names the cluster that has those limits, where jobs of others may be judged too.
	SiteCluster string
	// Prices may be nil.
	Prices *config.Prices
}

// For returns the thresholds that hold for a job.
func (p Policy) For(j *job.Job) Thresholds {
	t := Standard
	if p.Monitor == nil {
		return t
	}
	if p.Monitor.Policy == config.Strict {
		t = Strict
	}
	for o := range p.Monitor.OverridesFor(j) {
		t.apply(o)
	}
	return t
}

func (t *Thresholds) apply(o *config.Overrides) {
	if o.MinRuntime != nil {
		t.MinRuntime = job.Seconds(o.MinRuntime.Seconds())
	}
	config.Override(&t.UnusedCores, o.UnusedCores)
	config.Override(&t.CoresBelow, o.CoresBelow)
	config.Override(&t.LostCoreHours, o.LostCoreHours)
	config.Override(&t.OverCores, o.OverCores)
	config.Override(&t.CoresAbove, o.CoresAbove)
	config.Override(&t.UnusedMem, o.UnusedMem)
	config.Override(&t.MemBelow, o.MemBelow)
	config.Override(&t.TimeBelow, o.TimeBelow)
	config.Override(&t.GPUBelow, o.GPUBelow)
}

// Thresholds say how far a job may be from its request.
type Thresholds struct {
	// Too many cores: UnusedCores or more, and a share used under CoresBelow.
	UnusedCores int
	CoresBelow  float64
	// Too few cores: OverCores or more, and a share used above CoresAbove.
	OverCores  int
	CoresAbove float64
	// Too much memory, time or GPU: a share used under these.
	MemBelow, TimeBelow, GPUBelow float64

	// The rest are the floors of a mail, which nobody has asked for.
	MinRuntime job.Seconds
	UnusedMem  job.Bytes
	// LostCoreHours is for the caller to apply, since similar jobs add up to it.
	LostCoreHours float64
}

// The thresholds of the two policies.
var (
	Strict = Thresholds{
		UnusedCores: 1, CoresBelow: 1, OverCores: 1, CoresAbove: 1, MemBelow: 1, TimeBelow: 0.2, GPUBelow: 0.25,
		MinRuntime: 15 * 60, UnusedMem: 8 * job.GiB,
	}
	Standard = Thresholds{
		UnusedCores: 2, CoresBelow: 0.6, OverCores: 1, CoresAbove: 1.2, MemBelow: 0.5, TimeBelow: 0.2, GPUBelow: 0.25,
		MinRuntime: 30 * 60, UnusedMem: 8 * job.GiB, LostCoreHours: 4,
	}
)
