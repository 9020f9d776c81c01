package service

import (
	"context"
	"slices"
	"strings"

	"jobcoach/internal/advice/profile"
	"jobcoach/internal/job"
	"jobcoach/store/index"
)

// SearchResult is what the search box finds.
type SearchResult struct {
	// JobList has the jobs with the text as their id, or in their name or rule: everyone's for an admin.
	JobList
	// Names contain the text, and are for admins. One that equals it comes first.
	Names index.Names
	// Job is set where the text is the id of exactly one job or array.
	Job *profile.Entry
}

// Search looks for a text among all that the caller may see.
func (s Session) Search(ctx context.Context, text string, limit int) (found SearchResult, _ error) {
	text = arrayOfRange(text)
	q := JobListQuery{Query: index.Query{Text: text}, Limit: limit}
	if s.caller.Admin {
		q.User = Everyone
	}
	l, err := s.openList(ctx, q)
	if err != nil {
		return found, err
	}
	if jobID().MatchString(text) {
		if found.Job, err = l.onlyJob(ctx, text); err != nil || found.Job != nil {
			return found, err
		}
	}
	if found.JobList, err = l.page(ctx); err != nil {
		return found, err
	}
	if s.caller.Admin {
		found.Names = l.snapshot.NamesWith(text)
		for _, names := range [][]string{found.Names.Users, found.Names.Accounts, found.Names.Nodes} {
			if at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, text) }); at > 0 {
				slices.Reverse(names[:at])
				slices.Reverse(names[:at+1])
			}
		}
	}
	return found, nil
}

// onlyJob returns nil for an id that no job has, or that was recycled or is on several clusters.
func (l *openedList) onlyJob(ctx context.Context, id string) (*profile.Entry, error) {
	const sample = 20
	q := index.Query{ID: id, Within: l.query.Within}
	records, totals, err := l.snapshot.Page(ctx, q, 0, sample)
	if err != nil {
		return nil, err
	}
	if totals.Jobs > sample {
		// The oldest tasks show an earlier array of the same id.
		q.Reverse = true
		oldest, _, err := l.snapshot.Page(ctx, q, 0, sample)
		if err != nil {
			return nil, err
		}
		records = append(records, oldest...)
	}
	if len(records) == 0 {
		records = l.askScheduler(ctx, id)
	}
	if len(splitJobs(records)) != 1 {
		return nil, nil
	}
	entry := l.entryOf(job.Job{ID: id, User: records[0].User, Cluster: records[0].Cluster})
	return &entry, nil
}

// askScheduler also finds a job that was just submitted, and a task by its serial number.
func (l *openedList) askScheduler(ctx context.Context, id string) (records []job.Job) {
	ctx, cancel := context.WithTimeout(ctx, schedulerTimeout)
	defer cancel()
	for _, m := range l.session.members {
		s := l.session.only(ctx, m)
		listed, err := s.listed(ctx, id)
		if s.unlessAbsent(err) != nil {
			l.notes = append(l.notes, "The scheduler does not answer, so only the jobs on record were searched.")
		}
		records = append(records, listed...)
	}
	return records
}
