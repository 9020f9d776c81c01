package api

import (
	"cmp"
	"slices"
	"strings"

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
func Merge[T any](stored, listed []T, jobOf func(*T) *job.Job) []T {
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
	var merged []T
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
	merged = append(merged, fresh...)
	slices.SortStableFunc(merged, func(a, b T) int { return CompareIDs(jobOf(&a).ID, jobOf(&b).ID) })
	return merged
}

// CompareIDs puts 9 before 10, and 7_9 before 7_10.
func CompareIDs(a, b string) int {
	a, b = job.ShortID(a), job.ShortID(b)
	digits := func(id string) int { return len(id) - len(strings.TrimLeft(id, "0123456789")) }
	numberA, numberB := a[:digits(a)], b[:digits(b)]
	return cmp.Or(cmp.Compare(len(numberA), len(numberB)), cmp.Compare(numberA, numberB), cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

func jobOfEntry(e *profile.Entry) *job.Job { return &e.Job }
