// Package install puts the wrapper and its companions into a folder.
package install

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"jobcoach/internal/submit/guard"
	"jobcoach/internal/submit/wrapper"
	"jobcoach/internal/text"
)

// File is one that was put in place.
type File struct {
	Path string `json:"path"`
	// Source is the program that it links to, or is a copy of.
	Source string `json:"source"`
	IsCopy bool   `json:"copy,omitempty"`
}

// Result is what an installation did.
type Result struct {
	Files []File `json:"files"`
	// Notes say where it falls short, and what would help.
	Notes []string `json:"notes,omitempty"`
}

// WrapperCommand is the argument at which jobcoach-submit calls Wrapper.
const WrapperCommand = "install-wrapper"

// Into installs a submit command, calccpu and calcmem. It replaces only files of ours.
func Into(ctx context.Context, folder, command string) (r Result, _ error) {
	self, err := os.Executable()
	if err != nil {
		return r, err
	}
	if folder, err = filepath.Abs(folder); err != nil {
		return r, err
	}
	for _, name := range []string{command, "calccpu", "calcmem"} {
		if path := filepath.Join(folder, name); !isReplaceable(path) {
			return r, fmt.Errorf("%s is another program, so nothing was installed; name a folder that comes before it on PATH", path)
		}
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return r, err
	}
	if err := r.addWrapper(ctx, self, filepath.Join(folder, command)); err != nil {
		return r, err
	}
	for _, name := range []string{"calccpu", "calcmem"} {
		path := filepath.Join(folder, name)
		if err := link(self, path); err != nil {
			return r, err
		}
		r.Files = append(r.Files, File{Path: path, Source: self})
	}
	if first, _ := exec.LookPath(command); first != r.Files[0].Path {
		r.note("to have scripts checked, put the folder first on PATH, also in your ~/.profile: export PATH=" + text.ShellWord(folder) + ":$PATH")
	}
	return r, nil
}

func isReplaceable(path string) bool {
	if _, err := os.Lstat(path); err != nil {
		return true // If it cannot be written either, the write says why.
	}
	_, err := os.Stat(path)
	target, _ := os.Readlink(path)
	leadsToRemovedRelease := errors.Is(err, fs.ErrNotExist) && strings.HasPrefix(filepath.Base(target), "jobcoach")
	return leadsToRemovedRelease || wrapper.IsJobcoach(path)
}

// addWrapper leaves the work to the small binary, since only a program knows where its own guard is.
func (r *Result) addWrapper(ctx context.Context, self, path string) error {
	source, err := exec.LookPath(filepath.Join(filepath.Dir(self), "jobcoach-submit"))
	if err != nil {
		source, err = exec.LookPath("jobcoach-submit")
	}
	if err == nil {
		err = askToInstall(ctx, source, path)
	}
	if err != nil {
		if err := Wrapper(path); err != nil {
			return err
		}
		source = self
		r.note("no jobcoach-submit of this release is beside jobcoach, so each submission starts the large binary; build it and install again")
	}
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	r.Files = append(r.Files, File{Path: path, Source: source, IsCopy: info.Mode().IsRegular()})
	if !guard.IsAvailable() {
		r.note("this build cannot submit where Go cannot start, as under ulimit -v; that needs a plain build for Linux on amd64 or arm64")
	}
	return nil
}

func (r *Result) note(line string) { r.Notes = append(r.Notes, line) }

func askToInstall(ctx context.Context, program, path string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	return exec.CommandContext(ctx, program, WrapperCommand, path).Run()
}

// Wrapper puts this program at a path: as a link if it starts at the guard already or never can, and else as a copy that does.
func Wrapper(path string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if !isReplaceable(path) {
		return fmt.Errorf("%s is another program", path)
	}
	image, err := guard.Image(self)
	if err != nil {
		return err
	}
	if image == nil {
		return link(self, path)
	}
	return replace(path, func(partial string) error {
		// All who can enter the folder may submit, whatever the umask.
		return errors.Join(os.WriteFile(partial, image, 0o700), os.Chmod(partial, 0o755))
	})
}

func link(target, path string) error {
	if filepath.Dir(target) == filepath.Dir(path) {
		target = filepath.Base(target) // The folder can then be moved.
	}
	return replace(path, func(partial string) error { return os.Symlink(target, partial) })
}

// replace takes one step, since someone may be submitting.
func replace(path string, create func(partial string) error) error {
	partial := fmt.Sprintf("%s.%d.new", path, os.Getpid())
	defer os.RemoveAll(partial)
	if err := create(partial); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return os.Rename(partial, path)
}
