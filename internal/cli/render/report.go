package render

import (
	"fmt"
	"io"

	"jobcoach/internal/advice/report"
)

// Report is a user's month or the cluster's.
type Report interface {
	Page() report.Page
	CSV(io.Writer) error
}

// Report writes one.
func (p Printer) Report(r Report, asCSV bool) error {
	switch {
	case p.AsJSON:
		return p.JSON(r)
	case asCSV:
		return r.CSV(p.Out)
	}
	_, err := fmt.Fprint(p.Out, r.Page().Text())
	return err
}
