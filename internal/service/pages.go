package service

import (
	"cmp"
	"context"
	"slices"
	"time"

	"jobcoach/internal/advice/measure"
	"jobcoach/internal/advice/profile"
	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/store"
)

// JobsQuery picks a page of jobs.
type JobsQuery struct {
	// User is "" for the caller's own, or for everyone's if that is an admin.
	User   string
	Since  time.Time
	Limit  int
	Cursor string
	// Filter thins out each page, so one may be short or empty before the last.
	Filter job.Filter
}

// newestFirst goes by whole seconds, as the store and the cursors do.
func newestFirst(at, otherAt time.Time, a, b job.Job) int {
	return cmp.Or(cmp.Compare(otherAt.Unix(), at.Unix()), cmp.Compare(job.ShortID(b.ID), job.ShortID(a.ID)), cmp.Compare(a.User, b.User),
		cmp.Compare(a.Cluster, b.Cluster))
}

// Jobs returns a page of jobs.
func (s Session) Jobs(ctx context.Context, q JobsQuery) (api.JobsPage, error) {
	user, err := s.subject(q.User)
	if err != nil {
		return api.JobsPage{}, err
	}
	if q.User == "" {
		user = s.everyone()
	}
	at, err := parseCursor(q.Cursor)
	if err != nil {
		return api.JobsPage{}, err
	}
	if s, err = s.resolve(ctx); err != nil {
		return api.JobsPage{}, err
	}
	limit := cmp.Or(q.Limit, api.UsualPage)
	ended, err := s.lastEnded(ctx, store.JobQuery{User: user, Since: q.Since, Before: at.endedBy, Last: at.skip + limit + 1})
	if err != nil {
		return api.JobsPage{}, err
	}
	var running []job.Job
	if at.endedBy.IsZero() {
		if running, err = s.running(ctx, user); err != nil {
			return api.JobsPage{}, err
		}
		running = slices.DeleteFunc(stillRunning(running, ended), at.hasPassed)
	}
	jobs := slices.Concat(running, ended[min(at.skip, len(ended)):])
	page := api.JobsPage{Jobs: []profile.Entry{}}
	takes := q.Filter.Matcher()
	for _, j := range jobs[:min(limit, len(jobs))] {
		if takes(&j) {
			page.Jobs = append(page.Jobs, s.entryOf(j))
		}
	}
	if limit < len(running) {
		page.Next = runningFrom(running[limit])
	} else if limit < len(jobs) {
		page.Next = endedFrom(ended, at.skip+limit-len(running))
	}
	return page, nil
}

// lastEnded returns a period's last jobs, newest first. For everyone's it reads only
// the users whose own last job is among them.
func (s Session) lastEnded(ctx context.Context, p store.JobQuery) (jobs []job.Job, err error) {
	read := func(p store.JobQuery) error {
		err := s.pastOfAll().VisitJobs(ctx, p, func(_ string, own []job.Job) error {
			slices.Reverse(own)
			jobs = append(jobs, own...)
			return nil
		})
		slices.SortStableFunc(jobs, func(a, b job.Job) int { return newestFirst(a.End, b.End, a, b) })
		return err
	}
	if p.User == "" {
		if err := read(store.JobQuery{Since: p.Since, Before: p.Before, Last: 1}); err != nil {
			return nil, err
		}
		if len(jobs) >= p.Last {
			p.Since = jobs[p.Last-1].End.Add(-time.Second)
		}
		jobs = nil
	}
	err = read(p)
	return jobs[:min(len(jobs), p.Last)], err
}

// Ranked is a job with what its request cost.
type Ranked struct {
	profile.Entry
	// Waste is in core-hours or their equivalent, and unknown where nothing was measured.
	Waste job.Maybe[float64]
}

// Days is how far back a job counts as recent.
const Days = 30

func (s Session) ranked(jobs []job.Job) []Ranked {
	list := make([]Ranked, len(jobs))
	for i := range jobs {
		waste := s.Thresholds().Waste(&jobs[i])
		list[i] = Ranked{s.entryOf(jobs[i]), job.Maybe[float64]{Value: waste, Known: waste > 0 || measure.ShowsCores(&jobs[i])}}
	}
	slices.SortStableFunc(list, func(a, b Ranked) int { return cmp.Compare(b.Waste.Value, a.Waste.Value) })
	return list
}
