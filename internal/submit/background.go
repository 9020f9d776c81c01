package submit

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"jobcoach/internal/script/directive"
	"jobcoach/internal/submit/cache"
)

const noSettings = os.DevNull

// Finder returns the path of the full jobcoach, which renews the caches.
type Finder func() (string, error)

// FindJobcoach looks beside this program, and then on PATH.
func FindJobcoach() (string, error) {
	if self, err := os.Executable(); err == nil {
		if path, err := exec.LookPath(filepath.Join(filepath.Dir(self), "jobcoach")); err == nil {
			return path, nil
		}
	}
	return exec.LookPath("jobcoach")
}

// start runs jobcoach in a process that outlives the submission, and holds none of its streams.
// If that fails, the caches only grow old.
func (find Finder) start(args ...string) {
	path, err := find()
	if err != nil {
		return
	}
	cmd := &exec.Cmd{Path: path, Args: append([]string{"jobcoach"}, args...), Dir: "/", SysProcAttr: &syscall.SysProcAttr{Setsid: true}}
	// Each cache is of the cluster that its arguments name, and else of this machine's.
	cmd.Env = append(os.Environ(), "SLURM_CLUSTERS=")
	_ = cmd.Start()
}

func (find Finder) refreshLimits(dialect directive.Dialect, _ cache.File) {
	find.start("site", "--config", noSettings, "--scheduler", string(dialect))
}
