package report

import (
	"cmp"
	"slices"

	"jobcoach/internal/advice/workload"
	"jobcoach/internal/job"
)

// byGPUHours keeps the rows that have any, the most idle first and then the most held.
func byGPUHours(rows []Usage) []Usage {
	rows = slices.DeleteFunc(slices.Clone(rows), func(u Usage) bool { return u.GPUHours == 0 })
	slices.SortFunc(rows, func(a, b Usage) int {
		return cmp.Or(cmp.Compare(b.GPUs.Unused(), a.GPUs.Unused()), cmp.Compare(b.GPUHours, a.GPUHours), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Jobs, b.Jobs))
	})
	if len(rows) == 0 {
		return nil
	}
	return rows
}

// gpuWorkloads adds up one user's jobs with GPUs. Each workload goes by the name of its last run.
func gpuWorkloads(jobs []job.Job, in meter) []Usage {
	hasGPUs := func(j job.Job) bool { return j.WholeGPUs() > 0 }
	if !slices.ContainsFunc(jobs, hasGPUs) {
		return nil
	}
	index := workload.NewIndex(jobs)
	places := map[workload.Key]int{}
	var rows []Usage
	for i := range jobs {
		j := &jobs[i]
		if j.WholeGPUs() == 0 || in.part(j) == 0 {
			continue
		}
		key := index.Key(j)
		if _, isListed := places[key]; !isListed {
			places[key] = len(rows)
			rows = append(rows, Usage{})
		}
		row := &rows[places[key]]
		row.Name = cmp.Or(j.Title(), "job "+j.ID)
		row.add(j, in)
	}
	return byGPUHours(rows)
}

func gpuSection(by string, rows []Usage) Section {
	if len(rows) == 0 {
		return Section{}
	}
	s := Section{Heading: "GPU-hours by " + by, Table: [][]string{{"", "GPU-hours", "Idle", "GPUs used"}}}
	for _, u := range rows[:min(len(rows), maxListRows)] {
		idle := unknown
		if u.GPUs.Requested > 0 {
			idle = Figure(u.GPUs.Unused())
		}
		s.Table = append(s.Table, []string{rowName(u), Figure(u.GPUHours), idle, u.GPUs.percent()})
	}
	return s.ofRows(by, rows)
}
