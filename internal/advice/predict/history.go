package predict

import (
	"cmp"
	"slices"
	"sort"

	"jobcoach/internal/job"
)

// History is one user's ended jobs. Its zero value is empty. It caches what its
// predictions work out, so it is not safe for concurrent use.
type History struct {
	// runs are in the order in which they ended.
	runs []*run
	// byKind has indexes into runs. It keeps a script's runs in reach after a flood of
	// other jobs.
	byKind  map[kind][]int
	cluster Calibration
}

type kind struct{ work, name string }

func (r *run) kinds() [2]kind { return [2]kind{{work: r.work}, {name: r.name}} }

// How many runs a prediction reads: the last of all, and the last of its kind.
const (
	recentRuns    = 200
	MaxRunsOfKind = 50
)

// HistoryOf takes one user's jobs in any order, and the calibration of their cluster.
func HistoryOf(jobs []job.Job, cluster Calibration) *History {
	h := newHistory(runsOf(jobs))
	h.cluster = cluster
	return h
}

// runsOf leaves out the jobs that never ran. Scripts are known of only some jobs, so
// one without is taken to have run what all others of its name ran.
func runsOf(jobs []job.Job) []*run {
	workOf := map[string]string{}
	disputed := map[string]bool{}
	for i := range jobs {
		if j := &jobs[i]; j.Work != "" {
			disputed[j.Name] = disputed[j.Name] || cmp.Or(workOf[j.Name], j.WorkKey()) != j.WorkKey()
			workOf[j.Name] = j.WorkKey()
		}
	}
	var runs []*run
	for _, j := range jobs {
		if !hasRun(j) {
			continue
		}
		r := runOf(j)
		runs = append(runs, r)
		if r.work == "" && r.name != "" && !disputed[j.Name] {
			r.work = workOf[j.Name]
		}
	}
	return runs
}

// newHistory sorts the runs in place.
func newHistory(runs []*run) *History {
	slices.SortStableFunc(runs, byEnd)
	h := &History{runs: runs, byKind: map[kind][]int{}}
	for i, r := range runs {
		for _, k := range r.kinds() {
			if k != (kind{}) {
				h.byKind[k] = append(h.byKind[k], i)
			}
		}
	}
	return h
}

// endedBefore counts the runs that had ended before a time.
func (h *History) endedBefore(unix int64) int {
	return sort.Search(len(h.runs), func(i int) bool { return h.runs[i].end >= unix })
}

// view is what a prediction may know.
type view struct {
	next *run
	// window holds the runs that bear on next, the last to end first.
	window []*run
	// ended is the number of the history's runs that lie behind it.
	ended int
}

// resubmitDelay is how many seconds after the last run a job is taken to be submitted.
const resubmitDelay = 60

// viewFor shows a job the first so many runs. It looks from just after the last run of
// the job's script or name, or else the last of all, so that a prediction changes
// neither with the clock nor with other work. What the job leaves to the scheduler is
// taken to be what that script or name was last given.
func (h *History) viewFor(submitted *run, ended int) view {
	next := submitted.asSubmitted()
	ofKind := h.lastOfKind(next, ended)
	for _, i := range slices.Backward(ofKind) {
		if last := h.runs[i]; last.similarity(next) > maybeSimilar {
			next.inherit(last)
			ended = i + 1
			break
		}
	}
	if ended == 0 {
		return view{next: next}
	}
	next.submit = h.runs[ended-1].end + resubmitDelay

	firstRecent := max(ended-recentRuns, 0)
	window := make([]*run, 0, len(ofKind)+ended-firstRecent)
	for _, i := range ofKind {
		if i < firstRecent {
			window = append(window, h.runs[i])
		}
	}
	window = append(window, h.runs[firstRecent:ended]...)
	slices.Reverse(window)
	return view{next, window, ended}
}

// viewAtSubmission is the view that one of the history's own runs had.
func (h *History) viewAtSubmission(r *run) view { return h.viewFor(r, h.endedBefore(r.submit)) }

// lastOfKind returns, in rising order, the indexes below ended of the last runs with a
// job's script or name.
func (h *History) lastOfKind(next *run, ended int) (indexes []int) {
	for _, k := range next.kinds() {
		all := h.byKind[k]
		count := sort.SearchInts(all, ended)
		indexes = append(indexes, all[max(count-MaxRunsOfKind, 0):count]...)
	}
	slices.Sort(indexes)
	return slices.Compact(indexes)
}

// inherit fills the gaps in a request from an earlier run's.
func (r *run) inherit(from *run) {
	r.cores = cmp.Or(r.cores, from.cores)
	for of, given := range from.of {
		if r.of[of].asked == 0 {
			r.of[of] = amount{asked: given.asked, askedStep: given.askedStep}
		}
	}
}
