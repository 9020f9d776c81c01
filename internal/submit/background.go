package submit

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"jobcoach/internal/script/directive"
	"jobcoach/internal/submit/cache"
	"jobcoach/internal/submit/guard"
)

const noSettings = os.DevNull

// Finder returns the path of the full jobcoach, which renews the caches.
type Finder func() (string, error)

// FindJobcoach looks beside this program, then where the calccpu that was installed with it leads, and then on PATH.
func FindJobcoach() (string, error) {
	if self, err := os.Executable(); err == nil {
		folder := filepath.Dir(self)
		if path, err := exec.LookPath(filepath.Join(folder, "jobcoach")); err == nil {
			return path, nil
		}
		if path, err := filepath.EvalSymlinks(filepath.Join(folder, "calccpu")); err == nil && strings.HasPrefix(filepath.Base(path), "jobcoach") {
			return path, nil
		}
	}
	return exec.LookPath("jobcoach")
}

// start runs jobcoach in a process that outlives the submission, and holds none of its streams.
// If that fails, the caches only grow old.
func (find Finder) start(args ...string) {
	path, err := find()
	if err != nil || hasFewProcesses() {
		return
	}
	cmd := &exec.Cmd{Path: path, Args: append([]string{"jobcoach"}, args...), Dir: "/", SysProcAttr: &syscall.SysProcAttr{Setsid: true}}
	// Each cache is of the cluster that its arguments name, and else of this machine's.
	cmd.Env = append(guard.WithoutRuntimeSettings(os.Environ()), "SLURM_CLUSTERS=")
	_ = cmd.Start()
}

// hasFewProcesses is true where a refresh could take the threads that the real command needs.
func hasFewProcesses() bool {
	const plenty = 128
	var limit unix.Rlimit
	return unix.Getrlimit(unix.RLIMIT_NPROC, &limit) == nil && limit.Cur < plenty
}

func (find Finder) refreshLimits(dialect directive.Dialect, _ cache.File) {
	find.start("site", "--config", noSettings, "--scheduler", string(dialect))
}
