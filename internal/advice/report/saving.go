package report

import (
	"jobcoach/internal/config"
	"jobcoach/internal/job"
)

// Saving is what a recommendation would have freed in some runs. A part is negative where it asks for more.
type Saving struct {
	CoreHours, GPUHours, GiBHours float64
	// Money is known where the site prices cores, GPUs or memory themselves.
	Money job.Maybe[float64]
}

// SavingOf counts each resource in the runs that asked for as much of it as the last, as a report's changes do.
// It takes the runs to last as long as they did.
func SavingOf(runs []*job.Job, last *job.Job, to job.Recommended, in Period, prices *config.Prices) (s Saving) {
	for _, j := range runs {
		hours := in.span().part(j) * j.Hours(1)
		resized := *j
		if to.Cores > 0 && j.CoresChosen() == last.CoresChosen() {
			resized.Cores -= j.CoresChosen() - to.Cores
		}
		if to.GPUs > 0 && j.GPUs == last.GPUs {
			resized.GPUs = to.GPUs
		}
		if to.Mem > 0 && j.Mem == last.Mem {
			resized.Mem = to.Mem
		}
		s.CoreHours += float64(j.Cores-resized.Cores) * hours
		s.GPUHours += float64(j.GPUs-resized.GPUs) * hours
		s.GiBHours += float64(j.Mem-resized.Mem) / float64(job.GiB) * hours
		// What Slurm would bill for another request is not known.
		resized.Billing = 0
		isPricedByResource := j.Billing == 0 || prices != nil && prices.BillingHour == 0
		if before := prices.PerHour(j); before.Known && isPricedByResource {
			s.Money = job.Some(s.Money.Value + (before.Value-prices.PerHour(&resized).Value)*hours)
		}
	}
	return s
}

// Add adds another workload's.
func (s *Saving) Add(other Saving) {
	s.CoreHours += other.CoreHours
	s.GPUHours += other.GPUHours
	s.GiBHours += other.GiBHours
	s.Money = job.Maybe[float64]{Value: s.Money.Value + other.Money.Value, Known: s.Money.Known || other.Money.Known}
}
