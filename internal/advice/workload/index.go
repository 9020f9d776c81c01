package workload

import (
	"cmp"
	"strings"

	"jobcoach/internal/job"
)

// Index tells which of one owner's jobs do the same work.
type Index struct {
	families families
	// works holds what the jobs of each name ran, or "" where they differ.
	works map[string]string
	// series holds the families in which two names had the same request. Elsewhere,
	// job1 and job2 are more likely two jobs that nobody took the time to name.
	series map[string]bool
}

// families remembers Family, since a long history has few names.
type families map[string]string

func (f families) of(j *job.Job) string {
	name := j.Title()
	family, isKnown := f[name]
	if !isKnown {
		family = Family(name)
		f[name] = family
	}
	return family
}

// NewIndex reads an owner's jobs.
func NewIndex(jobs []job.Job) *Index { return indexOf(Pointers(jobs)) }

func indexOf(jobs []*job.Job) *Index {
	x := &Index{families: families{}, works: map[string]string{}, series: map[string]bool{}}
	type variant struct {
		family string
		request
	}
	firstNames := map[variant]string{}
	for _, j := range jobs {
		if v := (variant{x.families.of(j), requestOf(j)}); !x.series[v.family] {
			firstNames[v] = cmp.Or(firstNames[v], j.Title())
			x.series[v.family] = firstNames[v] != j.Title()
		}
		if j.Work == "" {
			continue
		}
		if work, isKnown := x.works[j.Name]; isKnown && work != j.WorkKey() {
			x.works[j.Name] = ""
		} else {
			x.works[j.Name] = j.WorkKey()
		}
	}
	return x
}

// workOf takes a job whose script is lost to have run what all others of its name ran.
func (x *Index) workOf(j *job.Job) string {
	if work := j.WorkKey(); work != "" || x.families.of(j) == "" {
		return work
	}
	return x.works[j.Name]
}

// nameOf returns the name that a job shares with its workload, or "" if it says nothing.
func (x *Index) nameOf(j *job.Job) string {
	family := x.families.of(j)
	if family == "" || x.series[family] {
		return family
	}
	return j.Title()
}

// Key is equal for the runs that are listed as one workload.
type Key struct {
	cluster, work, name string
	request             request
}

// Work is "" where no script or engine tells it.
func (k Key) Work() string { return k.work }

// IsNamed is false for jobs that share only their request.
func (k Key) IsNamed() bool { return k.work != "" || k.name != "" }

type request struct {
	cores, gpus int
	mem         job.Bytes
	limit       job.Seconds
}

func requestOf(j *job.Job) request { return request{j.CoresChosen(), j.GPUs, j.Mem, j.TimeLimit} }

// Key goes by a job's programs, else by its name, else by its request.
func (x *Index) Key(j *job.Job) Key {
	key := Key{cluster: j.Cluster, work: x.workOf(j)}
	if key.work == "" {
		key.name = x.nameOf(j)
	}
	if !key.IsNamed() {
		key.request = requestOf(j)
	}
	return key
}

// isSameWork is wider than an equal Key: a script that has gained a program is the same work.
func (x *Index) isSameWork(a, b *job.Job) bool {
	if !job.SameCluster(a, b) {
		return false
	}
	work, otherWork := x.workOf(a), x.workOf(b)
	name, otherName := x.nameOf(a), x.nameOf(b)
	switch {
	case work != "" && work == otherWork:
		return true
	case job.PipelineOfWork(work) != job.PipelineOfWork(otherWork):
		return false // A rule may be called like a script.
	case name != otherName || !MayOverlap(work, otherWork):
		return false
	case name != "":
		return true
	}
	return (work == "" || otherWork == "") && requestOf(a) == requestOf(b)
}

// lastClusterOf places a job that names no cluster, such as a script's, where its work last ran.
func (x *Index) lastClusterOf(j *job.Job, history []*job.Job) string {
	if j.Cluster != "" {
		return j.Cluster
	}
	var last *job.Job
	for _, other := range history {
		isLater := last == nil || Submitted(other).After(Submitted(last))
		if other.Cluster != "" && isLater && x.isSameWork(j, other) {
			last = other
		}
	}
	return cmp.Or(last, j).Cluster
}

// SubmissionOf is the same for the tasks of an array, and for the attempts of a job.
func SubmissionOf(j *job.Job) string { return cmp.Or(ArrayOf(j), job.ShortID(j.ID)) }

// ArrayOf also reads the ids of tasks that still wait, such as 7_[3-9].
func ArrayOf(j *job.Job) string {
	if end := strings.IndexAny(j.ID, "_["); end > 0 {
		return j.ID[:end]
	}
	return ""
}
