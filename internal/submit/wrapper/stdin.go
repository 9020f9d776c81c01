package wrapper

import (
	"io"
	"os"

	"jobcoach/internal/script"
)

// peekStdin returns the script on stdin and leaves it there, so that no fault of ours can lose it.
// It returns nothing for a terminal: someone is typing, and should be talking to the real command.
func peekStdin() ([]byte, error) {
	info, err := os.Stdin.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return peekStream(info.Mode())
	}
	offset, err := os.Stdin.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil, err
	}
	return script.Read(io.NewSectionReader(os.Stdin, offset, script.MaxSize+1))
}
