package service

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// locate is the one way to look up an id. It also returns the session for the job's cluster.
func (s Session) locate(ctx context.Context, id string) (Session, found, error) {
	s, err := s.resolve(ctx)
	if err != nil {
		return s, nil, err
	}
	var hits []member
	var records []job.Job
	var failure error
	for _, m := range s.candidates() {
		own, err := s.only(ctx, m).find(ctx, id)
		if err == nil {
			hits = append(hits, m)
			records = own
		} else if failure == nil || errors.Is(failure, ErrNotFound) {
			failure = err
		}
	}
	switch {
	case len(hits) == 0:
		return s, nil, s.pointElsewhere(ctx, id, failure)
	case len(hits) > 1:
		return s, nil, invalid("job %s is on %s; name one, with -M or ?cluster=", id, strings.Join(namesOf(hits), " and on "))
	case failure != nil && !errors.Is(failure, ErrNotFound):
		s.warn(failure)
	}
	s = s.only(ctx, hits[0])
	picked := s.pick(records)
	others := slices.DeleteFunc(clustersOf(records), func(name string) bool { return name == picked[0].Cluster })
	if len(others) > 0 && picked[0].Cluster != "" {
		s.several = true
		s.note(fmt.Sprintf("There is also a job %s on %s; -M chooses the cluster.", text.Visible(id), text.Visible(strings.Join(others, " and on "))))
	}
	return s, picked, nil
}

// pointElsewhere adds the cluster that has a job of the id, and was not asked.
func (s Session) pointElsewhere(ctx context.Context, id string, err error) error {
	if !errors.Is(err, ErrNotFound) || len(s.candidates()) == len(s.members) {
		return err
	}
	for _, m := range s.members {
		m.live = nil
		if _, missing := s.with(ctx, m).find(ctx, id); missing == nil {
			return notFound("%s has no job %s, but %s has: add -M %[3]s", s.current.Name, id, m.Name)
		}
	}
	return err
}

func (s Session) note(line string) {
	if s.isCommand {
		s.Local.Note(line)
	}
}
