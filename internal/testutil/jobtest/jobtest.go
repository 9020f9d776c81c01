// Package jobtest makes finished jobs for tests and benchmarks.
package jobtest

import (
	"fmt"
	"math/rand/v2"
	"time"

	"jobcoach/internal/job"
)

// Day is a day.
const Day = 24 * time.Hour

// March is when the first job of a series is submitted.
var March = time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)

// Run is a completed job of alice's named align. It asked for 16 cores, 32 GiB and a
// day, and used 2 cores and 3 GiB for 2 hours.
func Run(id int, at time.Time) job.Job {
	j := job.Job{
		ID: fmt.Sprint(id), Serial: int64(id), User: "alice", Name: "align", State: job.Completed, Account: "physics", Queue: "short",
		Nodes: []string{"n1"}, Submit: at, Start: at, Cores: 16, Mem: 32 * job.GiB, TimeLimit: 24 * 3600, MemPeak: 3 * job.GiB,
	}
	Took(&j, 2*time.Hour, 2)
	return j
}

// Took sets how long a job ran, and how many cores it kept busy.
func Took(j *job.Job, length time.Duration, load float64) {
	j.End = j.Start.Add(length)
	j.Elapsed = job.Some(job.Seconds(length.Seconds()))
	j.CPU = job.Some(job.Seconds(length.Seconds() * load))
}

// Daily returns a Run for each of so many days, changed by a function that may be nil.
func Daily(days int, change func(day int, j *job.Job)) []job.Job {
	jobs := make([]job.Job, days)
	for i := range jobs {
		jobs[i] = Run(i+1, March.Add(time.Duration(i)*Day))
		if change != nil {
			change(i, &jobs[i])
		}
	}
	return jobs
}

// Cluster yields the same varied jobs for the same arguments, spread over a year.
func Cluster(jobs, users int) func(yield func(job.Job) bool) {
	return func(yield func(job.Job) bool) {
		random := rand.New(rand.NewPCG(1, 2))
		for i := range jobs {
			j := Run(i+1, March.Add(time.Duration(i)*(365*Day/time.Duration(jobs))).Truncate(time.Second))
			kind := random.IntN(3)
			j.User = fmt.Sprint("u", random.IntN(users))
			j.Name = fmt.Sprint([]string{"align-", "md-", "plot-"}[kind], i%97)
			j.Cores = 16 >> kind
			j.MemPeak = job.Bytes(2500+random.IntN(1000)) * job.MiB
			Took(&j, time.Duration(3600*(kind+1)+random.IntN(3600))*time.Second, 1+random.Float64())
			if !yield(j) {
				return
			}
		}
	}
}

// Batches yields Cluster's jobs in the batches of an import. Each overwrites the last.
func Batches(jobs, users int) func(yield func([]job.Job) bool) {
	return func(yield func([]job.Job) bool) {
		batch := make([]job.Job, 0, 40_000)
		for j := range Cluster(jobs, users) {
			batch = append(batch, j)
			if len(batch) == cap(batch) || j.Serial == int64(jobs) {
				if !yield(batch) {
					return
				}
				batch = batch[:0]
			}
		}
	}
}

// Full has every field that a store keeps.
func Full() job.Job {
	noon := time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)
	return job.Job{
		ID: "7_1", Serial: 9, Cluster: "elm", User: "o'hara", Name: "a\x00,\xffb", State: job.Timeout, Account: "a", Queue: "q", QOS: "s", Reservation: "r",
		Nodes: []string{"n1", "n2"}, Submit: noon, Start: noon.Add(time.Minute), End: noon.Add(time.Hour), Cores: 4, CoresAsked: 2, GPUs: 1,
		TimeLimit: job.Unlimited, Mem: job.TiB, Elapsed: job.Some[job.Seconds](3540), CPU: job.Some[job.Seconds](0.25), MemPeak: 5, VMemPeak: 6,
		GPUsUsed: job.Some(0.0), Profile: &job.Profile{Peak: 1.5}, MemUneven: 3 << 30, FirstNodeOnly: true, Work: "bwa mem", Script: "ab", Interactive: true, NoRerun: true, Restarts: 2,
		ZoneAssumed: true, MemPeakFloor: 4, Layout: "select=2:ncpus=2", Hosts: job.Hosts{Cores: 64, Mem: job.TiB},
		SchedulerState: job.Completed, KilledStep: "0", ThreadsPerCore: 2, MemHasCache: true, MemSource: job.FromAgent,
		Doubts: job.Doubts{CPU: job.DoubtResized, Mem: job.DoubtResized}, StaysOnFirstNode: true, Confined: job.Some(true),
		SharesGPUs: true, CPULimit: 7200,
		ExitCode: 11, Signal: 11, FailedStep: "1", Failure: &job.Failure{Cause: job.CauseCrash, Log: "/home/a.out", Evidence: []string{"Segmentation fault"}},
		GPUDevices: []job.GPUDevice{{Node: "n1", ID: "0", Busy: 0.5, MemPeak: job.Some(job.GiB), MemTotal: 80 * job.GiB}}, GPUType: "a100", Billing: 34,
		Original: job.Size{Cores: 8, Mem: job.GiB, TimeLimit: 600},
	}
}

// Alert is a mail about a completed job of a user's, with advice of that kind.
func Alert(user string, kind job.Kind) job.Alert {
	advice := job.Advice{Kind: kind}
	switch kind {
	case job.MemUnder, job.MemOver:
		advice.SuggestedMem = 2 * job.GiB
	case job.TimeUnder, job.TimeOut, job.RepeatFailure:
		advice.SuggestedTime = 7200
	case job.NodeIdle, job.Fragmented:
		advice.SuggestedNodes = 1
	default:
		advice.SuggestedCores = 2
	}
	return job.Alert{
		Advice: advice, Action: job.Mail,
		Job: job.Job{
			ID: "7", User: user, Name: "fit", State: job.Completed, Nodes: []string{"n1"}, Cores: 8, Mem: 16 * job.GiB, MemPeak: job.GiB,
			Elapsed: job.Some[job.Seconds](3600), CPU: job.Some[job.Seconds](7200),
		},
	}
}
