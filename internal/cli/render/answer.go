package render

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"jobcoach/internal/assistant"
	"jobcoach/internal/text"
)

// Answer writes the assistant's.
func (p Printer) Answer(v assistant.Answer) error {
	if p.AsJSON {
		return p.JSON(v)
	}
	markdown(p.Out, v.Text)
	if len(v.Jobs) > 0 && v.Jobs[0].URL != "" {
		fmt.Fprintf(p.Out, "\nThe page of job %s: %s\n", text.Visible(v.Jobs[0].ID), text.Visible(v.Jobs[0].URL))
	}
	if v.Note != "" {
		p.Problem(errors.New(v.Note))
	}
	return nil
}

// markdown leaves code as it is, to be copied.
func markdown(to io.Writer, answer string) {
	const width = 88
	for i, block := range assistant.Blocks(answer) {
		if i > 0 {
			fmt.Fprintln(to)
		}
		for line := range strings.SplitSeq(block.Text, "\n") {
			if item, isItem := strings.CutPrefix(line, "- "); isItem && !block.IsCode {
				line = "- " + strings.ReplaceAll(text.Wrap(item, width-2), "\n", "\n  ")
			} else if !block.IsCode {
				line = text.Wrap(line, width)
			}
			fmt.Fprintln(to, line)
		}
	}
}
