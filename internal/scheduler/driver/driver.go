// Package driver picks the code for a kind of scheduler.
package driver

import (
	"jobcoach/internal/scheduler"
	"jobcoach/internal/scheduler/pbs"
	"jobcoach/internal/scheduler/slurm"
	"jobcoach/internal/script/directive"
)

// For returns the cluster of a dialect.
func For(d directive.Dialect) scheduler.Cluster {
	if d == directive.Slurm {
		return slurm.New()
	}
	return pbs.New(d)
}
