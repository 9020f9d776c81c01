package api

import (
	"cmp"
	"slices"

	"jobcoach/internal/advice/profile"
	"jobcoach/internal/job"
)

// Self names the caller, and can be no login.
const Self = "~"

// The lengths of a page.
const (
	UsualPage   = 100
	LongestPage = 1000
)

// JobsPage has running jobs first, and then finished ones from the last to end.
type JobsPage struct {
	Jobs []profile.Entry `json:"jobs"`
	Next string          `json:"next,omitempty"`
}

// ListQuery picks the jobs of the last days. From a file it takes those of any age.
type ListQuery struct {
	// User is "" for the caller, and in a file for everyone.
	User string
	All  bool
	Days int
	// Filter's Since replaces Days, if it is set.
	Filter job.Filter
}

// Merge adds what a scheduler lists to what was stored, and sorts by id. Of an attempt that
// has ended it takes the stored record, which may have an agent's figures and the script.
// It may reorder stored, and return it.
func Merge[T any](stored, listed []T, jobOf func(*T) *job.Job) []T {
	if len(listed) == 0 {
		return sortByID(stored, jobOf)
	}
	type attempt struct {
		id, user string
		start    int64
	}
	attemptOf := func(j *job.Job) attempt { return attempt{job.ShortID(j.ID), j.User, j.Start.Unix()} }
	places := map[attempt][]int{}
	placesOfID := map[string][]int{}
	for i := range listed {
		key := attemptOf(jobOf(&listed[i]))
		places[key] = append(places[key], i)
		placesOfID[key.id] = append(placesOfID[key.id], i)
	}
	merged := make([]T, 0, len(stored)+len(listed))
	fresh := slices.Clone(listed)
	for i := range stored {
		j := jobOf(&stored[i])
		isOnItsCluster := func(at int) bool { return job.SameCluster(j, jobOf(&listed[at])) }
		repeats := places[attemptOf(j)]
		repeat := slices.IndexFunc(repeats, isOnItsCluster)
		switch {
		case j.End.IsZero() && slices.ContainsFunc(placesOfID[job.ShortID(j.ID)], isOnItsCluster):
		case repeat >= 0:
			fresh[repeats[repeat]] = stored[i]
		default:
			merged = append(merged, stored[i])
		}
	}
	return sortByID(append(merged, fresh...), jobOf)
}

// sortByID is stable. A job is large, so it sorts their places, and then moves each job once.
func sortByID[T any](jobs []T, jobOf func(*T) *job.Job) []T {
	ids := make([]string, len(jobs))
	from := make([]int, len(jobs))
	for i := range jobs {
		ids[i], from[i] = job.ShortID(jobOf(&jobs[i]).ID), i
	}
	slices.SortFunc(from, func(a, b int) int { return cmp.Or(CompareIDs(ids[a], ids[b]), a-b) })
	for start := range from {
		at := start
		for from[at] != start {
			next := from[at]
			jobs[at], jobs[next] = jobs[next], jobs[at]
			from[at] = at
			at = next
		}
		from[at] = at
	}
	return jobs
}

// CompareIDs puts 9 before 10, and 7_9 before 7_10. They are short ids.
func CompareIDs(a, b string) int {
	digits := func(id string) (count int) {
		for count < len(id) && id[count] >= '0' && id[count] <= '9' {
			count++
		}
		return count
	}
	numberA, numberB := a[:digits(a)], b[:digits(b)]
	return cmp.Or(cmp.Compare(len(numberA), len(numberB)), cmp.Compare(numberA, numberB), cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

func jobOfEntry(e *profile.Entry) *job.Job { return &e.Job }
