// Package report adds up a month or another period, for one user, an account or the cluster. Its functions are pure.
package report

import (
	"errors"
	"slices"
	"time"

	"jobcoach/internal/advice/measure"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
)

// trendMonths is how many months a report reads, its own among them.
const trendMonths = 6

const monthLayout = "2006-01"

// MonthOf returns the start of a time's month, in that time's zone.
func MonthOf(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), 1, 0, 0, 0, 0, t.Location())
}

// ParseMonth reads 2026-03 as a local month.
func ParseMonth(written string) (time.Time, error) {
	month, err := time.ParseInLocation("2006-1", written, time.Local)
	if err != nil {
		return month, errors.New("write a month such as 2026-03")
	}
	return month, nil
}

// Since returns when the jobs that a month's report reads begin.
func Since(month time.Time) time.Time { return month.AddDate(0, 1-trendMonths, 0) }

// Usage adds up jobs. Of a job that crosses the month's edge it has the part within.
type Usage struct {
	// Name is a month, or the user, account, queue or class.
	Name string `json:"name"`
	Jobs int    `json:"jobs"`
	// CoreHours and GPUHours are those of all jobs, measured or not.
	CoreHours float64 `json:"core_hours"`
	GPUHours  float64 `json:"gpu_hours,omitempty"`
	// Cores and GPUs are in hours, and Memory in GiB-hours at the peak. Time is in hours
	// of limit, for the jobs that completed.
	Cores  Share `json:"cores,omitzero"`
	Memory Share `json:"memory,omitzero"`
	Time   Share `json:"time,omitzero"`
	GPUs   Share `json:"gpus,omitzero"`
	// Killed counts the jobs that ran out of time or memory.
	Killed int `json:"killed,omitempty"`
	// Failed counts those and all others that failed.
	Failed int `json:"-"`
	// BillingHours are Slurm's billing units times hours, and Billed counts the jobs whose record has them.
	BillingHours float64 `json:"billing_hours,omitempty"`
	Billed       int     `json:"billed_jobs,omitempty"`
	// Cost is known where the site gives a price, and Unpriced counts the jobs that none applies to.
	Cost     job.Maybe[float64] `json:"cost,omitzero"`
	Unpriced int                `json:"unpriced_jobs,omitempty"`
}

// Share is use against request, of the jobs that show it. No job's use counts beyond
// its request, so that one job's overload hides no other's waste.
type Share struct {
	Requested float64 `json:"requested"`
	Used      float64 `json:"used"`
}

// Unused is what was requested and not used.
func (s Share) Unused() float64 { return s.Requested - s.Used }

func (s *Share) add(requested, used, times float64) {
	s.Requested += requested * times
	s.Used += min(used, requested) * times
}

// span is a month, or another stretch of time.
type span struct{ from, to time.Time }

func (p Period) span() span { return span{p.From, p.To} }

// meter is what jobs are added up by: a stretch of time, and any prices.
type meter struct {
	span
	prices *config.Prices
}

func (s span) contains(t time.Time) bool { return !t.Before(s.from) && t.Before(s.to) }

// part returns the share of a job's run that fell within.
func (s span) part(j *job.Job) float64 {
	switch {
	case j.Start.IsZero() || !j.Start.Before(s.to) || j.End.Before(s.from):
		return 0
	case !j.Start.Before(s.from) && !j.End.After(s.to):
		return 1
	}
	within := min(j.End.Unix(), s.to.Unix()) - max(j.Start.Unix(), s.from.Unix())
	return float64(within) / j.End.Sub(j.Start).Seconds()
}

func (u *Usage) add(j *job.Job, in meter) {
	part := in.part(j)
	if part == 0 {
		return
	}
	u.Jobs++
	u.addHours(j, part)
	price := in.prices.PerHour(j)
	price.Value *= part * j.Hours(1)
	u.addCost(price, in.prices.CurrencyName() != "")
	if (j.State == job.Timeout || j.State == job.OutOfMemory) && in.contains(j.End) {
		u.Killed++
	}
	if cause := j.Cause(); cause != "" && cause != job.CauseCancelled && in.contains(j.End) {
		u.Failed++
	}
}

func (u *Usage) addCost(cost job.Maybe[float64], hasPrices bool) {
	u.Cost = job.Maybe[float64]{Value: u.Cost.Value + cost.Value, Known: u.Cost.Known || cost.Known}
	if hasPrices && !cost.Known {
		u.Unpriced++
	}
}

// addHours adds a part of a job's run.
func (u *Usage) addHours(j *job.Job, part float64) {
	elapsed := float64(j.Elapsed.Value)
	hours := part * elapsed / 3600
	u.BillingHours += float64(j.Billing) * hours
	if j.Billing > 0 {
		u.Billed++
	}
	u.CoreHours += float64(j.Cores) * hours
	u.GPUHours += float64(j.WholeGPUs()) * hours
	if measure.ShowsCores(j) {
		u.Cores.add(float64(j.CoresChosen()), j.CoresTaken(float64(j.CPU.Value)/elapsed), hours)
	}
	if measure.ShowsMemory(j) {
		u.Memory.add(float64(j.Mem), float64(j.MemPeak), hours/float64(job.GiB))
	}
	if j.State == job.Completed && j.TimeLimit > 0 {
		u.Time.add(float64(j.TimeLimit), elapsed, part/3600)
	}
	if j.GPUs > 0 && j.GPUsUsed.Known {
		u.GPUs.add(float64(j.GPUs), j.GPUsUsed.Value, hours)
	}
}

// trend is a period and its months, oldest first. A single month has those before it.
type trend struct {
	period Period
	whole  meter
	own    Usage
	meters []meter
	months []Usage
}

func newTrend(period Period, now time.Time, prices *config.Prices) *trend {
	t := &trend{period: period, whole: meter{period.span(), prices}}
	t.own.Name = period.format(time.DateOnly, "..")
	from := period.Since()
	for from.Before(period.To) && (len(t.months) == 0 || period.IsMonth() || !from.After(now)) {
		to := slices.MinFunc([]time.Time{MonthOf(from).AddDate(0, 1, 0), period.To}, time.Time.Compare)
		t.meters = append(t.meters, meter{span{from, to}, prices})
		t.months = append(t.months, Usage{Name: from.Format(monthLayout)})
		from = to
	}
	return t
}

func (t *trend) add(jobs []job.Job) {
	isMonth := t.period.IsMonth()
	for i := range jobs {
		for m := range t.months {
			t.months[m].add(&jobs[i], t.meters[m])
		}
		if !isMonth {
			t.own.add(&jobs[i], t.whole)
		}
	}
}

// Heading is what both reports begin with.
type Heading struct {
	// Month is set for a calendar month. Any other period lasts from Since up to Until.
	Month string    `json:"month,omitempty"`
	Since time.Time `json:"since,omitzero"`
	Until time.Time `json:"until,omitzero"`
	// Partial says that the period is not over.
	Partial bool    `json:"partial,omitempty"`
	Usage   Usage   `json:"usage"`
	Trend   []Usage `json:"trend"`
	// OnCluster is set where the report is of some clusters only, and names them.
	OnCluster string `json:"cluster,omitempty"`
	// Clusters divides the month's usage, where it is of more than one.
	Clusters []Usage `json:"clusters,omitempty"`
	// Currency is that of each Cost.
	Currency string `json:"currency,omitempty"`
	// Allocations are as the scheduler counts them now.
	Allocations []job.Allocation `json:"allocations,omitempty"`
}

// heading leaves out the months before the first job.
func (t *trend) heading(now time.Time) Heading {
	all := t.months
	for len(all) > 1 && all[0].Jobs == 0 {
		all = all[1:]
	}
	h := Heading{Partial: now.Before(t.period.To), Usage: t.own, Trend: all, Currency: t.whole.prices.CurrencyName()}
	if t.period.IsMonth() {
		h.Usage = all[len(all)-1]
		h.Month = h.Usage.Name
	} else {
		h.Since, h.Until = t.period.From, t.period.To
	}
	return h
}

// asOf is the end of a period, or now if that is sooner.
func asOf(period Period, now time.Time) time.Time {
	if period.To.Before(now) {
		return period.To
	}
	return now
}

// UsageIn adds up the part of each job that ran in a period. The prices may be nil.
func UsageIn(jobs []*job.Job, p Period, prices *config.Prices) (u Usage) {
	for _, j := range jobs {
		if j.State == job.Running {
			soFar := *j
			soFar.End = j.Start.Add(j.Elapsed.Value.Duration())
			j = &soFar
		}
		u.add(j, meter{p.span(), prices})
	}
	return u
}
