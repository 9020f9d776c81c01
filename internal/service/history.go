package service

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/advice/workload"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/service/history"
	"jobcoach/internal/text"
	"jobcoach/store"
)

// schedulerHistoryDays is how far back the scheduler is asked for the history that advice rests on.
const schedulerHistoryDays = 90

// History is one user's jobs.
type History struct {
	// Ended are in the order in which they ended.
	Ended []job.Job
	// Open are the running and waiting jobs that were known without another call to the scheduler.
	Open []job.Job

	askedScheduler bool
}

// with returns all the jobs, and those that it lacks of the records under one id. It copies none.
func (h History) with(more []job.Job) []*job.Job {
	type attempt struct {
		id    string
		start int64
	}
	attemptOf := func(j *job.Job) attempt { return attempt{job.ShortID(j.ID), j.Start.Unix()} }
	all := workload.Pointers(h.Ended)
	open := workload.Pointers(h.Open)
	if len(more) == 0 {
		return append(all, open...)
	}
	number := more[0].ID[:strings.IndexAny(more[0].ID+".", "._+[")]
	isListed := map[attempt]bool{}
	for _, j := range all {
		if strings.HasPrefix(j.ID, number) {
			isListed[attemptOf(j)] = true
		}
	}
	placeInOpen := map[attempt]int{}
	for i, j := range open {
		placeInOpen[attemptOf(j)] = i
	}
	for i := range more {
		j := &more[i]
		if at, isOpen := placeInOpen[attemptOf(j)]; isOpen {
			open[at] = j
		} else if !isListed[attemptOf(j)] {
			all = append(all, j)
		}
	}
	return append(all, open...)
}

func isOpen(j job.Job) bool { return j.State == job.Running || j.State == job.Pending }

// history returns the jobs that all advice for a user rests on.
func (s Session) history(ctx context.Context, user string) (History, error) {
	return s.joinHistories(ctx, func(s Session) (History, error) { return s.historyHere(ctx, user) })
}

// joinHistories reads each member's.
func (s Session) joinHistories(ctx context.Context, read func(Session) (History, error)) (all History, _ error) {
	parts, err := gather(ctx, s, func(s Session) ([]History, error) {
		h, err := read(s)
		return []History{h}, err
	})
	if len(parts) == 1 {
		return parts[0], err
	}
	for _, h := range parts {
		all.Ended = append(all.Ended, h.Ended...)
		all.Open = append(all.Open, h.Open...)
		all.askedScheduler = all.askedScheduler || h.askedScheduler
	}
	slices.SortStableFunc(all.Ended, func(a, b job.Job) int { return a.End.Compare(b.End) })
	return all, err
}

func (s Session) historyHere(ctx context.Context, user string) (History, error) {
	const maxScripts, scriptsTimeout = 20, 2 * time.Second
	since := time.Now().AddDate(0, 0, -schedulerHistoryDays)
	h, err := s.readJobsHere(ctx, store.JobQuery{User: user, Last: workload.MaxHistory, KnownArray: s.knownArray}, since)
	if err != nil || !h.askedScheduler {
		return h, err
	}
	ctx, cancel := context.WithTimeout(ctx, scriptsTimeout)
	defer cancel()
	// Older jobs came from the store, with all that could be found out about them.
	recent, _ := slices.BinarySearchFunc(h.Ended, since, func(j job.Job, t time.Time) int { return j.End.Compare(t) })
	_, err = history.AddScripts(ctx, ownDetails{s}, h.Ended[recent:], maxScripts)
	s.warn(err)
	return h, nil
}

// readJobs returns one user's stored jobs and, where the store may lack some, the scheduler's
// newer ones since a time. A job without an owner has no history, not everyone's.
func (s Session) readJobs(ctx context.Context, q store.JobQuery, since time.Time) (History, error) {
	return s.joinHistories(ctx, func(s Session) (History, error) { return s.readJobsHere(ctx, q, since) })
}

func (s Session) readJobsHere(ctx context.Context, q store.JobQuery, since time.Time) (h History, err error) {
	if q.User == "" {
		return h, nil
	}
	if err := s.loadFile(ctx, q.User); err != nil {
		return h, err
	}
	if err := s.past().VisitJobs(ctx, q, func(_ string, stored []job.Job) error { h.Ended = stored; return nil }); err != nil {
		return h, err
	}
	if h.Open, err = s.running(ctx, q.User); err != nil {
		return h, err
	}
	for _, j := range s.loaded.open {
		if j.User == q.User && s.isInFileScope(j) {
			h.Open = append(h.Open, j)
		}
	}
	hasJobs := s.knownArray != "" || slices.ContainsFunc(h.Ended, s.isHere)
	isComplete := s.Local == nil || s.storeIsEnough() && hasJobs
	if s.Live != nil && !isComplete {
		err = s.addSchedulersJobs(ctx, &h, q.User, since)
	}
	if q.Last > 0 {
		h.Ended = h.Ended[max(len(h.Ended)-q.Last, 0):]
	}
	h.Open = stillRunning(h.Open, h.Ended)
	return h, err
}

func (s Session) addSchedulersJobs(ctx context.Context, h *History, user string, since time.Time) error {
	stored := len(h.Ended)
	var lastEnd time.Time
	if stored > 0 {
		// With the store's jobs in hand, a scheduler that hangs is not worth waiting for.
		const timeout = 5 * time.Second
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
		for i := range h.Ended {
			if s.isHere(h.Ended[i]) {
				lastEnd = h.Ended[i].End
			}
		}
	}
	since = slices.MaxFunc([]time.Time{since, lastEnd}, time.Time.Compare)
	listing, err := s.ask(ctx, scheduler.Query{User: s.schedulerUser(user), Since: since, Ended: true})
	h.askedScheduler = err == nil
	err = s.unlessAbsent(err)
	if err != nil && stored == 0 {
		return schedulerError(fmt.Errorf("%w; --from FILE reads a saved history", err))
	}
	isSelf := user == s.Local.User
	if !isSelf && stored+len(listing.Jobs) == 0 && s.hidesOthers(ctx) {
		return kindError{ErrForbidden, errors.New(othersAreHidden)}
	}
	if isSelf || stored == 0 {
		s.warn(errors.Join(append(listing.Problems, err)...))
	}
	if stored == 0 {
		s.warn(listing.NoHistory)
	}
	var open []job.Job
	for _, j := range listing.Jobs {
		if isOpen(j) {
			open = append(open, j)
		} else if store.IsStorable(j) && j.End.After(lastEnd) {
			h.Ended = append(h.Ended, j)
		}
	}
	h.Open = merge(h.Open, open)
	slices.SortStableFunc(h.Ended, func(a, b job.Job) int { return a.End.Compare(b.End) })
	if isSelf {
		s.Local.AddWork(h.Ended)
	}
	return nil
}

func (s Session) isHere(j job.Job) bool { return !s.current.isElsewhere(j) }

// noteIfEmpty tells a command's user where it found no finished job.
func (s Session) noteIfEmpty(h History, user string) {
	if !s.isCommand || len(h.Ended) > 0 {
		return
	}
	var sources []string
	if s.File != nil {
		sources = append(sources, s.File.Name())
	} else if s.StoreErr == nil {
		sources = append(sources, s.Local.StoreName)
	}
	if h.askedScheduler {
		sources = append(sources, "the scheduler's records")
	}
	source := text.Visible(strings.Join(sources, " or "))
	if len(s.members) == 1 && s.several {
		source += " for " + s.current.Name
	}
	// Root has no jobs of its own, and a file is rarely the reader's.
	if user == s.Local.User && h.askedScheduler && s.Local.UID != 0 {
		s.Local.Note("You have no finished job in " + source + " yet.")
		return
	}
	s.Local.Note(fmt.Sprintf("There is no finished job of %s in %s; --user NAME picks another user.", text.Visible(user), source))
}
