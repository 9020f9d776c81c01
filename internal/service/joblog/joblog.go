// Package joblog finds jobs' logs, reads them as their owners, and has them diagnosed.
package joblog

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/advice/diagnose"
	"jobcoach/internal/job"
	"jobcoach/internal/proc"
	"jobcoach/internal/proc/owner"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/site"
)

// Reader diagnoses the jobs of this machine's cluster.
type Reader struct {
	Finder scheduler.LogFinder
	// Read is owner.ReadLogs.
	Read func(ctx context.Context, user string, paths []string) ([]owner.Log, error)
	Site func() *site.Site
}

// The scheduler is asked about many jobs at once, but few logs are held in memory together.
const (
	jobsPerQuery = 100
	jobsPerRead  = 8
)

// Diagnose sets the Failure of jobs that have ended, in their order, until ctx ends.
func (r Reader) Diagnose(ctx context.Context, jobs []*job.Job) {
	for batch := range slices.Chunk(jobs, jobsPerQuery) {
		files := r.Finder.FindLogs(ctx, batch, func(j *job.Job, path string) string { return r.script(ctx, j, path) })
		for from := 0; from < len(batch) && ctx.Err() == nil; {
			to := from + 1
			for to < min(from+jobsPerRead, len(batch)) && batch[to].User == batch[from].User {
				to++
			}
			r.diagnoseOneUsers(ctx, batch[from:to], files[from:to])
			from = to
		}
	}
}

func (r Reader) script(ctx context.Context, j *job.Job, path string) string {
	read, err := r.Read(ctx, j.User, []string{path})
	if err != nil {
		return ""
	}
	return string(read[0].Head)
}

// pathsOf has stderr first.
func pathsOf(f job.LogFiles) []string {
	return slices.DeleteFunc(slices.Compact([]string{f.Stderr, f.Stdout}), func(path string) bool { return path == "" })
}

func (r Reader) diagnoseOneUsers(ctx context.Context, jobs []*job.Job, files []job.LogFiles) {
	var paths []string
	for _, f := range files {
		paths = append(paths, pathsOf(f)...)
	}
	var logs []owner.Log
	var err error
	if len(paths) > 0 {
		logs, err = r.Read(ctx, jobs[0].User, paths)
	}
	if err != nil {
		unread := job.LogUnreadable
		if errors.Is(err, proc.ErrNotRoot) {
			unread = job.LogOfOtherUser
		}
		for _, path := range paths {
			logs = append(logs, owner.Log{Excerpt: diagnose.Excerpt{Path: path}, Unread: unread})
		}
	}
	for i, j := range jobs {
		count := len(pathsOf(files[i]))
		if ctx.Err() == nil {
			j.Failure = r.failureOf(j, files[i], logs[:count])
		}
		logs = logs[count:]
	}
}

// failureOf returns nil for a job that completed, and whose logs show nothing against that.
func (r Reader) failureOf(j *job.Job, files job.LogFiles, logs []owner.Log) *job.Failure {
	f := job.Failure{Cause: job.CauseUnknown, Unread: job.LogPathUnknown}
	var readable []diagnose.Excerpt
	for _, log := range slices.Backward(logs) {
		if log.Unread == "" && !isOfRun(log, j, files) {
			log.Unread = job.LogOverwritten
		}
		if log.Unread == "" {
			readable = slices.Insert(readable, 0, log.Excerpt)
		} else {
			f.Log, f.Unread = log.Path, log.Unread
		}
	}
	switch {
	case files.WasNotOpened && (f.Unread == job.LogFolderMissing || f.Unread == job.LogMissing || f.Unread == job.LogDenied):
		f = diagnose.OfUnopenedLog(f)
	case len(readable) > 0:
		f = diagnose.OfJob(j, readable, r.Site().Additions.Failures)
	}
	f = diagnose.WithExitCode(f, j, files.ExitCode)
	if j.State == job.Completed && f.Cause == job.CauseUnknown && j.FailedStep == "" {
		return nil
	}
	return &f
}

// isOfRun is false for a log that another job has written, before or since.
func isOfRun(log owner.Log, j *job.Job, files job.LogFiles) bool {
	const clockSkew = 2 * time.Minute
	id := cmp.Or(j.Array(), job.ShortID(j.ID))
	hasOwnName := strings.Contains(path.Base(log.Path), id) || j.Serial > 0 && strings.Contains(path.Base(log.Path), j.NodeID())
	return !log.Modified.Before(j.Start.Add(-clockSkew)) && (hasOwnName || !log.Modified.After(files.WrittenBy))
}
