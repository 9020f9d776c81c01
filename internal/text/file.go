package text

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode reads r as UTF-8, or as UTF-16 where a byte-order mark says so.
func Decode(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
}

// ReadAll decodes a whole text file of at most limit bytes, and gives it Unix
// line endings.
func ReadAll(r io.Reader, limit int) (string, error) {
	raw, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return "", pathErr.Err
	}
	if len(raw) > limit {
		return "", fmt.Errorf("the file is larger than the limit of %d KiB", limit>>10)
	}
	decoded, decodeErr := io.ReadAll(Decode(bytes.NewReader(raw)))
	if bytes.IndexByte(decoded, 0) >= 0 {
		return "", errors.New("the file is binary, or UTF-16 without a byte-order mark; save it as UTF-8")
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(decoded)), cmp.Or(err, decodeErr)
}

// ReadToken reads a secret that goes into a header, and so is one word.
func ReadToken(path string) (string, error) {
	const minLength, maxLength = 16, 4096
	content, err := ReadFile(path, maxLength)
	token := strings.TrimSpace(content)
	if err == nil && (len(token) < minLength || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' })) {
		return "", fmt.Errorf("%s must hold one word of %d or more ASCII characters; openssl rand -hex 32 makes one", path, minLength)
	}
	return token, err
}

// ReadFile is ReadAll for a path, which its errors name.
func ReadFile(path string, limit int) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	defer file.Close()
	content, err := ReadAll(file, limit)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return content, nil
}
