package service

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"jobcoach/internal/advice/predict"
	"jobcoach/internal/advice/profile"
	"jobcoach/internal/job"
	"jobcoach/internal/service/importer"
	"jobcoach/internal/text"
)

// loadedFile is what is known of a File once its finished jobs are in the store.
type loadedFile struct {
	// Mutex admits one reader of the file at a time.
	sync.Mutex
	done bool
	err  error
	// owners has the first two, and open the jobs that had not ended.
	owners []string
	open   []job.Job

	calibrating    sync.Once
	calibration    predict.Calibration
	calibrationErr error
}

// loadFile gives the jobs that have no owner to a user.
func (s *Service) loadFile(ctx context.Context, user string) error {
	if s.File == nil {
		return nil
	}
	l := &s.loaded
	l.Lock()
	defer l.Unlock()
	if l.done {
		return l.err
	}
	l.done = true
	l.err = s.File.AllowRereading()
	if l.err != nil {
		return l.err
	}
	im := &importer.Importer{Store: s.Store}
	_, err := s.File.Each(func(j job.Job) error {
		j.User = cmp.Or(j.User, user)
		if len(l.owners) < 2 && !slices.Contains(l.owners, j.User) {
			l.owners = append(l.owners, j.User)
		}
		if isOpen(j) {
			l.open = append(l.open, j)
		}
		return im.Add(ctx, j)
	})
	l.err = cmp.Or(err, im.Flush(ctx), im.CheckDated(s.File.Name()))
	return l.err
}

// Owner returns whose history is meant by a name that may be "". A file of one user's jobs
// is taken to be the caller's.
func (s Session) Owner(ctx context.Context, named string) (string, error) {
	user, err := s.subject(named)
	if err != nil || s.File == nil {
		return user, err
	}
	if err := s.loadFile(ctx, user); err != nil {
		return "", err
	}
	if named == "" && len(s.loaded.owners) == 1 {
		return s.loaded.owners[0], nil
	}
	return user, nil
}

// searchFile reads the file itself, since a store takes no job that is unfinished or has no date.
func (s Session) searchFile(wanted func(job.Job) bool) (jobs []job.Job, skipped int, err error) {
	s.loaded.Lock()
	defer s.loaded.Unlock()
	if err := s.File.AllowRereading(); err != nil {
		return nil, 0, err
	}
	keep := importer.WithoutRepeats(func(j job.Job) error {
		jobs = append(jobs, j)
		return nil
	})
	skipped, err = s.File.Each(func(j job.Job) error {
		if !wanted(j) || !s.isInFileScope(j) {
			return nil
		}
		return keep(j)
	})
	// Ids are recycled, and joined dumps may be in any order.
	slices.SortStableFunc(jobs, func(a, b job.Job) int { return a.Submit.Compare(b.Submit) })
	return jobs, skipped, err
}

func (s Session) findInFile(id string) ([]job.Job, error) {
	matches := matcher(id)
	// A job without an owner is taken to be the caller's.
	jobs, skipped, err := s.searchFile(func(j job.Job) bool { return matches(j) && (j.User == "" || s.maySee(j)) })
	switch {
	case err != nil:
		return nil, err
	case len(jobs) > 0:
		return merge(jobs, nil), nil
	case !s.isCommand:
		return nil, ErrNotFound
	case skipped > 0:
		return nil, notFound("%s has no job %s, unless among the records that were skipped", s.File.Name(), id)
	}
	return nil, notFound("%s has no job %s%s; jobcoach jobs --from %s lists those that it has",
		s.File.Name(), id, onCluster(s.shownName()), text.ShellWord(s.File.Path))
}

// listFile visits the jobs as they are read, so the file's size does not matter.
func (s Session) listFile(user string, visit func(profile.Entry) error) error {
	add := importer.WithoutRepeats(func(j job.Job) error { return visit(s.entryOf(j)) })
	_, err := s.File.Each(func(j job.Job) error {
		if user != "" && j.User != user || !s.filter.Takes(j.Cluster) {
			return nil
		}
		return add(j)
	})
	return err
}

func (s Session) isInFileScope(j job.Job) bool {
	return !s.current.isNamed || s.current.takes(j.Cluster)
}
