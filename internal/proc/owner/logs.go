package owner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"jobcoach/internal/advice/diagnose"
	"jobcoach/internal/job"
	"jobcoach/internal/proc"
)

// LogsCommand is the hidden subcommand that ReadLogs runs as the owner.
const LogsCommand = "read-logs"

// Log is the excerpt of a file, or why there is none.
type Log struct {
	diagnose.Excerpt
	Modified time.Time
	Unread   job.Unread
}

// ReadLogs returns a Log for each path. It fails with proc.ErrNotRoot for another user's,
// whose paths could be links to files that only we may read.
func ReadLogs(ctx context.Context, user string, paths []string) ([]Log, error) {
	rights, err := proc.RightsOf(ctx, proc.Run, user)
	if err != nil {
		return nil, err
	}
	if rights == nil {
		return readOwnLogs(ctx, paths)
	}
	input, _ := json.Marshal(paths) // They are strings.
	out, err := proc.Run(ctx, proc.Command{Name: "/proc/self/exe", Args: []string{LogsCommand}, As: rights, Stdin: string(input), Timeout: timeout})
	if err != nil {
		return nil, fmt.Errorf("reading logs as %s: %w", user, err)
	}
	var logs []Log
	if err := json.Unmarshal([]byte(out.Stdout), &logs); err != nil || len(logs) != len(paths) {
		return nil, fmt.Errorf("reading logs as %s gave no answer", user)
	}
	return logs, nil
}

// ServeLogs is the other end of ReadLogs.
func ServeLogs(input io.Reader, output io.Writer) error {
	var paths []string
	if err := json.NewDecoder(input).Decode(&paths); err != nil {
		return err
	}
	logs, err := readOwnLogs(context.Background(), paths)
	if err != nil {
		return err
	}
	return json.NewEncoder(output).Encode(logs)
}

// readOwnLogs does not wait for a file server that hangs.
func readOwnLogs(ctx context.Context, paths []string) ([]Log, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	done := make(chan []Log, 1)
	go func() {
		logs := make([]Log, len(paths))
		for i, path := range paths {
			log, err := ReadLog(path)
			log.Unread = unread(path, err)
			logs[i] = log
		}
		done <- logs
	}()
	select {
	case logs := <-done:
		return logs, nil
	case <-ctx.Done():
		return nil, fmt.Errorf("the file system gave no answer: %w", ctx.Err())
	}
}

// ErrNotAFile is a folder, a pipe or a device.
var ErrNotAFile = errors.New("not a plain file")

// ReadLog reads with our own rights.
func ReadLog(path string) (Log, error) {
	log := Log{Excerpt: diagnose.Excerpt{Path: path}}
	// Merely opening a device or a pipe can have effects.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return log, ErrNotAFile
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil {
		return log, errors.Unwrap(err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return log, ErrNotAFile // It was swapped in between.
	}
	log.Modified = info.ModTime()
	// The files of /proc have no size, and are no logs.
	if info.Size() > 0 {
		log.Excerpt, err = diagnose.ExcerptOf(file, info.Size())
		log.Path = path
	}
	return log, err
}

func unread(path string, err error) job.Unread {
	switch {
	case err == nil:
		return ""
	case errors.Is(err, ErrNotAFile):
		return job.LogNotAFile
	case errors.Is(err, fs.ErrPermission):
		return job.LogDenied
	case !errors.Is(err, fs.ErrNotExist):
		return job.LogUnreadable
	}
	if _, err := os.Stat(filepath.Dir(path)); errors.Is(err, fs.ErrNotExist) {
		return job.LogFolderMissing
	}
	return job.LogMissing
}
