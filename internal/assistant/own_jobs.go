package assistant

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/advice/workload"
	"jobcoach/internal/assistant/guard"
	"jobcoach/internal/assistant/router"
	"jobcoach/internal/job"
	"jobcoach/internal/service"
)

// ownJobs is the asker's history, read once for a question.
type ownJobs struct {
	service.OwnJobs
	// newest has those that wait or run first, and then the last to have ended.
	newest  []*job.Job
	names   *router.Names
	groupOf map[*job.Job]*workload.Group
}

// own reads the history. A period may take it further back than it would go.
func (q *questionState) own(ctx context.Context, period router.Period) (*ownJobs, error) {
	if o := q.history; o != nil && (!period.IsSet() || !period.From.Before(o.Since) || q.hasReadFurther) {
		return o, nil
	}
	read, err := q.session.OwnJobs(ctx, period.From)
	if err != nil {
		return nil, err
	}
	o := &ownJobs{OwnJobs: read, newest: slices.Clone(read.Jobs), names: router.NewNames(read.Jobs), groupOf: map[*job.Job]*workload.Group{}}
	slices.Reverse(o.newest)
	slices.SortStableFunc(o.newest, func(a, b *job.Job) int {
		if isOpen(a) != isOpen(b) && isOpen(a) {
			return -1
		} else if isOpen(a) != isOpen(b) {
			return 1
		}
		return lastEvent(b).Compare(lastEvent(a))
	})
	for _, g := range workload.List(read.Jobs, time.Time{}) {
		for _, j := range g.Jobs {
			o.groupOf[j] = g
		}
	}
	q.history, q.hasReadFurther = o, period.IsSet()
	return o, nil
}

func isOpen(j *job.Job) bool { return j.State == job.Running || j.State == job.Pending }

func isRunning(j *job.Job) bool { return j.State == job.Running }

func hasEnded(j *job.Job) bool { return !isOpen(j) }

func lastEvent(j *job.Job) time.Time {
	return slices.MaxFunc([]time.Time{j.Submit, j.Start, j.End}, time.Time.Compare)
}

// isUnder takes the id of a job, a task or an array.
func isUnder(j *job.Job, id router.JobID) bool {
	short := strings.TrimSuffix(job.ShortID(string(id)), "[]")
	return job.ShortID(j.ID) == short || j.Submission() == short
}

// withID returns the newest record under an id, or nil.
func (o *ownJobs) withID(id router.JobID) *job.Job {
	if at := slices.IndexFunc(o.newest, func(j *job.Job) bool { return isUnder(j, id) }); at >= 0 {
		return o.newest[at]
	}
	return nil
}

// submission is a job with all its attempts, or an array with those of its tasks that are meant.
type submission struct {
	// jobs begin with the newest.
	jobs []*job.Job
}

func (s submission) newest() *job.Job { return s.jobs[0] }

// id is the array's for its tasks.
func (s submission) id() router.JobID {
	if j := s.newest(); j.IsInArray() {
		return router.JobID(j.Submission())
	}
	return router.JobID(s.newest().ID)
}

// submissionsOf keeps the order in which they first come.
func submissionsOf(jobs []*job.Job) (all []submission) {
	type key struct{ cluster, id string }
	places := map[key]int{}
	for _, j := range jobs {
		k := key{j.Cluster, j.Submission()}
		at, isKnown := places[k]
		if !isKnown {
			at = len(all)
			places[k] = at
			all = append(all, submission{})
		}
		all[at].jobs = append(all[at].jobs, j)
	}
	return all
}

// groupsOf returns the workloads of some jobs, each with only those, in the order in which they first come.
func (o *ownJobs) groupsOf(jobs []*job.Job) (groups []*workload.Group) {
	parts := map[*workload.Group]*workload.Group{}
	for _, j := range jobs {
		whole := o.groupOf[j]
		if parts[whole] == nil {
			part := *whole
			part.Jobs = nil
			parts[whole] = &part
			groups = append(groups, &part)
		}
		parts[whole].Jobs = append(parts[whole].Jobs, j)
	}
	return groups
}

// nameOf is "" for a name of more than one plain word, which could pass for a sentence of ours.
func nameOf(j *job.Job) string {
	// Nextflow has a process's own name at the end of a long path.
	const maxLength = 40
	name := j.Title()
	for j.Pipeline().Rule != "" && len(name) > maxLength && strings.Contains(name, "_") {
		_, name, _ = strings.Cut(name, "_")
	}
	if !guard.PlainName(name) {
		return ""
	}
	return name
}

// workName stands for a workload in a sentence.
func workName(j *job.Job) string { return cmp.Or(nameOf(j), "the work of job "+job.ShortID(j.ID)) }

// distinctNames keeps the order in which they first come.
func distinctNames(groups []*workload.Group) (names []string) {
	for _, g := range groups {
		if name := nameOf(g.Jobs[0]); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
