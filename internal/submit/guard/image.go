package guard

import (
	"encoding/binary"
	"os"
)

// IsAvailable reports whether this build has the guard.
func IsAvailable() bool {
	ours, _ := entryPoints()
	return ours != 0
}

// Image returns the file of this program, changed to start at the guard: a plain go build cannot
// choose its entry point. It is nil where the linker's -E has done so, as in the packages, or nothing can.
func Image(self string) ([]byte, error) {
	if !IsAvailable() {
		return nil, nil
	}
	image, err := os.ReadFile(self)
	if err != nil {
		return nil, err
	}
	const entryOffset = 24 // e_entry in a 64-bit ELF header
	ours, runtimes := entryPoints()
	// Any other entry point is a C library's, or is relative to where the program was loaded.
	if binary.LittleEndian.Uint64(image[entryOffset:]) != runtimes {
		return nil, nil
	}
	binary.LittleEndian.PutUint64(image[entryOffset:], ours)
	return image, nil
}
