package render

import (
	"fmt"

	"jobcoach/internal/submit/install"
	"jobcoach/internal/text"
)

// Installed lists what an installation put in place.
func (p Printer) Installed(r install.Result) error {
	if p.AsJSON {
		return p.JSON(r)
	}
	for _, f := range r.Files {
		how := "a link to"
		if f.IsCopy {
			how = "a copy of"
		}
		fmt.Fprintf(p.Out, "%s: %s %s\n", text.Visible(f.Path), how, text.Visible(f.Source))
	}
	for _, note := range r.Notes {
		fmt.Fprintln(p.Err, "jobcoach:", text.Visible(note))
	}
	return nil
}
