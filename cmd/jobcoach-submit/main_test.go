package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/submit"
)

// firstRelease stands in for v0.1's wrapper. It has that program's import path, and like it
// knows no other: it becomes the next sbatch on PATH that was not built from there.
const firstRelease = `package main

import (
	"debug/buildinfo"
	"os"
	"path/filepath"
	"syscall"
)

func main() {
	var before, after []string
	found := &before
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		path := folder + "/sbatch"
		if build, err := buildinfo.ReadFile(path); err == nil && build.Path == "jobcoach/cmd/jobcoach" {
			found = &after
		} else if _, err := os.Stat(path); err == nil {
			*found = append(*found, path)
		}
	}
	if all := append(after, before...); len(all) > 0 {
		syscall.Exec(all[0], append([]string{"sbatch"}, os.Args[1:]...), os.Environ())
	}
	os.Exit(127)
}
`

func write(t *testing.T, path, content string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o700))
}

func build(t *testing.T, dir, name, output string) {
	cmd := exec.Command("go", "build", "-buildvcs=false", "-o", output, name)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
}

// installCopies returns a folder with an sbatch in each of new, copy, old, shim and real.
func installCopies(t *testing.T) string {
	root := t.TempDir()
	build(t, ".", ".", root+"/new/jobcoach-submit")
	require.NoError(t, os.Symlink("jobcoach-submit", root+"/new/sbatch"))
	program, err := os.ReadFile(root + "/new/sbatch")
	require.NoError(t, err)
	write(t, root+"/copy/sbatch", string(program))
	write(t, root+"/source/go.mod", "module jobcoach\n\ngo 1.21\n")
	write(t, root+"/source/cmd/jobcoach/main.go", firstRelease)
	build(t, root+"/source", "./cmd/jobcoach", root+"/old/sbatch")
	write(t, root+"/shim/sbatch", "#!/bin/sh\nexec "+root+"/new/jobcoach-submit sbatch \"$@\"\n")
	write(t, root+"/real/sbatch", "#!/bin/sh\necho submitted \"$@\"\n")
	write(t, root+"/job.sh", "#!/bin/bash\n#SBATCH --mem=4\ntrue\n")
	return root
}

// submitWith runs the first sbatch in some folders, which are all of PATH.
func submitWith(t *testing.T, root, folders string) (stdout, stderr string, status int) {
	path := root + "/" + strings.ReplaceAll(folders, " ", ":"+root+"/")
	first, _, _ := strings.Cut(path, ":")
	// Two copies that took each other for the real command would never end.
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var out, errs strings.Builder
	cmd := exec.CommandContext(ctx, first+"/sbatch", "job.sh")
	cmd.Dir = root
	cmd.Env = []string{"PATH=" + path, "HOME=" + t.TempDir(), "JOBCOACH_CONFIG=" + root + "/config.yaml"}
	cmd.Stdout, cmd.Stderr = &out, &errs
	_ = cmd.Run() // The status tells.
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

func TestTheWrapperAmongItsCopies(t *testing.T) {
	root := installCopies(t)
	write(t, root+"/config.yaml", "wrapper: {deadline: 1m}\n")
	for _, folders := range []string{"new real", "new copy old shim real", "old new real", "old copy new real", "shim old copy real", "new real old"} {
		t.Run(folders, func(t *testing.T) {
			stdout, stderr, status := submitWith(t, root, folders)
			assert.Zero(t, status, stderr)
			assert.Equal(t, "submitted job.sh\n", stdout)
		})
	}
	for _, folders := range []string{"new copy", "new old", "old new", "copy shim old"} {
		t.Run(folders, func(t *testing.T) {
			_, stderr, status := submitWith(t, root, folders)
			assert.Equal(t, 127, status)
			assert.Contains(t, stderr, "the real sbatch is not on PATH")
		})
	}
	t.Run("the jobcoach beside it renews the caches", func(t *testing.T) {
		write(t, root+"/new/jobcoach", "#!/bin/sh\necho \"$1\" >>"+root+"/started\n")
		_, stderr, _ := submitWith(t, root, "new real")
		assert.Contains(t, stderr, "[memory-without-unit]")
		assert.Eventually(t, func() bool {
			started, _ := os.ReadFile(root + "/started")
			return strings.Contains(string(started), "site") && strings.Contains(string(started), submit.RefreshCommand)
		}, time.Minute, 10*time.Millisecond)
	})
}
