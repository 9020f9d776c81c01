package assistant

import (
	"cmp"
	"context"
	"slices"
	"time"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/measure"
	"jobcoach/internal/advice/workload"
	"jobcoach/internal/assistant/router"
	"jobcoach/internal/job"
)

// selection is the asker's jobs that fit a description.
type selection struct {
	*ownJobs
	subject router.Subject
	// jobs begin with the newest. named are those that the name and the kind alone keep.
	jobs, named []*job.Job
	match       router.Match
	// stops has when jobcoach stopped a job, by its id.
	stops map[string]time.Time
}

// selectJobs fails with an unanswered that says why, where no job fits.
func (q *questionState) selectJobs(ctx context.Context, s router.Subject) (selection, error) {
	sel, err := q.selectAny(ctx, s)
	if err == nil && len(sel.jobs) == 0 {
		return sel, q.explainNone(ctx, sel)
	}
	return sel, err
}

func (q *questionState) selectAny(ctx context.Context, s router.Subject) (sel selection, err error) {
	sel.subject = s
	if sel.ownJobs, err = q.own(ctx, s.Period); err != nil || s.NameIsSure {
		return sel, err
	}
	sel.named = sel.newest
	if s.Name != "" {
		sel.named, sel.match = sel.names.Keep(s.Name, sel.named)
	}
	// The script of a job that has not ended may not have been read yet.
	if sel.match == router.ByProgram {
		sel.named = sel.withSameWork(sel.named)
	}
	if s.WorkOf != "" {
		sel.named = sel.withSameWork(keep(sel.named, func(j *job.Job) bool { return isUnder(j, s.WorkOf) }))
	}
	sel.named = keep(sel.named, func(j *job.Job) bool {
		isOnCluster := s.Cluster == "" || j.Cluster == s.Cluster
		return isOnCluster && isOfKind(j, s.Kind) && (s.Job == "" || isUnder(j, s.Job))
	})
	sel.jobs = keep(sel.named, s.Period.Overlaps)
	if s.Cause != "" || s.About == router.AboutFailed {
		q.session.ReadFailures(ctx, sel.jobs)
	}
	if s.About == router.AboutStopped || s.About == router.AboutRestarted || s.About == router.AboutCancelled {
		sel.stops = q.stops(ctx)
		slices.SortStableFunc(sel.jobs, func(a, b *job.Job) int { return sel.stoppedAt(b).Compare(sel.stoppedAt(a)) })
	}
	sel.jobs = keep(sel.jobs, sel.isInState)
	if sel.stops != nil {
		sel.jobs = oneRunEach(sel.jobs)
	}
	return sel, nil
}

// oneRunEach counts a restarted job once, where each of its runs has a record.
func oneRunEach(jobs []*job.Job) []*job.Job {
	seen := map[[2]string]bool{}
	return keep(jobs, func(j *job.Job) bool {
		key := [2]string{j.Cluster, j.ID}
		isFirst := !seen[key]
		seen[key] = true
		return isFirst
	})
}

// withSameWork returns all the runs of some jobs' workloads.
func (o *ownJobs) withSameWork(jobs []*job.Job) []*job.Job {
	groups := map[*workload.Group]bool{}
	for _, j := range jobs {
		groups[o.groupOf[j]] = true
	}
	return keep(o.newest, func(j *job.Job) bool { return groups[o.groupOf[j]] })
}

// keep leaves its argument as it is.
func keep(jobs []*job.Job, fits func(*job.Job) bool) (kept []*job.Job) {
	for _, j := range jobs {
		if fits(j) {
			kept = append(kept, j)
		}
	}
	return kept
}

// stops does without a log that cannot be read, since a job's own record mostly tells of a restart too.
func (q *questionState) stops(ctx context.Context) map[string]time.Time {
	stops := map[string]time.Time{}
	alerts, _ := q.session.OwnAlerts(ctx)
	for _, a := range slices.Backward(alerts) {
		if a.Action == job.Resize || a.Action == job.Cancel {
			stops[a.Job.ID] = a.At
		}
	}
	return stops
}

func (sel selection) stoppedAt(j *job.Job) time.Time {
	if at, isKnown := sel.stops[j.ID]; isKnown && !hasFailed(j) {
		return at
	}
	if j.Restarts > 0 && !hasFailed(j) {
		return cmp.Or(j.Start, j.Submit)
	}
	return lastEvent(j)
}

func isOfKind(j *job.Job, kind string) bool {
	switch kind {
	case "":
		return true
	case router.KindArray:
		return j.IsInArray()
	case router.KindGPU:
		return j.GPUs > 0
	case router.KindPipeline:
		return j.Pipeline().Engine != ""
	}
	return string(j.Pipeline().Engine) == kind
}

// hasFailed is also true of a job that logged a fatal error, and then exited with 0.
func hasFailed(j *job.Job) bool {
	cause := j.Cause()
	return cause != "" && cause != job.CauseCancelled
}

func (sel selection) isInState(j *job.Job) bool {
	_, wasStopped := sel.stops[j.ID]
	wasRestarted := j.Restarts > 0 || wasStopped && j.State != job.Cancelled
	if sel.subject.Cause != "" {
		return j.Cause() == sel.subject.Cause
	}
	switch sel.subject.About {
	case router.AboutWaiting:
		return j.State == job.Pending
	case router.AboutRunning:
		return j.State == job.Running
	case router.AboutCompleted:
		return j.State == job.Completed
	case router.AboutFailed:
		return hasFailed(j)
	case router.AboutCancelled:
		return j.State == job.Cancelled
	case router.AboutRestarted:
		return wasRestarted
	case router.AboutStopped:
		return hasFailed(j) || wasRestarted || j.State == job.Cancelled
	}
	return true
}

// ranked returns the submissions in the subject's order. One that lacks the figure to go by is left out.
func (q *questionState) ranked(sel selection) []submission {
	all := submissionsOf(sel.jobs)
	order := sel.subject.Order
	if order == router.ByOldest {
		slices.Reverse(all)
	}
	if order == "" || order == router.ByNewest || order == router.ByOldest {
		return all
	}
	scores := map[*job.Job]float64{}
	all = slices.DeleteFunc(all, func(s submission) bool {
		score, isKnown := q.score(s, order)
		scores[s.newest()] = score
		return !isKnown
	})
	slices.SortStableFunc(all, func(a, b submission) int { return cmp.Compare(scores[b.newest()], scores[a.newest()]) })
	return all
}

// score is greater for what comes first. An array has its tasks' sum, or its greatest task's figure.
func (q *questionState) score(s submission, order string) (score float64, isKnown bool) {
	policy := q.session.Thresholds()
	var used, held float64
	for _, j := range s.jobs {
		switch order {
		case router.ByWaste:
			score += policy.Waste(j)
			isKnown = isKnown || measure.ShowsCores(j) || score > 0
		case router.BySize:
			score += j.Hours(advice.InCores(j.Cores, j.WholeGPUs()))
			isKnown = isKnown || j.Elapsed.Known
		case router.ByMemory:
			score = max(score, float64(j.MemPeak))
			isKnown = score > 0
		case router.ByLongest, router.ByShortest:
			score = max(score, float64(j.Elapsed.Value))
			isKnown = score > 0
		case router.ByEfficiency:
			if measure.ShowsCores(j) {
				used += j.CoresTaken(float64(j.CPU.Value/j.Elapsed.Value)) * j.Hours(1)
				held += j.Hours(j.CoresChosen())
			}
		}
	}
	switch order {
	case router.ByShortest:
		return -score, isKnown
	case router.ByEfficiency:
		return used / max(held, 1e-9), held > 0
	}
	return score, isKnown
}
