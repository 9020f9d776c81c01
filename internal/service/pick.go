package service

import (
	"cmp"
	"slices"

	"jobcoach/internal/job"
)

// splitJobs divides the records under an id into jobs. There are several where the id was
// recycled, or is on several clusters.
func splitJobs(records []job.Job) (jobs []found) {
	order := make([]int, len(records))
	submitted := make([]int64, len(records))
	for i := range records {
		order[i], submitted[i] = i, cmp.Or(records[i].Submit, records[i].Start, records[i].End).Unix()
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(submitted[a], submitted[b]) })
	// lastOf holds, for each job, the record that ended last or has yet to.
	var lastOf []*job.Job
	jobOf := make([]int, len(records))
	for _, at := range order {
		record := &records[at]
		number := slices.IndexFunc(lastOf, func(last *job.Job) bool { return !job.IsRecycled(last, record) })
		if number < 0 {
			number = len(lastOf)
			lastOf = append(lastOf, record)
		}
		if last := lastOf[number]; !last.End.IsZero() && (record.End.IsZero() || record.End.After(last.End)) {
			lastOf[number] = record
		}
		jobOf[at] = number
	}
	if len(lastOf) == 1 {
		return []found{records}
	}
	jobs = make([]found, len(lastOf))
	for at, record := range records {
		jobs[jobOf[at]] = append(jobs[jobOf[at]], record)
	}
	return jobs
}

// pick returns the job that the caller means: with the run that they name, on the current cluster, their own, and the latest that started.
func (s Session) pick(records []job.Job) (best found) {
	bestRank := -1
	for _, f := range splitJobs(records) {
		rank := 0
		for _, isPreferred := range []bool{f.hasRun(s.runStart), !s.current.isElsewhere(f[0]), f[0].User == s.caller.User, slices.ContainsFunc(f, isReal)} {
			rank *= 2
			if isPreferred {
				rank++
			}
		}
		if rank >= bestRank {
			best, bestRank = f, rank
		}
	}
	return best
}

// isReal is false for the record of a submission that was refused, whose id the next one
// gets, and for that of a job that was cancelled while it waited.
func isReal(j job.Job) bool { return !j.Start.IsZero() || !j.State.Ended() }

// clustersOf lists those that the jobs name.
func clustersOf(jobs []job.Job) (names []string) {
	for i := range jobs {
		if name := jobs[i].Cluster; name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
