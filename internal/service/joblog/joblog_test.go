package joblog

import (
	"context"
	"os"
	"os/user"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/internal/proc/owner"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/site"
)

// logsByName takes each job's name for its log.
type logsByName string

func (folder logsByName) FindLogs(_ context.Context, jobs []*job.Job, _ scheduler.ScriptReader) (files []job.LogFiles) {
	for _, j := range jobs {
		path := filepath.Join(string(folder), j.Name)
		files = append(files, job.LogFiles{Stdout: path, Stderr: path, WrittenBy: j.End})
	}
	return files
}

func TestOnlyAPlainFileOfThisRunIsRead(t *testing.T) {
	me, err := user.Current()
	require.NoError(t, err)
	folder := t.TempDir()
	end := time.Now().Add(-time.Hour)
	for name, modified := range map[string]time.Time{"own.out": end, "reused.out": time.Now(), "slurm-41.out": time.Now(), "old-41.out": end.AddDate(-1, 0, 0)} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte("KeyError: 'a'\n"), 0o600))
		require.NoError(t, os.Chtimes(filepath.Join(folder, name), modified, modified))
	}
	require.NoError(t, syscall.Mkfifo(filepath.Join(folder, "pipe"), 0o600))
	require.NoError(t, os.Symlink("/dev/zero", filepath.Join(folder, "device")))
	want := map[string]job.Unread{
		"own.out": "", "slurm-41.out": "", "reused.out": job.LogOverwritten, "old-41.out": job.LogOverwritten,
		"pipe": job.LogNotAFile, "device": job.LogNotAFile, ".": job.LogNotAFile, "gone": job.LogMissing, "no/folder": job.LogFolderMissing,
	}
	var jobs []*job.Job
	for name := range want {
		jobs = append(jobs, &job.Job{ID: "41", User: me.Username, Name: name, State: job.Failed, Start: end.Add(-time.Hour), End: end})
	}
	Reader{Finder: logsByName(folder), Read: owner.ReadLogs, Site: func() *site.Site { return &site.Site{} }}.Diagnose(t.Context(), jobs)
	for _, j := range jobs {
		assert.Equal(t, want[j.Name], j.Failure.Unread, j.Name)
		assert.Equal(t, want[j.Name] == "", j.Cause() == job.CauseException, j.Name)
	}
}
