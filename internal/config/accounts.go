package config

import (
	"errors"
	"fmt"
	"unicode/utf8"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// Account is one entry of the accounts section.
type Account struct {
	// Leaders may read its report, and those of the accounts below it, as Slurm's coordinators may.
	Leaders []string `yaml:"leaders" name:"user"`
}

// Prices is the prices section of the settings. Each is for an hour of what a job holds, used or not.
type Prices struct {
	Currency string `yaml:"currency"`
	// BillingHour is for one of Slurm's billing units. The next three are for jobs that have none, or where it is not set.
	BillingHour float64 `yaml:"billing_hour"`
	CoreHour    float64 `yaml:"core_hour"`
	GPUHour     float64 `yaml:"gpu_hour"`
	GiBHour     float64 `yaml:"gib_hour"`
	// The factors multiply the price of some jobs.
	QueueFactors   map[string]float64 `yaml:"queue_factors" name:"queue"`
	QOSFactors     map[string]float64 `yaml:"qos_factors" name:"QOS"`
	ClusterFactors map[string]float64 `yaml:"cluster_factors"`
}

// Check refuses a price that could not be shown.
func (p *Prices) Check() error {
	const maxCurrencyLength = 12
	hasPrice := p.BillingHour+p.CoreHour+p.GPUHour+p.GiBHour > 0
	switch {
	case hasPrice && p.Currency == "":
		return errors.New("set currency to what the prices are in, such as EUR, $ or credits")
	case !hasPrice && len(p.Currency)+len(p.QueueFactors)+len(p.QOSFactors)+len(p.ClusterFactors) > 0:
		return errors.New("set a price: billing_hour, core_hour, gpu_hour or gib_hour")
	case utf8.RuneCountInString(p.Currency) > maxCurrencyLength || text.Visible(p.Currency) != p.Currency:
		return fmt.Errorf("currency must be a sign or a word of at most %d characters, such as EUR", maxCurrencyLength)
	}
	return nil
}

// PerHour returns what an hour of a job costs. It is unknown for a job that no price applies to.
func (p *Prices) PerHour(j *job.Job) job.Maybe[float64] {
	var price float64
	switch {
	case p == nil:
		return job.Maybe[float64]{}
	case p.BillingHour > 0 && j.Billing > 0:
		price = p.BillingHour * float64(j.Billing)
	case p.CoreHour+p.GPUHour+p.GiBHour > 0:
		price = p.CoreHour*float64(j.Cores) + p.GPUHour*float64(j.WholeGPUs()) + p.GiBHour*float64(j.Mem)/float64(job.GiB)
	default:
		return job.Maybe[float64]{}
	}
	return job.Some(price * factorOf(p.QueueFactors, j.Queue) * factorOf(p.QOSFactors, j.QOS) * factorOf(p.ClusterFactors, j.Cluster))
}

func factorOf(factors map[string]float64, name string) float64 {
	if factor, isSet := factors[name]; isSet {
		return factor
	}
	return 1
}

// CurrencyName is "" where there are no prices.
func (p *Prices) CurrencyName() string {
	if p == nil {
		return ""
	}
	return p.Currency
}
