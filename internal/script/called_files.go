package script

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"jobcoach/internal/script/shell"
)

// Limits on the files that a script calls, and that those call or import.
const (
	maxCalledFiles    = 100
	maxCalledFileSize = 256 << 10
	maxCalledSize     = 2 << 20
)

// Files reads regular text files. It never waits on a pipe or a hung disk.
type Files interface {
	Read(path string) (content string, ok bool)
	IsFolder(path string) bool
}

// CalledFile is a file of code or settings that the script leads to.
type CalledFile struct {
	// Path is absolute. Name is for people, and is relative within the folder of submission.
	Path, Name string
	// FirstLine numbers its first line. Lines are numbered on from the script's own, so a span can be in any file.
	FirstLine int
	Text      string

	lines []string
	// code is set for shell code, in lower case and without comments.
	code string
}

// CalledFiles reads each file once, within the limits.
type CalledFiles struct {
	files Files
	dir   string
	// near lists the folders in which a file is looked for that is not where its path says.
	near []string
	// byPath has nil for a file that could not be read.
	byPath   map[string]*CalledFile
	all      []*CalledFile
	nextLine int
	size     int
	limits   []string
}

func newCalledFiles(how Submitted, scriptLines int) *CalledFiles {
	c := &CalledFiles{files: how.Files, dir: how.Dir, byPath: map[string]*CalledFile{}, nextLine: scriptLines + 1}
	if c.files != nil {
		own := path.Dir(shell.Resolve(how.Dir, how.Path))
		c.near = []string{how.Dir, own, path.Dir(own), path.Dir(path.Dir(own))}
	}
	return c
}

// Open returns the file at an absolute path, or nil.
func (c *CalledFiles) Open(name string) *CalledFile {
	file, wasTried := c.byPath[name]
	if wasTried || c.files == nil || isInstalled(name) {
		return file
	}
	c.byPath[name] = nil
	if len(c.all) == maxCalledFiles || c.size > maxCalledSize {
		c.reachLimit("only the first %d called files, or %d MiB of them, were read", maxCalledFiles, maxCalledSize>>20)
		return nil
	}
	content, ok := c.files.Read(name)
	if !ok {
		return nil
	}
	if len(content) > maxCalledFileSize {
		c.reachLimit("a called file of over %d KiB was not read", maxCalledFileSize>>10)
		return nil
	}
	file = &CalledFile{Path: name, Name: name, FirstLine: c.nextLine, Text: content}
	if relative, err := filepath.Rel(c.dir, name); err == nil && !strings.HasPrefix(relative, "../../") {
		file.Name = relative
	}
	c.nextLine += strings.Count(content, "\n") + 1
	c.size += len(content)
	c.all = append(c.all, file)
	c.byPath[name] = file
	return file
}

// isInstalled is true of a system's or a site's software, which the user cannot fix.
func isInstalled(name string) bool {
	top, _, _ := strings.Cut(strings.TrimPrefix(name, "/"), "/")
	return listed("app apps appl bin cvmfs dev etc proc sbin software sw sys usr", top) || strings.Contains(name, "/site-packages/")
}

// Find returns the file that a word names, seen from a working directory. Where the path starts
// with a variable, or is one of another machine or of a container, the longest end of it that
// exists near the script counts.
func (c *CalledFiles) Find(name shell.Word, dir string) *CalledFile {
	const maxFolders = 4
	if c.files == nil || name.Base() == "" || name.Text == "" {
		return nil
	}
	whole := shell.Resolve(cmp.Or(dir, shell.Unknown), name.Text)
	if !strings.Contains(whole, shell.Unknown) {
		file := c.Open(whole)
		// A script may be checked from another folder than it is submitted from.
		mayBeElsewhere := strings.HasPrefix(c.dir+"/", dir+"/") && !path.IsAbs(name.Text)
		if file != nil || isInstalled(whole) || !mayBeElsewhere && c.files.IsFolder(path.Dir(whole)) {
			return file
		}
	}
	folders := c.near
	if caller := c.At(name.Span.Line); caller != nil {
		folders = append(slices.Clone(folders), path.Dir(caller.Path))
	}
	parts := strings.Split(whole, "/")
	first := max(len(parts)-1-maxFolders, 0)
	for i, part := range parts {
		if part == "" || strings.Contains(part, shell.Unknown) {
			first = max(first, i+1)
		}
	}
	for ; first < len(parts); first++ {
		for _, folder := range folders {
			if file := c.Open(path.Join(folder, path.Join(parts[first:]...))); file != nil {
				return file
			}
		}
	}
	return nil
}

// At returns the file that holds a line, or nil if that is the script's own.
func (c *CalledFiles) At(line int) *CalledFile {
	for _, file := range slices.Backward(c.all) {
		if line >= file.FirstLine {
			return file
		}
	}
	return nil
}

// Limits describes each limit that kept a file from being read.
func (c *CalledFiles) Limits() []string { return c.limits }

func (c *CalledFiles) reachLimit(format string, args ...any) {
	if limit := fmt.Sprintf(format, args...); !slices.Contains(c.limits, limit) {
		c.limits = append(c.limits, limit)
	}
}

func (c *CalledFiles) line(number int) string {
	file := c.At(number)
	if file == nil || number-file.FirstLine >= len(file.Lines()) {
		return ""
	}
	return file.Lines()[number-file.FirstLine]
}

// Lines are without their endings.
func (f *CalledFile) Lines() []string {
	if f.lines == nil {
		f.lines = strings.Split(f.Text, "\n")
	}
	return f.lines
}

func (c *CalledFiles) mentions(word string) bool {
	return slices.ContainsFunc(c.all, func(file *CalledFile) bool { return strings.Contains(file.code, word) })
}

// ShellLines yields the lines of the script and of the shell scripts that it calls, by their numbers.
func (s *Script) ShellLines(yield func(number int, line string) bool) {
	own := &CalledFile{FirstLine: 1, lines: s.Lines, code: s.code}
	for _, file := range append([]*CalledFile{own}, s.Called.all...) {
		if file.code == "" {
			continue
		}
		for i, line := range file.Lines() {
			if !yield(file.FirstLine+i, line) {
				return
			}
		}
	}
}

// ShellFiles returns the called files that a shell runs.
func (c *CalledFiles) ShellFiles() []*CalledFile {
	return slices.DeleteFunc(slices.Clone(c.all), func(file *CalledFile) bool { return file.code == "" })
}

// LastLineOfFile returns the last line of the script or called file that holds a line.
func (s *Script) LastLineOfFile(line int) int {
	if file := s.Called.At(line); file != nil {
		return file.FirstLine + len(file.Lines()) - 1
	}
	return len(s.Lines)
}
