package wrapper

import (
	"bytes"
	"cmp"
	"debug/buildinfo"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"jobcoach/internal/config"
	"jobcoach/internal/submit/guard"
)

// findReal returns the command that we stand in for. One that follows us on
// PATH comes first: one before us may be another wrapper, which called us.
func findReal(command, configured string) (string, error) {
	if configured != "" && isExecutable(configured) && !IsJobcoach(configured) {
		return configured, nil
	}
	var before []string
	passedSelf := false
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		switch path := cmp.Or(folder, ".") + "/" + command; {
		case !isExecutable(path):
		case IsJobcoach(path):
			passedSelf = true
		case passedSelf:
			return path, nil
		default:
			before = append(before, path)
		}
	}
	if len(before) == 0 {
		return "", fmt.Errorf("the real %s is not on PATH, so nothing was submitted; add its folder, or set wrapper.%[1]s", command)
	}
	return before[0], nil
}

func realOf(c config.Wrapper, command string) string {
	if command == "sbatch" {
		return c.Sbatch
	}
	return c.Qsub
}

// Place is where a command and our link to it stand on PATH.
type Place struct {
	// Ours is "" if there is no link, and IsFirst says that a shell would take it.
	Real, Ours string
	IsFirst    bool
}

// PlaceOf fails if the real command cannot be found.
func PlaceOf(c config.Wrapper, command string) (p Place, err error) {
	passedOther := false
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		if path := cmp.Or(folder, ".") + "/" + command; p.Ours == "" && isExecutable(path) && IsJobcoach(path) {
			p.Ours, p.IsFirst = path, !passedOther
		} else if isExecutable(path) {
			passedOther = true
		}
	}
	if p.Real, err = findReal(command, realOf(c, command)); err != nil {
		return p, fmt.Errorf("the real %s is not on PATH", command)
	}
	return p, nil
}

func isExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && unix.Access(path, unix.X_OK) == nil
}

// mainPackages are those of every release's programs. None may ever be removed.
var mainPackages = []string{"jobcoach/cmd/jobcoach", "jobcoach/cmd/jobcoach-submit"}

// IsJobcoach knows a link to this program, a copy of any version of either binary, and a
// short script that calls one.
func IsJobcoach(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	self, _ := os.Executable()
	infos := make([]os.FileInfo, 2)
	infos[0], _ = os.Stat(self)
	infos[1], _ = os.Stat(path)
	if !slices.Contains(infos, nil) && os.SameFile(infos[0], infos[1]) {
		return true
	}
	head := make([]byte, guard.ShortScript)
	size, _ := io.ReadFull(file, head)
	if bytes.HasPrefix(head, []byte("#!")) {
		return guard.CallsJobcoach(string(head[:size]))
	}
	build, err := buildinfo.Read(file)
	return err == nil && slices.Contains(mainPackages, build.Path)
}
