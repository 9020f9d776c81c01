package workload

import (
	"cmp"
	"slices"
	"time"

	"jobcoach/internal/job"
)

// MaxHistory is how many of an owner's last jobs a workload is looked for in. It holds the largest arrays.
const MaxHistory = 120_000

// Workload is a job, with its owner's runs of the same work.
type Workload struct {
	// Job is the one asked about, or the one that a script would become.
	Job job.Job
	// Runs have ended, and are in the order in which they did. A job that has ended is among them.
	Runs []*job.Job
	// Instant are the runs that ended within a second. They show how the work ends, but not what it needs.
	Instant []*job.Job
	// Others are the owner's ended jobs of other work, in the same order.
	Others []*job.Job
	// HasTasksLeft says that one of its arrays is not over, or that its rule has jobs to come.
	HasTasksLeft bool
}

// Of finds a job's workload among its owner's jobs, which may be in any state and order.
func Of(j job.Job, history []job.Job) *Workload { return Among(j, Pointers(history)) }

// Pointers lets lists be joined without a copy of each job.
func Pointers(jobs []job.Job) []*job.Job {
	pointers := make([]*job.Job, len(jobs))
	for i := range jobs {
		pointers[i] = &jobs[i]
	}
	return pointers
}

// Among is Of for such a list.
func Among(j job.Job, history []*job.Job) *Workload {
	w := &Workload{Job: WithScript(j, history)}
	names := indexOf(history)
	w.Job.Work = names.workOf(&w.Job)
	family := FamilyOf(&j)
	if j.ID == "" {
		names.series[family] = true // A new script may be the second of one.
	}
	w.Job = withEnd(w.Job)
	w.Job.Cluster = cmp.Or(j.Cluster, names.lastClusterOf(&w.Job, history))
	isListed := false
	var unfinished []*job.Job
	for _, other := range history {
		if isSameAttempt(other, &j) {
			other = &w.Job // It may carry an agent's figures.
			isListed = true
		}
		if HasRun(other) && other.End.IsZero() {
			other = new(withEnd(*other))
		}
		isSame := names.isSameWork(&w.Job, other)
		switch {
		case HasRun(other) && isSame:
			w.Runs = append(w.Runs, other)
		case isSame && other.State.Ended() && !other.Start.IsZero():
			w.Instant = append(w.Instant, other)
		case HasRun(other) && family != "" && names.families.of(other) == family:
			// The predictor would take it for a run of this workload.
		case HasRun(other):
			w.Others = append(w.Others, other)
		case (other.State == job.Running || other.State == job.Pending) && job.SameCluster(&w.Job, other):
			unfinished = append(unfinished, other)
		}
	}
	if !isListed && HasRun(&j) {
		w.Runs = append(w.Runs, &w.Job)
	}
	slices.SortFunc(w.Runs, byEnd)
	slices.SortFunc(w.Others, byEnd)
	w.HasTasksLeft = hasTaskOf(unfinished, j.Array()) || hasTaskOf(unfinished, w.Latest().Array())
	if w.Job.Pipeline().Rule != "" {
		isOfRule := func(other *job.Job) bool { return other != &w.Job && names.isSameWork(&w.Job, other) }
		w.HasTasksLeft = w.HasTasksLeft || slices.ContainsFunc(unfinished, isOfRule)
	}
	return w
}

// AllRuns returns Runs and Instant together, in the order in which they ended.
func (w *Workload) AllRuns() []*job.Job {
	if len(w.Instant) == 0 {
		return w.Runs
	}
	all := slices.Concat(w.Runs, w.Instant)
	slices.SortFunc(all, byEnd)
	return all
}

// Map returns the workload with its job and its runs changed. The function returns a copy, or its argument as it is.
func (w *Workload) Map(change func(*job.Job) *job.Job) *Workload {
	changed := *w
	changed.Job = *change(&w.Job)
	changed.Runs = make([]*job.Job, len(w.Runs))
	for i, run := range w.Runs {
		changed.Runs[i] = change(run)
	}
	return &changed
}

func isSameAttempt(a, b *job.Job) bool {
	return a.Start.Equal(b.Start) && job.ShortID(a.ID) == job.ShortID(b.ID) && job.SameCluster(a, b)
}

// WithScript adds what the history knows of a job's script, which a scheduler's listing lacks.
func WithScript(j job.Job, history []*job.Job) job.Job {
	for _, stored := range slices.Backward(history) {
		if isSameAttempt(stored, &j) {
			j.Work = cmp.Or(j.Work, stored.Work)
			j.Script = cmp.Or(j.Script, stored.Script)
			j.StaysOnFirstNode = j.StaysOnFirstNode || stored.StaysOnFirstNode
			break
		}
	}
	return j
}

func hasTaskOf(jobs []*job.Job, array string) bool {
	return array != "" && slices.ContainsFunc(jobs, func(j *job.Job) bool { return ArrayOf(j) == array })
}

// HasRun reports whether a job has started and ended.
func HasRun(j *job.Job) bool {
	isOver := j.State.Ended() || !j.End.IsZero() && j.State != job.Running && j.State != job.Pending
	return isOver && j.Elapsed.Value > 0
}

// withEnd is for the records that give only a start and a length.
func withEnd(j job.Job) job.Job {
	if HasRun(&j) && j.End.IsZero() {
		j.End = j.Start.Add(j.Elapsed.Value.Duration())
	}
	return j
}

func byEnd(a, b *job.Job) int {
	if order := cmp.Compare(a.End.Unix(), b.End.Unix()); order != 0 {
		return order
	}
	return cmp.Compare(job.ShortID(a.ID), job.ShortID(b.ID))
}

// Submitted is when a job's request was made, as far as its record tells.
func Submitted(j *job.Job) time.Time { return cmp.Or(j.Submit, j.Start) }

// Latest returns the run that was submitted last, which shows what the workload asks for now.
// Without any, it is the job itself.
func (w *Workload) Latest() *job.Job {
	if len(w.Runs) == 0 {
		return &w.Job
	}
	latest := w.Runs[0]
	for _, run := range w.Runs {
		if !Submitted(run).Before(Submitted(latest)) {
			latest = run
		}
	}
	return latest
}

const recentRuns = 6

// Recent returns the runs that any request must hold: the last six, and the last six of the job's
// own name. An array counts as one run, with all its tasks. The job and its array are always among them.
func (w *Workload) Recent() []*job.Job {
	family := FamilyOf(&w.Job)
	families := families{}
	var last, lastOfName []string
	add := func(ids []string, id string) []string {
		if len(ids) < recentRuns && !slices.Contains(ids, id) {
			return append(ids, id)
		}
		return ids
	}
	own := SubmissionOf(&w.Job)
	recent := make([]*job.Job, 0, len(w.Runs)+1)
	for _, run := range slices.Backward(w.Runs) {
		id := SubmissionOf(run)
		last = add(last, id)
		if families.of(run) == family {
			lastOfName = add(lastOfName, id)
		}
		if id == own || slices.Contains(last, id) || slices.Contains(lastOfName, id) {
			recent = append(recent, run)
		}
	}
	if w.Job.State == job.Running {
		recent = append(recent, &w.Job)
	}
	return recent
}

// LastMonth returns the runs that ended within 31 days of the last.
func (w *Workload) LastMonth() []*job.Job {
	if len(w.Runs) == 0 {
		return nil
	}
	since := w.Runs[len(w.Runs)-1].End.AddDate(0, 0, -31)
	first := slices.IndexFunc(w.Runs, func(run *job.Job) bool { return run.End.After(since) })
	return w.Runs[first:]
}

// History returns so many of the last runs and of the other jobs, as they stood when the last run
// ended. So what is worked out from them stays the same until the workload runs again.
func (w *Workload) History(maxRuns, maxJobs int) []job.Job {
	// No earlier run can be among the last jobs.
	all := slices.Concat(w.Runs[max(len(w.Runs)-maxJobs, 0):], w.Others)
	slices.SortFunc(all, byEnd)
	if len(w.Runs) > 0 {
		all = all[:slices.Index(all, w.Runs[len(w.Runs)-1])+1]
	}
	all = all[max(len(all)-maxJobs, 0):]
	history := make([]job.Job, 0, min(len(w.Runs), maxRuns)+len(all))
	for _, run := range w.Runs[max(len(w.Runs)-maxRuns, 0):] {
		if byEnd(run, all[0]) < 0 {
			history = append(history, *run)
		}
	}
	for _, j := range all {
		history = append(history, *j)
	}
	return history
}
