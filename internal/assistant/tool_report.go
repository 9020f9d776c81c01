package assistant

import (
	"context"
	"fmt"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/assistant/router"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

func (q *questionState) report(ctx context.Context, args router.Arguments) (*result, error) {
	m, err := q.session.Month(ctx, "", args.Month, "")
	if err != nil {
		return nil, err
	}
	r := &result{}
	for i := range m.Changes {
		c := &m.Changes[i]
		r.factOf(c.Last.ID, "id", job.ShortID(c.Last.ID))
		if nameOf(&c.Last) == "" {
			c.Last.Name = ""
		}
	}
	page := m.Page()
	r.say("%s: %s", page.Title, page.Sections[0].Paragraphs[0])
	r.fact("month_count", text.Count(m.Usage.Jobs, "job"))
	r.usage("month", m.Usage)
	if m.Usage.GPUHours > 0 {
		r.fact("month_gpu_hours_requested", report.Figure(m.Usage.GPUHours)+" GPU-hours")
		r.fact("month_gpu_hours_idle", report.Figure(m.Usage.GPUs.Unused())+" GPU-hours")
	}
	if before := len(m.Trend) - 2; before >= 0 && m.Trend[before].Cores.Requested > 0 {
		u := m.Trend[before]
		r.add("The month before had %s and %s, at a CPU efficiency of %s.", count(u.Jobs, "job"), r.held("month_before_", u), r.share("month_before_cores", u.Cores.Used/u.Cores.Requested))
	}
	for _, charge := range page.Sections[0].Paragraphs[1:] {
		r.say("%s", charge)
	}
	for _, note := range page.Sections[0].Notes {
		r.say("%s", note)
	}
	for i, c := range m.Changes {
		section := page.Sections[1+len(m.Storms)+i]
		r.say("%s. %s", section.Heading, section.Paragraphs[0])
		r.edits(c.Edits)
		if c.Instead != "" {
			r.quote(c.Instead)
		}
	}
	for _, sentence := range m.AllocationSentences() {
		r.say("%s", sentence)
	}
	return r, nil
}

// usage appends to the last paragraph. The names of its facts begin with prefix.
func (r *result) usage(prefix string, u report.Usage) {
	hours := func(name string, n float64) string { return r.fact(prefix+name, report.Figure(n)+" core-hours") }
	hours("_hours_requested", u.CoreHours)
	if u.Cores.Requested == 0 {
		return
	}
	hours("_hours_idle", u.Cores.Unused())
	use := fmt.Sprintf("In all, the jobs used %s, a CPU efficiency of %s", hours("_hours_used", u.Cores.Used), r.share(prefix+"_cores", u.Cores.Used/u.Cores.Requested))
	if u.Memory.Requested > 0 {
		use += fmt.Sprintf(", and %s of their memory", r.share(prefix+"_memory", u.Memory.Used/u.Memory.Requested))
	}
	r.add("%s.", use)
}
