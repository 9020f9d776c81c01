// Package render writes the commands' results, as text or JSON.
package render

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"jobcoach/internal/text"
)

// Printer writes results to Out, and remarks on them to Err.
type Printer struct {
	Out, Err io.Writer
	AsJSON   bool
}

// JSON writes any value, whatever the format.
func (p Printer) JSON(value any) error {
	encoder := json.NewEncoder(p.Out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// Problem writes an error, with the program's name before each line.
func (p Printer) Problem(err error) {
	for line := range strings.Lines(strings.TrimSpace(err.Error())) {
		line = strings.TrimSpace(line)
		if line != "" {
			fmt.Fprintln(p.Err, "jobcoach:", text.Visible(line))
		}
	}
}

// IsTerminal reports whether a stream is one.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Verbatim gives a program every byte, and a terminal no control character.
func (p Printer) Verbatim(content []byte) {
	if !IsTerminal(p.Out) {
		fmt.Fprintf(p.Out, "%s", content)
		return
	}
	for line := range strings.Lines(string(content)) {
		fmt.Fprintln(p.Out, text.Visible(strings.TrimSuffix(line, "\n")))
	}
}
