package report

import (
	"cmp"
	"fmt"
	"slices"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/diagnose"
	"jobcoach/internal/advice/workload"
	"jobcoach/internal/job"
)

// Storm is a workload that failed in the month, and still only fails.
type Storm struct {
	job.Storm
	Name string `json:"name"`
}

// stormsIn returns the costliest first.
func stormsIn(jobs []job.Job, s Setting) (storms []Storm) {
	in := s.period().span()
	index := workload.NewIndex(jobs)
	counts := map[workload.Key]int{}
	var candidates []*job.Job
	for i := range slices.Backward(jobs) {
		if j := &jobs[i]; j.State == job.Failed && in.part(j) > 0 {
			key := index.Key(j)
			counts[key]++
			if counts[key] == diagnose.StormLength && len(candidates) < maxWorkloads {
				candidates = append(candidates, j)
			}
		}
	}
	for _, j := range candidates {
		if r := advice.Evaluate(s.Policy, s.workloadOf(j), s.Scripts); r.Storm != nil {
			storms = append(storms, Storm{*r.Storm, j.Title()})
		}
	}
	slices.SortStableFunc(storms, func(a, b Storm) int { return cmp.Compare(b.CoreHours, a.CoreHours) })
	return storms[:min(len(storms), maxChanges)]
}

func (m Month) stormSections() (sections []Section) {
	for _, s := range m.Storms {
		sections = append(sections, Section{
			Heading:    shown(cmp.Or(s.Name, "job "+s.Example)) + ": stop, and fix the cause of its failures",
			Paragraphs: []string{fmt.Sprintf("%s They held %s core-hours.", diagnose.StormSentence(&s.Storm), Figure(s.CoreHours))},
			Notes:      []string{"To see why, run: jobcoach why " + shown(s.Example)},
			Mentions:   []Name{{Of: "job", Value: s.Example}},
		})
	}
	return sections
}
