package rerun

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/script/shell"
)

// checkDisk compares the script with the files as they are now.
func (c *checker) checkDisk() {
	if !c.OnDisk {
		return
	}
	for i, e := range c.effects {
		names, isListed := e.existing()
		switch {
		case !isListed:
		case e.action == spills && len(names) > 0:
			c.danger(e.place, "would find its temporary files %s in the way", e.file)
		case e.action == reads && !e.fresh:
			c.checkInput(e, names, c.effects[:i], c.effects[i+1:])
		}
	}
}

// existing lists the files that a path names. It cannot where a variable is part of it.
func (f file) existing() (names []string, isListed bool) {
	parts := strings.Split(f.path, shell.Glob)
	for i, part := range parts {
		if strings.Contains(part, shell.Unknown) {
			return nil, false
		}
		parts[i] = globEscaper.Replace(part)
	}
	names, err := filepath.Glob(strings.Join(parts, "*"))
	return names, err == nil
}

var globEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)

// checkInput finds an input that is no longer what the first run was given.
func (c *checker) checkInput(input effect, names []string, before, after []effect) {
	mayMakeIt := func(e effect) bool { return e.action == runsUnknown || e.isChange() && e.mayBe(input.file) }
	takesIt := func(e effect) bool { return (e.action == removes || e.action == moves) && e.path == input.path }
	if slices.ContainsFunc(before, mayMakeIt) && !c.read[input.path] {
		return
	}
	if len(names) == 0 && slices.ContainsFunc(after, takesIt) && c.Obstacle == "" {
		c.Obstacle = input.describe("needs %s, which the job has already moved or removed", input.file)
	}
	// As on a node's own disk, which a new run may not get. An index is named by its files' prefix.
	withAnyEnding, _ := input.with(shell.Glob).existing()
	if len(withAnyEnding) == 0 && strings.Contains(input.written, "/") {
		c.doubt(input.place, "reads %s, which cannot be seen from where the monitor runs", input.file)
	}
	// The scheduler gives whole seconds, and a file server has a clock of its own.
	const slack = 2 * time.Second
	for _, name := range names {
		info, err := os.Stat(name)
		if err == nil && info.Mode().IsRegular() && info.ModTime().After(c.Start.Add(slack)) {
			c.danger(input.place, "reads %s, which has changed since the job started", path.Base(name))
		}
	}
}

// checkCopyCanBeReplaced is for cp, which gives a copy the mode of its source. A second cp
// then fails, and leaves the half that the first one wrote.
func (c *checker) checkCopyCanBeReplaced(cmd command, source file) {
	if !c.OnDisk {
		return
	}
	const ownerWrites = 0o200
	names, _ := source.existing()
	for _, name := range names {
		info, err := os.Stat(name)
		if err == nil && info.Mode()&ownerWrites == 0 {
			c.danger(cmd.place, "makes a read-only copy of %s, which a second run could not replace", path.Base(name))
			return
		}
	}
}

// checkCopyLandsInside is for "cp -r a b/". Without b, the first run makes b a copy of a, and
// the second makes b/a.
func (c *checker) checkCopyLandsInside(cmd command, source, target file) {
	if !c.OnDisk || source.isGlob() || c.isExistingDirectory(target) {
		return
	}
	if names, _ := source.in(target).existing(); len(names) == 0 {
		c.doubt(cmd.place, "copies a directory to %s, where a second copy may land inside the first", target)
	}
}

// findOnPath returns the file that a command names, if the job's PATH has it outside the system's folders.
func (c *checker) findOnPath(cmd command) file {
	if strings.Contains(cmd.program.Text, "/") {
		return cmd.fileOf(cmd.program)
	}
	if !c.OnDisk {
		return file{}
	}
	for _, dir := range filepath.SplitList(c.Detail.Env["PATH"]) {
		f := fileAt(cmd.Dir, path.Join(dir, cmd.program.Text))
		if _, err := os.Stat(f.path); err != nil {
			continue
		}
		if isOneOf(dir, "/bin /usr/bin /sbin /usr/sbin") {
			break
		}
		f.written = cmd.program.Text
		return f
	}
	return file{}
}
