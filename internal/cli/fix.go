package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"

	"github.com/rogpeppe/go-internal/diff"

	"jobcoach/internal/text"
	"jobcoach/lint"
)

// fix makes or shows the certain repairs, and returns the script as it then is.
func (a *cli) fix(path string, source []byte, opts lint.Options, onlyShow bool) ([]byte, error) {
	if err := lint.Identify(path, source, opts); err != nil {
		return nil, err
	}
	fixed, err := lint.Fix(source, opts)
	switch {
	case err != nil:
		return nil, errors.Unwrap(err)
	case onlyShow:
		_, patch, _ := bytes.Cut(diff.Diff(path, source, path, fixed), []byte("\n"))
		a.print().Verbatim(patch)
		return source, nil
	case path == "-" && a.format != "text":
		return nil, fmt.Errorf("--fix prints the script, so it does not go with --format %s", a.format)
	case path == "-":
		a.print().Verbatim(fixed)
	case !bytes.Equal(fixed, source):
		if err := rewrite(path, source, fixed); err != nil {
			return nil, err
		}
		fmt.Fprintln(a.stderr, "fixed", text.Visible(path))
	}
	return fixed, nil
}

// rewrite changes a file in place, which keeps its mode, owner and links. A
// copy guards the old content until the new is on disk.
func rewrite(path string, old, content []byte) error {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return errors.New("cannot be fixed, because it is not a regular file")
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return fmt.Errorf("cannot be fixed: %w", errors.Unwrap(err))
	}
	defer file.Close()
	backup, err := os.CreateTemp("", "jobcoach-before-fix-")
	if err != nil {
		return fmt.Errorf("not fixed, because no copy could be made first: %w", err)
	}
	defer backup.Close()
	write := func(to *os.File, data []byte) error {
		if _, err := to.WriteAt(data, 0); err != nil {
			return err
		}
		return errors.Join(to.Truncate(int64(len(data))), to.Sync())
	}
	if err = write(backup, old); err == nil {
		if err = write(file, content); err != nil && write(file, old) != nil {
			return fmt.Errorf("%w; the script as it was is in %s", err, backup.Name())
		}
	}
	return errors.Join(err, os.Remove(backup.Name()))
}
