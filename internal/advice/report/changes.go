package report

import (
	"cmp"
	"slices"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/workload"
	"jobcoach/internal/job"
)

const (
	maxChanges = 3
	// maxWorkloads bounds how many are evaluated in the search for those.
	maxWorkloads = 12
	// minLoss is the least, in core-hours or their equivalent, that is worth a change.
	minLoss = 1
)

// monthlyWorkload is a workload's part in a month.
type monthlyWorkload struct {
	runs []*job.Job
	// last may be of a later month, and shows what the workload asks for now.
	last *job.Job
	loss float64
}

func costliestWorkloads(jobs []job.Job, s Setting) []*monthlyWorkload {
	in := s.period().span()
	index := workload.NewIndex(jobs)
	byKey := map[workload.Key]*monthlyWorkload{}
	var all []*monthlyWorkload
	for i := range jobs {
		j := &jobs[i]
		if j.End.Before(in.from) || j.Start.IsZero() {
			continue
		}
		key := index.Key(j)
		w := byKey[key]
		if w == nil {
			w = &monthlyWorkload{last: j}
			byKey[key] = w
			all = append(all, w)
		}
		if !workload.Submitted(j).Before(workload.Submitted(w.last)) {
			w.last = j
		}
		if share := in.part(j); share > 0 {
			w.runs = append(w.runs, j)
			w.loss += share * (s.Policy.Label(j).Losses(s.Policy.WithThreads(j)).Total() + startingCost(j))
		}
	}
	all = slices.DeleteFunc(all, func(w *monthlyWorkload) bool { return w.loss < minLoss })
	slices.SortStableFunc(all, func(a, b *monthlyWorkload) int { return cmp.Compare(b.loss, a.loss) })
	return all[:min(len(all), maxWorkloads)]
}

// startingCost ranks a job of seconds, as if starting and ending it had held its cores for a minute.
func startingCost(j *job.Job) float64 {
	if j.State != job.Completed || j.Elapsed.Value >= advice.ShortRun {
		return 0
	}
	return float64(j.Cores) / 60
}

// changesFor returns the parts of the workloads' recommendations that would have saved most in the month.
func changesFor(jobs []job.Job, s Setting) []Change {
	changes := []Change{}
	for _, w := range costliestWorkloads(jobs, s) {
		if len(changes) == maxChanges && changes[maxChanges-1].rank >= w.loss {
			break
		}
		policy := s.Policy
		if s.PolicyOn != nil {
			policy = s.PolicyOn(w.last.Cluster)
		}
		r := advice.Evaluate(policy, s.workloadOf(w.last), s.Scripts)
		parts := r.Advice()
		if r.Labels.GPUs == advice.TooMuch && r.GPUs == 0 && r.GPUType == "" {
			parts = append(parts, r.Complete(job.Advice{Kind: job.GPUUnder}))
		}
		for _, part := range parts {
			if c := w.change(&r, part, s); c.rank >= minLoss {
				changes = append(changes, c)
			}
		}
		slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(b.rank, a.rank) })
		changes = changes[:min(len(changes), maxChanges)]
	}
	return changes
}

// amounts are one resource of a run, in cores, bytes, seconds or GPUs.
type amounts struct{ asked, used, loss float64 }

func amountsOf(kind job.Kind, j *job.Job, losses advice.Losses) amounts {
	switch kind {
	case job.MemUnder, job.MemOver:
		return amounts{float64(j.Mem), float64(j.MemNeed()), losses.Memory}
	case job.TimeUnder, job.TimeOut:
		return amounts{float64(j.TimeLimit), float64(j.Elapsed.Value), losses.Time}
	case job.GPUUnder:
		return amounts{float64(j.GPUs), j.GPUsUsed.Value, losses.GPUs}
	}
	need, _ := j.Need()
	return amounts{float64(j.CoresChosen()), j.CoresTaken(need), losses.Cores}
}

// change adds up what one part would have saved, in the month's runs with the present request.
func (w *monthlyWorkload) change(r *advice.Recommendation, part job.Advice, s Setting) Change {
	c := Change{Advice: part, Last: *w.last}
	c.Last.Nodes = nil // A wide job has thousands.
	isRaise := part.Kind == job.CPUOver || part.Kind == job.MemOver || part.Kind == job.TimeOut
	asked := amountsOf(part.Kind, w.last, advice.Losses{}).asked
	var hours, usedHours float64
	for _, j := range w.runs {
		labels := s.Policy.Label(j)
		run := amountsOf(part.Kind, j, labels.Losses(j))
		if run.asked != asked {
			continue
		}
		share := s.period().span().part(j)
		c.Jobs++
		c.Most = max(c.Most, run.used)
		hours += share * float64(j.Elapsed.Value) / 3600
		usedHours += share * float64(j.Elapsed.Value) / 3600 * run.used
		if isRaise == (labels.Of(part.Kind) == advice.TooLittle) {
			c.rank += share * run.loss
		}
	}
	c.Saving = c.rank
	switch part.Kind {
	case job.CPUUnder, job.CPUSerial:
		c.Saving = (asked - float64(r.Cores)) * hours
		c.Risk = r.Evidence.Cores.Risk
		c.rank *= 1 - float64(r.Cores)/asked
		if r.Time > r.Job.TimeLimit {
			c.SuggestedTime = r.Time
		}
	case job.MemUnder:
		c.Saving = (asked - float64(r.Mem)) * hours / float64(job.GiB)
		c.Risk = r.Evidence.Memory.Risk
		c.rank *= 1 - float64(r.Mem)/max(asked, 1)
	case job.TimeUnder:
		c.Saving = (asked - float64(r.Time)) / 3600 * float64(c.Jobs)
		c.Risk = r.Evidence.Time.Risk
		c.rank *= 1 - float64(r.Time)/max(asked, 1)
	case job.GPUUnder:
		c.Saving = asked*hours - usedHours
		if r.GPUs > 0 {
			c.Saving = (asked - float64(r.GPUs)) * hours
		}
	case job.TooShort:
		c.Saving, c.rank = 0, 0
		for _, j := range w.runs {
			c.rank += startingCost(j)
		}
	case job.Fragmented:
		c.rank = 0 // It holds no more than it would on fewer nodes.
	}
	return c
}
