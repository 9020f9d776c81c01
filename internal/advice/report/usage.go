// Package report adds up a month, for one user or for the cluster. Its functions are pure.
package report

import (
	"errors"
	"time"

	"jobcoach/internal/advice/measure"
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

func spanOf(month time.Time) span { return span{month, month.AddDate(0, 1, 0)} }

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

func (u *Usage) add(j *job.Job, in span) {
	part := in.part(j)
	if part == 0 {
		return
	}
	elapsed := float64(j.Elapsed.Value)
	hours := part * elapsed / 3600
	u.Jobs++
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
	if (j.State == job.Timeout || j.State == job.OutOfMemory) && in.contains(j.End) {
		u.Killed++
	}
}

// trend is the months up to a report's own, oldest first.
type trend struct {
	spans  [trendMonths]span
	months [trendMonths]Usage
}

func newTrend(month time.Time) *trend {
	var t trend
	for i := range trendMonths {
		t.spans[i] = spanOf(Since(month).AddDate(0, i, 0))
		t.months[i].Name = t.spans[i].from.Format(monthLayout)
	}
	return &t
}

func (t *trend) add(jobs []job.Job) {
	for i := range jobs {
		for m := range t.months {
			t.months[m].add(&jobs[i], t.spans[m])
		}
	}
}

// result leaves out the months before the first job.
func (t *trend) result() (own Usage, all []Usage) {
	all = t.months[:]
	for len(all) > 1 && all[0].Jobs == 0 {
		all = all[1:]
	}
	return all[len(all)-1], all
}

// Heading is what both reports begin with.
type Heading struct {
	Month string `json:"month"`
	// Partial says that the month is not over.
	Partial bool    `json:"partial,omitempty"`
	Usage   Usage   `json:"usage"`
	Trend   []Usage `json:"trend"`
	// OnCluster is set where the report is of some clusters only, and names them.
	OnCluster string `json:"cluster,omitempty"`
	// Clusters divides the month's usage, where it is of more than one.
	Clusters []Usage `json:"clusters,omitempty"`
}

func (t *trend) heading(now time.Time) Heading {
	own, all := t.result()
	return Heading{Month: own.Name, Partial: now.Before(t.spans[trendMonths-1].to), Usage: own, Trend: all}
}

// asOf is the end of a month, or now if that is sooner.
func asOf(month, now time.Time) time.Time {
	if end := spanOf(month).to; end.Before(now) {
		return end
	}
	return now
}

// UsageBetween adds up the part of each job that ran from one moment to another.
func UsageBetween(jobs []job.Job, from, to time.Time) (u Usage) {
	for _, j := range jobs {
		if j.State == job.Running {
			j.End = j.Start.Add(time.Duration(j.Elapsed.Value) * time.Second)
		}
		u.add(&j, span{from, to})
	}
	return u
}
