// Package checked is a user's log of the scripts that were checked at submission. The monitor
// reads it, so that it mails no error that its owner has already been shown.
package checked

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// longestLog is some 15,000 submissions. The log before it is kept too.
const longestLog = 256 << 10

// wrapHeader is what sbatch puts before the command of --wrap.
const wrapHeader = "#!/bin/sh\n# This script was created by sbatch --wrap.\n"

// Digest names a script, whether it is as submitted or as the scheduler gives it back.
func Digest(script string) string {
	sum := sha256.Sum256([]byte(strings.TrimSpace(strings.TrimPrefix(script, wrapHeader))))
	return hex.EncodeToString(sum[:8])
}

// Files returns the logs under a home folder, which hold a digest on each line. They do not follow
// XDG_CACHE_HOME, which the monitor cannot know.
func Files(home string) (current, old string) {
	current = filepath.Join(home, ".cache", "jobcoach", "checked")
	return current, current + ".old"
}

// Note adds a script to this user's log.
func Note(script string) error {
	home, err := os.UserHomeDir()
	if err != nil {
		return err
	}
	current, old := Files(home)
	if info, err := os.Stat(current); err != nil {
		_ = os.MkdirAll(filepath.Dir(current), 0o700) // The open tells.
	} else if info.Size() > longestLog {
		_ = os.Rename(current, old)
	}
	file, err := os.OpenFile(current, os.O_WRONLY|os.O_APPEND|os.O_CREATE|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(Digest(script) + "\n")
	return errors.Join(err, file.Close())
}
