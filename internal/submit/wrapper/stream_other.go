//go:build !linux

package wrapper

import (
	"errors"
	"io/fs"
)

func peekStream(fs.FileMode) ([]byte, error) { return nil, errors.ErrUnsupported }
