// Package array sums up the tasks of a job array.
package array

import (
	"cmp"
	"slices"

	"jobcoach/internal/advice/measure"
	"jobcoach/internal/job"
)

// Summary is of each task's last attempt.
type Summary struct {
	ID     string            `json:"id"`
	Tasks  int               `json:"tasks"`
	States map[job.State]int `json:"states"`
	// Causes counts the tasks that failed, and Failures lists them, the most frequent cause first.
	Causes   map[job.Cause]int `json:"causes,omitempty"`
	Failures []Failure         `json:"failures,omitempty"`

	// The use is that of the tasks that have ended, in cores, bytes and seconds.
	Cores  Use `json:"cores,omitzero"`
	Memory Use `json:"memory,omitzero"`
	Time   Use `json:"time,omitzero"`
	// Outliers has the greatest of OutlierCount.
	Outliers     []Outlier `json:"outliers,omitempty"`
	OutlierCount int       `json:"outlier_count,omitempty"`

	// Failed and Cancelled are indexes, as --array takes them.
	Failed    string `json:"failed_tasks,omitempty"`
	Cancelled string `json:"cancelled_tasks,omitempty"`
	// Rerun runs the failed tasks again. RerunDoubt says why that may not do the same work.
	Rerun      string    `json:"rerun,omitempty"`
	RerunDoubt string    `json:"rerun_doubt,omitempty"`
	TwoSizes   *TwoSizes `json:"two_sizes,omitempty"`

	// ended are the tasks that ran and are over, and isOutlier goes with them.
	ended     []*job.Job
	isOutlier []bool
	failed    indexes
}

// Failure is the tasks that failed for one cause.
type Failure struct {
	Cause job.Cause `json:"cause"`
	Count int       `json:"count"`
	Tasks string    `json:"tasks"`
	// Example is the id of the first.
	Example string `json:"example"`
}

// Use is one resource.
type Use struct {
	Median float64 `json:"median"`
	Most   float64 `json:"most"`
	// MostIsBound says that the task with the most was killed, and so needed more.
	MostIsBound bool `json:"most_is_bound,omitempty"`
	// Tasks counts those that were measured.
	Tasks int `json:"tasks"`

	// far is the amount above which a task is an outlier.
	far float64
}

// Outlier is a task that needed far more memory or time than most. Only that resource is set.
type Outlier struct {
	ID    string      `json:"id"`
	State job.State   `json:"state"`
	Mem   job.Bytes   `json:"mem_bytes,omitempty"`
	Time  job.Seconds `json:"elapsed_seconds,omitempty"`
}

// Summarise takes an array's records, with a task's attempts in their order. It keeps pointers into them.
func Summarise(id string, records []job.Job) *Summary {
	s := &Summary{ID: id, States: map[job.State]int{}, Causes: map[job.Cause]int{}, ended: make([]*job.Job, 0, len(records))}
	byCause := map[job.Cause]indexes{}
	examples := map[job.Cause]string{}
	for _, task := range lastAttempts(records) {
		own := indexesOf(task.ID)
		count := max(own.count(), 1)
		s.Tasks += count
		s.States[task.State] += count
		if cause := task.Cause(); cause != "" {
			s.Causes[cause] += count
			byCause[cause] = append(byCause[cause], own...)
			examples[cause] = cmp.Or(examples[cause], task.ID)
		}
		if hasRun(task) {
			s.ended = append(s.ended, task)
		}
	}
	s.Cancelled = byCause[job.CauseCancelled].String()
	delete(byCause, job.CauseCancelled)
	for cause, tasks := range byCause {
		s.Failures = append(s.Failures, Failure{cause, s.Causes[cause], tasks.String(), examples[cause]})
		s.failed = append(s.failed, tasks...)
	}
	slices.SortFunc(s.Failures, func(a, b Failure) int { return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Cause, b.Cause)) })
	s.Failed = s.failed.String()
	s.measure()
	s.findOutliers()
	return s
}

// UseOf has only the use, for runs that need not be one array's.
func UseOf(runs []*job.Job) *Summary {
	s := &Summary{ended: slices.DeleteFunc(slices.Clone(runs), func(j *job.Job) bool { return !hasRun(j) })}
	s.measure()
	return s
}

func hasRun(j *job.Job) bool { return j.State.Ended() && j.Elapsed.Known && !j.Start.IsZero() }

func (s *Summary) measure() {
	s.Cores = s.use(coresOf, 0)
	s.Memory = s.use(memoryOf, float64(minExtraMemory))
	s.Time = s.use(timeOf, minExtraTime)
}

// lastAttempts leaves out a range that waits, if a later record stands for the same tasks.
func lastAttempts(records []job.Job) []*job.Job {
	last := make([]*job.Job, 0, len(records))
	places := make(map[string]int, len(records))
	for i := range records {
		task := &records[i]
		id := job.ShortID(task.ID)
		if len(indexesOf(id)) == 0 && !isCutRange(id) {
			continue // PBS also lists the array itself.
		}
		if at, isKnown := places[id]; isKnown {
			last[at] = task
		} else {
			places[id] = len(last)
			last = append(last, task)
		}
	}
	return last
}

// IsOver reports whether no task runs or waits.
func (s *Summary) IsOver() bool {
	return s.States[job.Running]+s.States[job.Pending] == 0
}

// figure returns what a task used, or 0 if it does not show that, and whether it needed more.
type figure func(*job.Job) (amount float64, isBound bool)

func coresOf(task *job.Job) (float64, bool) {
	if !measure.ShowsCores(task) {
		return 0, false
	}
	const least = 1e-9 // An idle task was measured too.
	return max(float64(task.CPU.Value/task.Elapsed.Value), least), false
}

func memoryOf(task *job.Job) (float64, bool) {
	if task.RanOutOfMemory() {
		return float64(max(task.Mem, task.MemPeak)), true
	}
	if task.MemDoubt() != "" || task.CacheFillsMemory() {
		return 0, false
	}
	return float64(task.MemPeak), false
}

func timeOf(task *job.Job) (float64, bool) {
	return float64(task.Elapsed.Value), task.State == job.Timeout
}

// An outlier needs at least this much more than the median.
const (
	minExtraMemory = 256 * job.MiB
	minExtraTime   = 300
)

// use takes the median of the tasks that completed, if there are any: one that failed may have stopped early.
func (s *Summary) use(of figure, minExtra float64) (u Use) {
	completed := make([]float64, 0, len(s.ended))
	var others []float64
	for _, task := range s.ended {
		amount, isBound := of(task)
		if amount == 0 {
			continue
		}
		u.Tasks++
		if amount > u.Most || amount == u.Most && isBound {
			u.Most, u.MostIsBound = amount, isBound
		}
		if task.State == job.Completed {
			completed = append(completed, amount)
		} else {
			others = append(others, amount)
		}
	}
	amounts := completed
	if len(amounts) == 0 {
		amounts = others
	}
	if len(amounts) == 0 {
		return u
	}
	slices.Sort(amounts)
	last := len(amounts) - 1
	u.Median = (amounts[last/2] + amounts[(last+1)/2]) / 2
	lower, upper := amounts[last/4], amounts[last*3/4]
	u.far = max(2*u.Median, u.Median+minExtra, upper+3*(upper-lower)) // The last is Tukey's outer fence.
	return u
}

func (s *Summary) findOutliers() {
	const maxListed = 20
	s.isOutlier = make([]bool, len(s.ended))
	for i, task := range s.ended {
		o := Outlier{ID: task.ID, State: task.State}
		if mem, _ := memoryOf(task); mem > s.Memory.far {
			o.Mem = job.Bytes(mem)
		}
		if took, _ := timeOf(task); took > s.Time.far {
			o.Time = job.Seconds(took)
		}
		if o.Mem > 0 || o.Time > 0 {
			s.Outliers = append(s.Outliers, o)
			s.isOutlier[i] = true
		}
	}
	excess := func(o Outlier) float64 {
		return max(float64(o.Mem)/max(s.Memory.Median, 1), float64(o.Time)/max(s.Time.Median, 1))
	}
	slices.SortStableFunc(s.Outliers, func(a, b Outlier) int { return cmp.Compare(excess(b), excess(a)) })
	s.OutlierCount = len(s.Outliers)
	s.Outliers = s.Outliers[:min(len(s.Outliers), maxListed)]
}
