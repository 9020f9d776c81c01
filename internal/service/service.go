// Package service answers a signed-in caller's questions, for the API and the pages alike.
// What a caller may see is decided in this file, and nowhere else.
package service

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/advice/predict"
	"jobcoach/internal/auth"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/site"
	"jobcoach/internal/text"
	"jobcoach/store"
)

// The ways in which a question is refused. Any other error is the store's.
var (
	ErrNotFound  = errors.New("there is no such job of yours")
	ErrForbidden = errors.New("this is for admins")
	ErrInvalid   = errors.New("the request cannot be used")
	ErrScheduler = errors.New("the scheduler does not answer")
)

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}

// Live is what is asked of the scheduler, with the server's rights.
type Live interface {
	scheduler.History
	scheduler.Snapshotter
	scheduler.Waiter
}

// Service holds what the answers come from.
type Service struct {
	Store     store.Store
	Live      Live
	Scheduler directive.Dialect
	// Site returns the cluster's limits and additions, and Disable the rules to leave out.
	Site    func() *site.Site
	Disable []string
	Risk    predict.Risk
	// History, if set, stands in for the store's finished jobs of a user.
	History func(context.Context, store.JobQuery) ([]job.Job, error)

	surveys surveyCache
}

// Session is one caller at the desk.
type Session struct {
	*Service
	caller auth.Caller
}

// For begins a visit.
func (d *Service) For(caller auth.Caller) Session { return Session{d, caller} }

// User is the caller's name.
func (v Session) User() string { return v.caller.User }

// AsUser gives up an admin's rights.
func (v Session) AsUser() Session { return v.For(auth.Caller{User: v.caller.User}) }

// Self names the caller, and can be no login.
const Self = "~"

// subject returns whose records a caller gets who asks for a user's; "" is their own.
func (v Session) subject(user string) (string, error) {
	switch {
	case user == "" || user == Self || user == v.caller.User:
		return v.caller.User, nil
	case !v.caller.Admin:
		return "", ErrForbidden
	}
	return user, nil
}

func (v Session) maySee(j job.Job) bool { return v.caller.Admin || j.User == v.caller.User }

// Admin is a visit that may see the whole cluster.
type Admin struct{ Session }

// AsAdmin is the only way to the cluster's records.
func (v Session) AsAdmin() (Admin, error) {
	if !v.caller.Admin {
		return Admin{}, ErrForbidden
	}
	return Admin{v}, nil
}

// patience is how long a question waits for the scheduler.
const patience = 3 * time.Second

var (
	slurmID = text.Pattern(`^\d{1,9}([_+]\d{1,9})?$`)
	pbsID   = text.Pattern(`^\d{1,12}(\[\d{0,10}\])?$`)
)

// listed asks by the short id, since PBS would call whichever server a long one names.
func (v Session) listed(ctx context.Context, id string) (scheduler.Listing, error) {
	form := pbsID
	if v.Scheduler == directive.Slurm {
		form = slurmID
	}
	id = job.ShortID(arrayOfRange(id))
	if !form().MatchString(id) {
		return scheduler.Listing{}, nil
	}
	return v.Live.Jobs(ctx, scheduler.Query{IDs: []string{id}})
}

// arrayOfRange takes Slurm's name for the waiting tasks of an array, as in 7_[1-4%2], for the array.
func arrayOfRange(id string) string {
	if array, tasks, ok := strings.Cut(id, "_["); ok && strings.Trim(tasks, "0123456789,-:%") == "]" {
		return array
	}
	return id
}

var jobID = text.Pattern(`^\d{1,12}([_+]\d{1,10}|\[\d{0,10}\])?(\.[\w.-]{1,253})?$`)

// find returns the last attempt that the caller may see. Someone else's job is not found.
func (v Session) find(ctx context.Context, id string) (job.Job, error) {
	id = arrayOfRange(id)
	if !jobID().MatchString(id) {
		return job.Job{}, ErrNotFound
	}
	last := func(jobs []job.Job) (found job.Job) {
		for _, j := range jobs {
			isIt := job.ShortID(j.ID) == job.ShortID(id) || j.Array() == strings.TrimSuffix(job.ShortID(id), "[]") || strings.HasPrefix(j.ID, id+"+") ||
				strings.HasPrefix(j.ID, id+"_[")
			if isIt && v.maySee(j) && (j.ID == found.ID || toCome(j) >= toCome(found)) {
				found = j
			}
		}
		return found
	}
	whose := v.caller.User
	if v.caller.Admin {
		whose = ""
	}
	running, err := v.running(ctx, whose)
	if err != nil {
		return job.Job{}, err
	}
	ended, err := v.Store.Attempts(ctx, strings.TrimSuffix(job.ShortID(id), "[]"))
	if err != nil {
		return job.Job{}, err
	}
	known := last(slices.Concat(ended, stillRunning(running, ended)))
	// An array may have tasks to come, which only the scheduler knows.
	if known.State.Ended() && job.ShortID(known.ID) == job.ShortID(id) {
		return known, nil
	}
	// The store hears of a job only at the monitor's next pass.
	briefly, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	listing, err := v.listed(briefly, id)
	if fresh := last(listing.Jobs); fresh.ID != "" {
		return fresh, nil
	}
	switch {
	case known.ID != "":
		return known, nil
	// Only a scheduler that is down can be hiding a job that the store has never seen.
	case err != nil && len(ended) == 0 && !errors.Is(err, exec.ErrNotFound):
		return known, fmt.Errorf("%w: %w", ErrScheduler, err)
	}
	return known, ErrNotFound
}

// toCome lets a task that waits, or else one that runs, stand for its array.
func toCome(j job.Job) int { return slices.Index([]job.State{job.Running, job.Pending}, j.State) }

// running returns the last pass's running jobs of a user, or of all for "".
func (v Session) running(ctx context.Context, user string) (jobs []job.Job, err error) {
	if user != "" {
		jobs, err = store.RunningJobs.Get(ctx, v.Store, user)
	} else {
		var all map[string][]job.Job
		all, err = store.RunningJobs.All(ctx, v.Store)
		for _, own := range all {
			jobs = append(jobs, own...)
		}
	}
	slices.SortFunc(jobs, func(a, b job.Job) int { return newestFirst(a.Start, b.Start, a, b) })
	return jobs, err
}

// stillRunning drops what an import has shown to be over since the last pass.
func stillRunning(running, ended []job.Job) []job.Job {
	over := map[string]bool{}
	for _, j := range ended {
		over[j.Attempt()] = true
	}
	return slices.DeleteFunc(running, func(j job.Job) bool { return over[j.Attempt()] })
}
