package service

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/text"
)

// arrayOfRange takes Slurm's name for the waiting tasks of an array, as in 7_[1-4%2], for the array.
func arrayOfRange(id string) string {
	if array, tasks, ok := strings.Cut(id, "_["); ok && strings.Trim(tasks, "0123456789,-:%") == "]" {
		return array
	}
	return id
}

var jobID = text.Pattern(`^\d{1,12}([_+]\d{1,10}|\[\d{0,10}\])?(\.[\w.-]{1,253})?$`)

// bareID is an id without its server, and an array's without its brackets.
func bareID(id string) string { return strings.TrimSuffix(job.ShortID(id), "[]") }

// matcher returns a test for a job of an id, or for its tasks or parts. A task also goes
// by its serial number.
func matcher(id string) func(job.Job) bool {
	bare := bareID(id)
	serial, _ := strconv.ParseInt(bare, 10, 64)
	return func(j job.Job) bool {
		rest, begins := strings.CutPrefix(j.ID, bare)
		isUnderID := begins && (rest == "" || strings.ContainsAny(rest[:1], "._+["))
		return isUnderID || serial > 0 && j.Serial == serial
	}
}

// under keeps, in place, the jobs of an id that the caller may see.
func (s Session) under(id string, jobs []job.Job) []job.Job {
	matches := matcher(id)
	return slices.DeleteFunc(jobs, func(j job.Job) bool { return !matches(j) || !s.maySee(j) })
}

// found is every attempt under an id, by task and then oldest first. It is never empty.
type found []job.Job

// current is the last attempt that waits or has started. A task that waits, or else one that runs, stands for its array.
func (f found) current() (last job.Job) {
	for _, j := range f {
		isSameTask := job.ShortID(j.ID) == job.ShortID(last.ID)
		if isSameTask && !isReal(j) && !last.Start.IsZero() {
			continue
		}
		if isSameTask || toCome(j) >= toCome(last) {
			last = j
		}
	}
	return last
}

// toCome ranks a job that waits above one that runs, and that above the rest.
func toCome(j job.Job) int { return slices.Index([]job.State{job.Running, job.Pending}, j.State) }

func (f found) hasParts() bool {
	return slices.ContainsFunc(f, func(j job.Job) bool { return job.ShortID(j.ID) != job.ShortID(f[0].ID) })
}

// attemptsOf also counts the runs that only the job's own record tells of.
func (f found) attemptsOf(j job.Job) (count int) {
	for _, other := range f {
		if job.ShortID(other.ID) == job.ShortID(j.ID) && isReal(other) {
			count++
		}
	}
	return max(count, j.Restarts+1)
}

func merge(stored, listed []job.Job) []job.Job {
	return api.Merge(stored, listed, func(j *job.Job) *job.Job { return j })
}

// find returns the current cluster's records under an id. Someone else's job is not found.
func (s Session) find(ctx context.Context, id string) ([]job.Job, error) {
	id = arrayOfRange(id)
	if !s.isCommand && !jobID().MatchString(id) {
		return nil, ErrNotFound
	}
	if s.File != nil {
		return s.findInFile(id)
	}
	running, runningErr := s.running(ctx, s.everyone())
	ended, endedErr := s.past().Attempts(ctx, bareID(id))
	if err := cmp.Or(runningErr, endedErr); err != nil {
		return nil, err
	}
	running = stillRunning(s.under(id, running), ended)
	stored := merge(append(s.under(id, ended), running...), nil)
	if s.storeIsEnough() && s.isSettled(id, s.pick(stored).current()) {
		return stored, nil
	}
	// The store hears of a job only at the monitor's next pass.
	limited, cancel := s.limit(ctx, schedulerTimeout, len(stored) > 0)
	defer cancel()
	listed, listErr := s.listed(limited, id)
	err := s.unlessAbsent(listErr)
	switch {
	case len(stored)+len(listed) > 0:
		s.warn(err)
		return merge(stored, listed), nil
	// Only a scheduler that is down can be hiding a job that the store has never seen.
	case err != nil && len(ended) == 0:
		return nil, schedulerError(err)
	case !s.isCommand:
		return nil, ErrNotFound
	case listErr != nil || s.Live == nil:
		return nil, notFound("%s has no job %s", s.Local.StoreName, id)
	case s.hidesOthers(ctx):
		return nil, notFound("job %s%s is not yours or does not exist: %s", id, onCluster(s.shownName()), othersAreHidden)
	}
	return nil, notFound("job %s%s: %w; jobcoach jobs lists yours", id, onCluster(s.shownName()), scheduler.ErrUnknownJob)
}

// isSettled reports whether the scheduler has nothing to add to a stored job. An array may
// have tasks to come, and an old job's id may be a waiting job's by now.
func (s Session) isSettled(id string, last job.Job) bool {
	isRecent := last.End.After(time.Now().AddDate(0, 0, -Days))
	isWhole := last.State.Ended() && job.ShortID(last.ID) == job.ShortID(id)
	return isWhole && isRecent && isReal(last) && !s.current.isElsewhere(last)
}

func onCluster(name string) string {
	if name == "" {
		return ""
	}
	return " on " + name
}
