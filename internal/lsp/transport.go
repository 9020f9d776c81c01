package lsp

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// maxMessageSize holds the largest script, even if JSON has to escape each of its bytes.
const maxMessageSize = 32 << 20

// errTooLarge is for a message that was passed over; the next can still be read.
var errTooLarge = fmt.Errorf("a message of over %d MiB was ignored", maxMessageSize>>20)

// readMessage returns the next message's body, or io.EOF after the last.
func readMessage(r *bufio.Reader) ([]byte, error) {
	length, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	if length > maxMessageSize {
		if _, err := io.CopyN(io.Discard, r, length); err != nil {
			return nil, err
		}
		return nil, errTooLarge
	}
	body, err := io.ReadAll(io.LimitReader(r, length))
	if err == nil && int64(len(body)) < length {
		return nil, errors.New("the input ends within a message")
	}
	return body, err
}

// readHeader returns the length of the body. The reader's buffer limits a line's length.
func readHeader(r *bufio.Reader) (int64, error) {
	length := int64(-1)
	for {
		raw, err := r.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return 0, err
		}
		line := strings.TrimSpace(string(raw))
		name, value, isField := strings.Cut(line, ":")
		switch {
		case line == "" && length >= 0:
			return length, nil
		case !isField || err != nil:
			return 0, errors.New("a message has no Content-Length header; this command is for an editor's language client")
		case strings.EqualFold(name, "Content-Length"):
			if length, err = strconv.ParseInt(strings.TrimSpace(value), 10, 64); err != nil {
				return 0, fmt.Errorf("a message's Content-Length: %w", err)
			}
		}
	}
}

func writeMessage(w io.Writer, fields map[string]any) error {
	fields["jsonrpc"] = "2.0"
	body, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "Content-Length: %d\r\n\r\n%s", len(body), body)
	return err
}
