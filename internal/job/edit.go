package job

import (
	"fmt"
	"strings"

	"jobcoach/internal/text"
)

// Edit is a line of a job script as it is and as it should be. A line to add
// has no Before; one to remove has no After.
type Edit struct {
	Line   int    `json:"line,omitempty"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// Visible returns the edit as it can safely be shown.
func (e Edit) Visible() Edit {
	const maxLength = 200
	return Edit{e.Line, text.Clip(text.Visible(e.Before), maxLength), text.Clip(text.Visible(e.After), maxLength)}
}

// EditsText lays edits out for a terminal.
func EditsText(edits []Edit) string {
	var b strings.Builder
	for _, edit := range edits {
		switch e := edit.Visible(); {
		case e.Before == "":
			fmt.Fprintf(&b, "  add this line: %s\n", e.After)
		case e.After == "":
			fmt.Fprintf(&b, "  remove line %d: %s\n", e.Line, e.Before)
		default:
			fmt.Fprintf(&b, "  %-14s %s\n  change it to:  %s\n", fmt.Sprintf("line %d now:", e.Line), e.Before, e.After)
		}
	}
	return b.String()
}
