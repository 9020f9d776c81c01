package rerun

import (
	"path"
	"strings"

	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
)

// file is a path as far as it is known. It may hold the symbols of a symbolic trace.
type file struct {
	path string
	// dir is the working directory, where the path starts with an unknown value.
	dir string
	// written is how the script gave it.
	written string
}

func fileAt(dir, name string) file {
	f := file{path: shell.Resolve(dir, name), written: name}
	if strings.HasPrefix(name, shell.Unknown) {
		f.dir = dir
	}
	return f
}

func (f file) with(suffix string) file {
	return file{f.path + suffix, f.dir, f.written + suffix}
}

// in returns the file as cp would name it in a directory.
func (f file) in(directory file) file {
	return directory.with("/" + path.Base(f.path))
}

// String shows each unknown part as a star.
func (f file) String() string {
	shown := starred(f.written)
	if strings.Trim(shown, "*/") == "" {
		return "a file"
	}
	return text.Clip(shown, 80)
}

func starred(name string) string {
	var shown strings.Builder
	for name != "" {
		var part string
		part, name = shell.NextPart(name)
		if !strings.HasPrefix(part, shell.Unknown) {
			shown.WriteString(part)
		} else if !strings.HasSuffix(shown.String(), "*") {
			shown.WriteByte('*')
		}
	}
	return shown.String()
}

func (f file) isDevice() bool {
	return strings.HasPrefix(f.path, "/dev/") && !strings.HasPrefix(f.path, "/dev/shm/") || f.written == "-" || f.written == ""
}

func (f file) isKnown() bool { return !strings.Contains(f.path, shell.Unknown) }
func (f file) isGlob() bool  { return strings.Contains(f.path, shell.Glob) }

// isNameless is true where nothing at all is known of the last part of the path.
func (f file) isNameless() bool { return starred(path.Base(f.path)) == "*" }

// isOneValue is false of the parts that stand for another text each time.
func isOneValue(part string) bool {
	return part != shell.Unknown && part != shell.Glob && part != shell.Varying
}

// afterCommonStart drops the start that two paths surely share.
func afterCommonStart(a, b string) (restOfA, restOfB string) {
	for a != "" && b != "" {
		partOfA, nextOfA := shell.NextPart(a)
		partOfB, nextOfB := shell.NextPart(b)
		if partOfA != partOfB || !isOneValue(partOfA) {
			break
		}
		a, b = nextOfA, nextOfB
	}
	return a, b
}

// is reports whether two paths surely name the same file.
func (f file) is(other file) bool {
	if f.path != other.path || f.dir != other.dir {
		return false
	}
	rest, _ := afterCommonStart(f.path, other.path)
	return rest == ""
}

// isUnder reports whether the file surely lies within a directory.
func (f file) isUnder(directory file) bool {
	return strings.HasPrefix(f.path, strings.TrimSuffix(directory.path, "/")+"/")
}

// mayLieIn also counts a name that starts with an unknown value, which may be a relative one.
func (f file) mayLieIn(directory file) bool {
	if f.isUnder(directory) {
		return true
	}
	return f.dir != "" && file{path: f.dir + "/"}.isUnder(directory)
}

// mayBe reports whether two paths could name the same file, if each unknown part can be any text.
func (f file) mayBe(other file) bool {
	a, b := afterCommonStart(f.path, other.path)
	switch {
	case !strings.Contains(a, shell.Unknown):
		return matches(b, a)
	case !strings.Contains(b, shell.Unknown):
		return matches(a, b)
	}
	startOfA, endOfA := shell.KnownEnds(a)
	startOfB, endOfB := shell.KnownEnds(b)
	startsAgree := strings.HasPrefix(startOfA, startOfB) || strings.HasPrefix(startOfB, startOfA)
	endsAgree := strings.HasSuffix(endOfA, endOfB) || strings.HasSuffix(endOfB, endOfA)
	return startsAgree && endsAgree
}

// matches compares a known name with a path with unknown parts.
func matches(pattern, name string) bool {
	start, rest, hasUnknown := strings.Cut(pattern, shell.Unknown)
	if !hasUnknown {
		return pattern == name
	}
	name, found := strings.CutPrefix(name, start)
	for found {
		_, rest = shell.NextPart(shell.Unknown + rest)
		var known string
		known, rest, hasUnknown = strings.Cut(rest, shell.Unknown)
		if !hasUnknown {
			return strings.HasSuffix(name, known)
		}
		_, name, found = strings.Cut(name, known)
	}
	return false
}
