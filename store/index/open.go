package index

import (
	"cmp"
	"math"
	"slices"

	"jobcoach/internal/job"
	"jobcoach/store"
)

// notEnded is the end of a job that runs or waits.
const notEnded = math.MaxInt64

// OpenJobs are running or waiting jobs, made ready for any number of searches.
type OpenJobs struct {
	byUser map[string][]*block
	count  int
}

// Len counts them.
func (o OpenJobs) Len() int { return o.count }

// Prepare keeps the jobs, which must not change afterwards.
func (x *Index) Prepare(jobs []job.Job, measure Measure) OpenJobs {
	byUser := map[string][]*job.Job{}
	for i := range jobs {
		byUser[jobs[i].User] = append(byUser[jobs[i].User], &jobs[i])
	}
	open := OpenJobs{byUser: map[string][]*block{}, count: len(jobs)}
	for user, own := range byUser {
		b := newBuilder(user, x.names, measure)
		for _, j := range own {
			key := store.JobKey{ID: job.ShortID(j.ID), Started: cmp.Or(j.Start, j.Submit).Unix(), Ended: notEnded}
			if j.State == job.Pending {
				key.Started = j.Submit.Unix() // Its Start may be the scheduler's estimate.
			}
			b.addJob(key, j)
		}
		b.flush()
		for i, made := range b.done {
			made.open = own[i*blockLength:][:len(made.rows)]
		}
		open.byUser[user] = b.done
	}
	return open
}

// Add puts a user's open jobs, or everyone's for "", before the past ones. It leaves out a
// run that is known to have ended, and a job that an earlier call has added.
func (s *Snapshot) Add(open OpenJobs, user string) {
	for name, blocks := range open.byUser {
		if user != "" && name != user {
			continue
		}
		for _, b := range blocks {
			if rest := s.withoutKnown(b); len(rest.rows) > 0 {
				s.open = append(s.open, rest)
			}
		}
	}
	if s.openByUser == nil {
		s.openByUser = map[string][]*block{}
	}
	clear(s.openByUser)
	for _, b := range s.open {
		s.openByUser[b.user] = append(s.openByUser[b.user], b)
	}
}

func (s *Snapshot) withoutKnown(b *block) *block {
	kinds, _ := s.names.lists()
	places := make(map[string][]int, len(b.rows))
	earliest := int64(notEnded)
	for i := range b.rows {
		id := b.id(&b.rows[i])
		places[id] = append(places[id], i)
		earliest = min(earliest, b.rows[i].began)
	}
	isKnown := make([]bool, len(b.rows))
	for _, other := range slices.Concat(s.past[b.user], s.openByUser[b.user]) {
		for i := len(other.rows) - 1; i >= 0 && other.rows[i].ended >= earliest; i-- {
			r := &other.rows[i]
			for _, at := range places[other.id(r)] {
				isSameRun := other.open != nil || r.began == b.rows[at].began
				isKnown[at] = isKnown[at] || isSameRun && job.SameCluster(b.open[at], &job.Job{Cluster: kinds[r.kind].cluster})
			}
		}
	}
	if !slices.Contains(isKnown, true) {
		return b
	}
	rest := &block{user: b.user, texts: b.texts, offsets: b.offsets}
	for i := range b.rows {
		if !isKnown[i] {
			rest.rows = append(rest.rows, b.rows[i])
			rest.open = append(rest.open, b.open[i])
		}
	}
	return rest
}
