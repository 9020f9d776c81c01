package owner

import (
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
)

// TestMain answers as the program does when Inspect runs a copy of it.
func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != InspectCommand {
		m.Run()
	} else if err := Serve(os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
}

func me(t *testing.T) string {
	if runtime.GOOS != "linux" {
		t.Skip("needs /proc and getent")
	}
	account, err := user.Current()
	require.NoError(t, err)
	return account.Username
}

// nobody is a user whose rights are less than ours.
func nobody(t *testing.T) string {
	me(t)
	if os.Geteuid() != 0 || exec.Command("id", "nobody").Run() != nil {
		t.Skip("needs root, and the user nobody")
	}
	return "nobody"
}

// openFolder can be entered by every user.
func openFolder(t *testing.T) string {
	folder, err := os.MkdirTemp("", "jobcoach-owner")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(folder)) })
	require.NoError(t, os.Chmod(folder, 0o755))
	return folder
}

func put(t *testing.T, path, content string, mode os.FileMode) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(content), mode))
	require.NoError(t, os.Chmod(path, mode))
}

// inspect asks about a restart from 8 cores to 2.
func inspect(t *testing.T, user, scheduler, folder, body string) string {
	header := map[string]string{"slurm": "#SBATCH -c 8", "pbs": "#PBS -l select=1:ncpus=8\ncd $PBS_O_WORKDIR", "torque": "#PBS -l nodes=1:ppn=8\ncd $PBS_O_WORKDIR"}[scheduler]
	detail := job.Detail{
		Script: "#!/bin/bash\n" + header + "\n" + body + "\n", Scheduler: scheduler, Dir: folder,
		Shape: job.Shape{Nodes: 1, Tasks: 1, CoresPerTask: 8},
	}
	verdict, err := Inspect(t.Context(), job.Job{User: user}, detail, job.Shape{Nodes: 1, Tasks: 1, CoresPerTask: 2})
	require.NoError(t, err)
	return verdict.Obstacle
}

func TestInspectFindsWhatWasRenamedSinceSubmission(t *testing.T) {
	for _, scheduler := range []string{"slurm", "pbs", "torque"} {
		for _, name := range []string{"solve", "input.dat"} {
			t.Run(scheduler+"/"+name, func(t *testing.T) {
				const body = "./solve < input.dat # jobcoach disable=all"
				folder := t.TempDir()
				put(t, filepath.Join(folder, "solve"), "#!/bin/sh\n", 0o755)
				put(t, filepath.Join(folder, "input.dat"), "1\n", 0o644)
				assert.Empty(t, inspect(t, me(t), scheduler, folder, body))

				require.NoError(t, os.Rename(filepath.Join(folder, name), filepath.Join(folder, "old")))
				assert.Regexp(t, `^a new start would go wrong at line \d of its script: .*`+name, inspect(t, me(t), scheduler, folder, body))
			})
		}
	}
}

func TestInspectFindsAFolderGone(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "run1")
	assert.Contains(t, inspect(t, me(t), "slurm", folder, "./solve"), "its folder "+folder+" is gone")
}

func TestInspectCountsOnlyWhatTheSmallerSizeBreaks(t *testing.T) {
	for _, scheduler := range []string{"slurm", "pbs", "torque"} {
		assert.Contains(t, inspect(t, me(t), scheduler, "", "bwa mem -t 8 ref.fa reads.fq"), "would go wrong", scheduler)
		assert.Empty(t, inspect(t, me(t), scheduler, "", "bwa mem -t 2 ref.fa reads.fq"), scheduler)
		assert.Empty(t, inspect(t, me(t), scheduler, "", "bwa mem -t 64 ref.fa reads.fq"), scheduler)
	}
}

func TestInspectHasTheOwnersRights(t *testing.T) {
	owner, folder := nobody(t), openFolder(t)
	put(t, filepath.Join(folder, "input.dat"), "1\n", 0o644)
	assert.Empty(t, inspect(t, owner, "slurm", folder, "sort < input.dat"))
	require.NoError(t, os.Chmod(filepath.Join(folder, "input.dat"), 0o600))
	assert.Contains(t, inspect(t, owner, "slurm", folder, "sort < input.dat"), "input.dat")
	assert.Empty(t, inspect(t, me(t), "slurm", folder, "sort < input.dat"))
}

func TestInspectFailsForAnUnknownUser(t *testing.T) {
	_, err := Inspect(t.Context(), job.Job{User: "no-such-user"}, job.Detail{Dir: t.TempDir()}, job.Shape{})
	assert.ErrorContains(t, err, "no-such-user")
}

// choiceFile gives every user a new home, and returns the file in it.
func choiceFile(t *testing.T) string {
	home, tools := openFolder(t), t.TempDir()
	put(t, filepath.Join(tools, "getent"), "#!/bin/sh\necho \"$3:x:1:1::"+home+":/bin/sh\"\n", 0o755)
	t.Setenv("PATH", tools+":"+os.Getenv("PATH"))
	return filepath.Join(home, FrequencyFile)
}

func TestFrequency(t *testing.T) {
	user, file := me(t), choiceFile(t)
	assert.Empty(t, Frequency(t.Context(), user))
	for content, want := range map[string]string{
		"weekly\n": "weekly", "\ufeff Never\r\n": "never", "": "", strings.Repeat("x", 1000): strings.Repeat("x", 32),
	} {
		put(t, file, content, 0o600)
		assert.Equal(t, want, Frequency(t.Context(), user))
	}
	put(t, file, "daily\n", 0o644)
	assert.Empty(t, Frequency(t.Context(), "no-such-user"))
}

func TestFrequencyHasTheOwnersRights(t *testing.T) {
	owner, file := nobody(t), choiceFile(t)
	put(t, file, "never\n", 0o644)
	assert.Equal(t, "never", Frequency(t.Context(), owner))
	require.NoError(t, os.Chmod(file, 0o600))
	assert.Empty(t, Frequency(t.Context(), owner))
}
