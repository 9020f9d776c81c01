package scheduler

import (
	"context"

	"jobcoach/internal/job"
)

// LogFinder knows where jobs wrote their output.
type LogFinder interface {
	// FindLogs returns an entry for each job, which is zero where the paths are not known.
	// It takes a few dozen jobs that have ended, and opens no file itself.
	FindLogs(ctx context.Context, jobs []*job.Job, readScript ScriptReader) []job.LogFiles
}

// ScriptReader returns the file that a job was submitted from, as its owner sees it now, or "".
type ScriptReader func(j *job.Job, path string) string
