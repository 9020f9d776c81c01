package cache

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// Parsed returns what parse makes of a file, and saves that where the file is large. It is
// parsed anew once it, or this program, has changed.
func Parsed[T any](name, path string, parse func() T) T {
	const large = 4 << 10
	info, err := os.Stat(path)
	if err != nil || info.Size() < large {
		return parse()
	}
	absolute, _ := filepath.Abs(path)
	// A user may switch between several files.
	file, err := For(fmt.Sprintf("%s-%.4x", name, sha256.Sum256([]byte(absolute))))
	if err != nil {
		return parse()
	}
	self, _ := os.Executable()
	// The paths in a result are relative if the file's is.
	version := fmt.Sprintln(path, absolute, versionOf(path), versionOf(self))
	type saved struct {
		Version string
		Value   T
	}
	if last := Read[saved](file); last.Version == version {
		return last.Value
	}
	value := parse()
	_ = file.Write(saved{version, value}) // Without it the file is only parsed again.
	return value
}

// versionOf changes with every write to a file, also one that puts its time back.
func versionOf(path string) string {
	var info unix.Stat_t
	_ = unix.Stat(path, &info) // A missing file has the zero version.
	return fmt.Sprint(info.Ino, info.Size, info.Ctim.Nano())
}
