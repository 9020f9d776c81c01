package docsearch

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"jobcoach/internal/text"
)

const (
	maxFileBytes  = 2 << 20
	maxFiles      = 5000
	maxTotalBytes = 64 << 20
)

// readerFor returns nil for a file that is not a page.
func readerFor(name string) func(string) ([]section, error) {
	switch strings.ToLower(path.Ext(name)) {
	case ".md", ".markdown", ".txt", ".text":
		return func(page string) ([]section, error) { return markdownSections(page), nil }
	case ".html", ".htm":
		return htmlSections
	}
	return nil
}

// readFolder hands each page to add, and returns an error for each that it left out.
func readFolder(folder string, add func(path string, sections []section)) (skipped []error, err error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, fmt.Errorf("the folder of pages %s: %w", text.Visible(folder), cause(err))
	}
	defer root.Close()
	skip := func(name string, err error) {
		skipped = append(skipped, fmt.Errorf("%s: %w", text.Visible(filepath.Join(folder, name)), cause(err)))
	}
	files, total := 0, 0
	// Not root.FS(), which refuses names that are not UTF-8.
	err = filepath.WalkDir(folder+string(filepath.Separator), func(full string, file fs.DirEntry, err error) error {
		name, _ := filepath.Rel(folder, full)
		switch {
		case name == ".":
			return err
		case err != nil:
			skip(name, err)
			return nil
		case strings.HasPrefix(file.Name(), ".") && file.IsDir():
			return fs.SkipDir
		case strings.HasPrefix(file.Name(), "."), file.IsDir(), readerFor(name) == nil:
			return nil
		}
		files++
		if files > maxFiles || total > maxTotalBytes {
			skip(name, fmt.Errorf("this file and those after it are past the limit of %d files or %d MiB", maxFiles, maxTotalBytes>>20))
			return fs.SkipAll
		}
		sections, size, err := readPage(root, name)
		total += size
		if err != nil {
			skip(name, err)
			return nil
		}
		add(filepath.ToSlash(name), sections)
		return nil
	})
	return skipped, err
}

func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// readPage goes through root, which refuses a link that leaves the folder.
func readPage(root *os.Root, name string) (sections []section, size int, err error) {
	info, err := root.Stat(name)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, errors.New("it is not a regular file")
	}
	file, err := root.Open(name)
	if err != nil {
		return nil, 0, err
	}
	defer file.Close()
	raw, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return nil, 0, err
	}
	if len(raw) > maxFileBytes {
		return nil, 0, fmt.Errorf("the file is larger than the limit of %d MiB", maxFileBytes>>20)
	}
	sections, err = parsePage(name, raw)
	return sections, len(raw), err
}

func parsePage(name string, raw []byte) ([]section, error) {
	hasBOM := bytes.HasPrefix(raw, []byte("\xff\xfe")) || bytes.HasPrefix(raw, []byte("\xfe\xff")) || bytes.HasPrefix(raw, []byte("\xef\xbb\xbf"))
	var r io.Reader = bytes.NewReader(raw)
	if !hasBOM && !utf8.Valid(raw) {
		r = charmap.Windows1252.NewDecoder().Reader(r)
	}
	page, err := text.ReadAll(r, utf8.UTFMax*len(raw))
	if err != nil {
		return nil, err
	}
	sections, err := readerFor(name)(page)
	stem := strings.NewReplacer("-", " ", "_", " ").Replace(strings.TrimSuffix(path.Base(name), path.Ext(name)))
	for i := range sections {
		sections[i].title = cmp.Or(sections[i].title, stem)
	}
	return sections, err
}
