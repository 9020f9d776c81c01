// Package disk looks at files with the user's own rights, within a budget. A
// hung file system makes it answer "unknown"; it never makes the caller wait.
package disk

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"jobcoach/internal/text"
)

// The budget of one script.
const (
	timeout     = 300 * time.Millisecond
	maxLookups  = 2000
	maxReadSize = 1 << 20
)

// Disk is the file system as one check of one script sees it.
type Disk struct {
	spent   time.Duration
	lookups int
	// timedOut and tooLarge say that an answer was "unknown" because of a limit.
	timedOut, tooLarge bool
	crlf               map[string]bool
}

// Limits describes each part of the budget that ran out.
func (d *Disk) Limits() (limits []string) {
	if d.lookups > maxLookups {
		limits = append(limits, fmt.Sprintf("only the first %d files were looked at", maxLookups))
	}
	if d.timedOut {
		limits = append(limits, fmt.Sprintf("the disk took over %s, so some files were not looked at", timeout))
	}
	if d.tooLarge {
		limits = append(limits, fmt.Sprintf("a file of over %d MiB was not read", maxReadSize>>20))
	}
	return limits
}

func withTimeout[T any](d *Disk, look func() T) (result T) {
	d.lookups++
	d.timedOut = d.timedOut || d.spent >= timeout
	if d.lookups > maxLookups || d.timedOut {
		return result
	}
	done := make(chan T, 1)
	begun := time.Now()
	go func() { done <- look() }()
	select {
	case result = <-done:
	case <-time.After(timeout - d.spent):
		d.timedOut = true
	}
	d.spent += time.Since(begun)
	return result
}

// State is what a path leads to.
type State int

// The states.
const (
	Unknown State = iota
	File
	Folder
	// Special is a device, a pipe or a socket.
	Special
	Missing
	// Forbidden is a path behind a folder that the user may not enter.
	Forbidden
)

// Entry describes a path.
type Entry struct {
	State State
	// At is the first part of the path that is missing, or the folder that is forbidden.
	At                               string
	Unreadable, Unwritable, Unusable bool
}

// Stat examines an absolute path. Unusable is a file that may not be run, or a
// folder that may not be entered.
func (d *Disk) Stat(name string) Entry { return withTimeout(d, func() Entry { return stat(name) }) }

// IsFolder is false where that is unknown.
func (d *Disk) IsFolder(name string) bool { return d.Stat(name).State == Folder }

func stat(name string) Entry {
	info, err := os.Stat(name)
	switch {
	case err == nil:
		// A file system that is read-only here may be writable on compute nodes.
		denied := func(mode uint32) bool { return errors.Is(unix.Access(name, mode), syscall.EACCES) }
		e := Entry{State: Special, At: name, Unreadable: denied(unix.R_OK), Unwritable: denied(unix.W_OK), Unusable: denied(unix.X_OK)}
		if info.IsDir() {
			e.State = Folder
		} else if info.Mode().IsRegular() {
			e.State = File
		}
		return e
	case name == "/" || !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.EACCES) && !errors.Is(err, syscall.ENOTDIR):
		return Entry{}
	}
	parent := stat(path.Dir(name))
	switch {
	case parent.State == Folder && parent.Unusable:
		return Entry{State: Forbidden, At: parent.At}
	case parent.State == Unknown || parent.State == Missing || parent.State == Forbidden:
		return parent
	}
	// A link that leads nowhere here may lead somewhere on a compute node.
	if _, err := os.Lstat(name); err == nil {
		return Entry{}
	}
	return Entry{State: Missing, At: name}
}

// Read returns the text of a regular file of up to 1 MiB.
func (d *Disk) Read(name string) (content string, ok bool) {
	type result struct {
		content               string
		ok, tooLarge, hasCRLF bool
	}
	read := withTimeout(d, func() result {
		info, err := os.Stat(name)
		if err != nil || !info.Mode().IsRegular() {
			return result{}
		}
		file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			return result{}
		}
		defer file.Close()
		if info.Size() > maxReadSize {
			return result{tooLarge: isText(file)}
		}
		var raw bytes.Buffer
		content, err := text.ReadAll(io.TeeReader(file, &raw), maxReadSize)
		if err != nil {
			return result{}
		}
		firstLine, _ := raw.ReadString('\n')
		return result{content: content, ok: true, hasCRLF: strings.HasSuffix(firstLine, "\r\n")}
	})
	if read.hasCRLF {
		if d.crlf == nil {
			d.crlf = map[string]bool{}
		}
		d.crlf[name] = true
	}
	d.tooLarge = d.tooLarge || read.tooLarge
	return read.content, read.ok
}

// HasCRLF reports whether the first line of a file that Read has read ends as on Windows.
func (d *Disk) HasCRLF(name string) bool { return d.crlf[name] }

// isText distinguishes a large text file from a compiled program.
func isText(file io.Reader) bool {
	const head = 1024
	_, err := text.ReadAll(io.LimitReader(file, head), head)
	return err == nil
}

// List returns the names in a folder. It is not ok only if the answer is unknown.
func (d *Disk) List(folder string) (names []string, ok bool) {
	names = withTimeout(d, func() []string {
		entries, err := os.ReadDir(folder)
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
			return nil
		}
		names := make([]string, len(entries))
		for i, entry := range entries {
			names[i] = entry.Name()
		}
		return names
	})
	return names, names != nil
}

// NotOnPath reports whether a command is surely in no folder of a PATH.
func (d *Disk) NotOnPath(command, folders string) bool {
	return folders != "" && withTimeout(d, func() bool {
		for folder := range strings.SplitSeq(folders, ":") {
			if _, err := os.Stat(path.Join(folder, command)); err == nil {
				return false
			}
		}
		return true
	})
}
