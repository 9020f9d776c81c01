package report

import (
	"cmp"

	"jobcoach/internal/advice/workload"
	"jobcoach/internal/job"
)

// Outcome is what came of one kind of advice, counted once for a user's script.
type Outcome struct {
	Kind job.Kind `json:"kind"`
	// Followed says that the script's last run since asked for at least half the change,
	// or had come to use its cores.
	Followed    int `json:"followed"`
	NotFollowed int `json:"not_followed"`
	NoLaterRun  int `json:"no_later_run"`
}

func (b *ClusterBuilder) follow(alerts []job.Alert, jobs []job.Job) {
	if len(alerts) == 0 {
		return
	}
	index := workload.NewIndex(jobs)
	last := map[workload.Key]*job.Job{}
	for i := range jobs {
		j := &jobs[i]
		if key := index.Key(j); !j.Start.IsZero() && (last[key] == nil || workload.Submitted(j).After(workload.Submitted(last[key]))) {
			last[key] = j
		}
	}
	type adviceKey struct {
		workload workload.Key
		kind     job.Kind
	}
	seen := map[adviceKey]bool{}
	for _, a := range alerts {
		what := adviceKey{index.Key(&a.Job), a.Kind}
		if a.Kind == job.CPUSerial || a.Kind == job.CPUStop {
			what.kind = job.CPUUnder
		}
		if seen[what] || a.SuggestedCores+a.SuggestedGPUs == 0 && a.SuggestedMem == 0 && a.SuggestedTime == 0 {
			continue
		}
		seen[what] = true
		outcome := cmp.Or(b.outcomes[what.kind], &Outcome{Kind: what.kind})
		b.outcomes[what.kind] = outcome
		// The rerun of a job that was stopped is our doing, not the owner's.
		switch later := last[what.workload]; {
		case later == nil || !workload.Submitted(later).After(a.At) || job.ShortID(later.ID) == job.ShortID(a.Job.ID) || !what.workload.IsNamed():
			outcome.NoLaterRun++
		case follows(later, a):
			outcome.Followed++
		default:
			outcome.NotFollowed++
		}
	}
}

func follows(later *job.Job, a job.Alert) bool {
	halfway := func(from, to, now float64) bool { return now > 0 && (now-from)/(to-from) >= 0.5 }
	switch {
	case a.SuggestedMem > 0:
		return halfway(float64(a.Job.Mem), float64(a.SuggestedMem), float64(later.Mem))
	case a.SuggestedGPUs > 0:
		nowUsesThem := len(later.GPUDevices) > 0 && later.UntouchedGPUs() == 0
		return nowUsesThem || halfway(float64(a.Job.GPUs), float64(a.SuggestedGPUs), float64(later.GPUs))
	case a.SuggestedTime > 0:
		return halfway(float64(a.Job.TimeLimit), float64(a.SuggestedTime), float64(later.TimeLimit))
	}
	// Giving a program the right number of threads is as good as changing the cores.
	asked := float64(a.Job.CoresChosen())
	suggested := float64(a.SuggestedCores)
	load, _ := later.Load()
	return halfway(asked, suggested, float64(later.CoresChosen())) || later.CoresChosen() == a.Job.CoresChosen() && halfway(suggested, asked, load)
}
