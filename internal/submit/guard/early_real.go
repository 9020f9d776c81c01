//go:build linux && (amd64 || arm64) && !race && !msan && !asan

package guard

import (
	"strings"

	"golang.org/x/sys/unix"
)

var candidate, firstCandidate, settingsPath pathBuffer

// findReal makes the wrapper's choice where the check could not: the command that the settings
// name, else the first on PATH after ours, else the first before it.
func (p *process) findReal() string {
	if configured := p.configured(); isExecutable(configured) && !isJobcoach(configured) {
		return configured
	}
	return p.onPath()
}

func (p *process) onPath() string {
	before := ""
	passedSelf := false
	for rest, more := p.getenv("PATH"), true; more; {
		var folder string
		folder, rest, more = strings.Cut(rest, ":")
		if folder == "" {
			folder = "."
		}
		switch path := candidate.join(folder, "/", p.command); {
		case !isExecutable(path):
		case isJobcoach(path):
			passedSelf = true
		case passedSelf:
			return path
		case before == "":
			before = firstCandidate.join(path)
		}
	}
	return before
}

func isExecutable(path string) bool { return isRegular(stat(path)) && isAllowed(path, unix.X_OK) }

// isJobcoach knows any version of either binary by its build record, and a short script that calls one.
func isJobcoach(path string) bool {
	self, other := stat("/proc/self/exe"), stat(path)
	if self.Dev == other.Dev && self.Ino == other.Ino {
		return true
	}
	file := content(path)
	if !strings.HasPrefix(file, "#!") {
		return strings.Contains(file, "path\tjobcoach/cmd/jobcoach")
	}
	return CallsJobcoach(file)
}

// settingsFile follows the order of package load.
func (p *process) settingsFile() string {
	if named := p.getenv("JOBCOACH_CONFIG"); named != "" {
		return named
	}
	own := settingsPath.join(p.getenv("HOME"), "/.config/jobcoach/config.yaml")
	if folder := p.getenv("XDG_CONFIG_HOME"); folder != "" {
		own = settingsPath.join(folder, "/jobcoach/config.yaml")
	}
	if isAllowed(own, unix.F_OK) {
		return own
	}
	return "/etc/jobcoach/config.yaml"
}

// configured returns wrapper.sbatch or wrapper.qsub, or "".
func (p *process) configured() string {
	file := p.settingsFile()
	value := wrapperSetting(content(file), p.command)
	if value == "" || value[0] == '/' {
		return value
	}
	return candidate.join(file[:strings.LastIndexByte(file, '/')+1], value)
}
