package slurm

import (
	"time"

	"jobcoach/internal/job"
)

// period is when a job or a step ran.
type period struct {
	start, end time.Time
	elapsed    job.Maybe[job.Seconds]
	// over may be known where the end is not.
	over bool
}

func elapsedIn(row record) job.Maybe[job.Seconds] {
	if seconds := count(row["ElapsedRaw"]); seconds.Known {
		return job.Some(job.Seconds(seconds.Value))
	}
	return duration(row["Elapsed"])
}

// periodOf works out any one of start, end and elapsed time from the other two.
func periodOf(row record) period {
	start, end := row["Start"], row["End"]
	p := period{start: parseTime(start), end: parseTime(end), elapsed: elapsedIn(row)}
	p.over = !p.end.IsZero()
	if end == "" {
		s := state(row["State"])
		p.over = s != job.Pending && s != job.Running && s != "suspended"
	}
	switch {
	case !p.over:
	case !p.elapsed.Known:
		if !p.start.IsZero() && !p.end.Before(p.start) {
			p.elapsed = job.Some(job.Seconds(p.end.Unix() - p.start.Unix()))
		}
	case start == "" && !p.end.IsZero():
		p.start = p.end.Add(-p.elapsed.Value.Duration())
	// A local end can also seem early, in the hour when the clocks go back.
	case !p.start.IsZero() && p.end.Before(p.start):
		p.end = p.start.Add(p.elapsed.Value.Duration())
	}
	return p
}
