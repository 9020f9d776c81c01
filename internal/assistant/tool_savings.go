package assistant

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/assistant/router"
	"jobcoach/internal/service"
)

// savings adds up what each workload's recommendation would have freed in its past runs.
func (q *questionState) savings(ctx context.Context, args router.Arguments) (*result, error) {
	const maxListed = 5
	s, err := q.workOf(ctx, args.Subject)
	if err == nil {
		s, err = q.inLastDays(ctx, s)
	}
	if err != nil {
		return nil, err
	}
	sel, rows, err := q.evaluated(ctx, s)
	if err != nil {
		return nil, err
	}
	r := &result{}
	var total report.Saving
	var lines []string
	for i, w := range rows {
		if !w.Recommended.HasChange() {
			continue
		}
		saving := report.SavingOf(w.Jobs(), &w.Last, w.Recommended, periodOf(s.Period), &q.session.Prices)
		total.Add(saving)
		if len(lines) < maxListed {
			freed := q.freed(r, fmt.Sprintf("workload%d_", i+1), saving)
			lines = append(lines, fmt.Sprintf("%s, with %s: %s.", workName(&w.Last), w.Recommended, freed))
		}
	}
	defer q.addPastSaving(r, sel)
	if len(lines) == 0 {
		r.say("I have no other request to advise for your %s, so there is nothing more to save that way.", r.counted(sel))
		return r, nil
	}
	r.say("In your %s, the advised requests would have %s.", r.counted(sel), q.freed(r, "", total))
	if len(lines) == 1 {
		lines[0], _, _ = strings.Cut(lines[0], ": ")
	}
	r.items(lines)
	r.say("That takes each run to last as long as it did. A shorter time limit frees nothing by itself, but lets a job start sooner.")
	return r, nil
}

// addPastSaving says what a change that was already made has freed, where one workload is meant.
func (q *questionState) addPastSaving(r *result, sel selection) {
	if len(sel.groupsOf(sel.jobs)) != 1 {
		return
	}
	runs := sel.withSameWork(sel.jobs[:1])
	past := &result{parts: []part{{}}}
	past.coresChange(runs, *runs[max(slices.IndexFunc(runs, hasEnded), 0)])
	past.parts[0].text = strings.TrimSpace(past.parts[0].text)
	if past.parts[0].text != "" {
		r.append(past)
	}
}

// workOf widens a job to its workload, since advice is for the runs to come.
func (q *questionState) workOf(ctx context.Context, s router.Subject) (router.Subject, error) {
	s.About, s.Cause = "", ""
	if s.Job == "" {
		return s, nil
	}
	own, err := q.own(ctx, s.Period)
	if err != nil {
		return s, err
	}
	j := own.withID(s.Job)
	if j == nil {
		return s, service.ErrNotFound
	}
	if name := j.Title(); name != "" {
		s.Job, s.Name = "", name
	}
	return s, nil
}

// freed is as in "freed 120 core-hours, and held 30 GiB-hours of memory more".
func (q *questionState) freed(r *result, prefix string, s report.Saving) string {
	var less, more []string
	for _, part := range []struct {
		name, unit string
		hours      float64
	}{{"hours", " core-hours", s.CoreHours}, {"gpu_hours", " GPU-hours", s.GPUHours}, {"memory_hours", " GiB-hours", s.GiBHours}} {
		if part.hours >= 1 {
			less = append(less, r.fact(prefix+part.name+"_saved", report.Figure(part.hours)+part.unit))
		} else if part.hours <= -1 {
			more = append(more, report.Figure(-part.hours)+part.unit)
		}
	}
	words := "freed " + cmp.Or(joined(less, "and"), "next to nothing")
	if s.Money.Value > 0 {
		words += ", worth " + r.fact(prefix+"money_saved", report.Money(s.Money.Value, q.session.Prices.CurrencyName()))
	}
	if len(more) > 0 {
		words += ", and held " + joined(more, "and") + " more"
	}
	return strings.ReplaceAll(words, "GiB-hours", "GiB-hours of memory")
}
