package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// overwrite gives a file new content, and keeps its mode, owner and links.
func overwrite(path string, old, content []byte) error {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return errors.New("cannot be fixed, because it is not a regular file")
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return fmt.Errorf("cannot be fixed: %w", errors.Unwrap(err))
	}
	defer file.Close()
	if replaceAtomically(path, info, content) == nil {
		return nil
	}
	return overwriteInPlace(file, old, content)
}

// replaceAtomically renames a new file over the old one. It changes nothing if that would
// lose a hard link, an ACL or the owner, or if the folder takes no new file.
func replaceAtomically(path string, info os.FileInfo, content []byte) error {
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok || stat.Nlink > 1 || hasAttributes(path) {
		return errors.ErrUnsupported
	}
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	next, err := os.CreateTemp(filepath.Dir(path), ".jobcoach-fix-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(next.Name()) }() // It is gone already if all went well.
	err = errors.Join(writeAll(next, content), next.Chown(int(stat.Uid), int(stat.Gid)), next.Chmod(info.Mode()), next.Close())
	if err != nil {
		return err
	}
	return os.Rename(next.Name(), path)
}

// hasAttributes passes over SELinux's label, which a new file gets too.
func hasAttributes(path string) bool {
	names := make([]byte, 4096)
	size, err := unix.Listxattr(path, names)
	return err == nil && strings.Replace(string(names[:size]), "security.selinux\x00", "", 1) != ""
}

// overwriteInPlace has a copy guard the old content until the new is on disk.
func overwriteInPlace(file *os.File, old, content []byte) error {
	backup, err := os.CreateTemp("", "jobcoach-before-fix-")
	if err != nil {
		return fmt.Errorf("not fixed, because no copy could be made first: %w", err)
	}
	defer backup.Close()
	if err = writeAll(backup, old); err == nil {
		if err = writeAll(file, content); err != nil && writeAll(file, old) != nil {
			return fmt.Errorf("%w; the script as it was is in %s", err, backup.Name())
		}
	}
	return errors.Join(err, os.Remove(backup.Name()))
}

func writeAll(to *os.File, data []byte) error {
	if _, err := to.WriteAt(data, 0); err != nil {
		return err
	}
	return errors.Join(to.Truncate(int64(len(data))), to.Sync())
}
