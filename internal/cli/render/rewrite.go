package render

import (
	"fmt"

	"jobcoach/internal/rewrite"
	"jobcoach/internal/text"
)

// Converted prints the new script or a patch, and on Err all that is said of it.
func (p Printer) Converted(r rewrite.Result, asPatch bool) error {
	if p.AsJSON {
		return p.JSON(r)
	}
	if asPatch {
		p.Verbatim([]byte(r.Diff))
	} else {
		p.Verbatim([]byte(r.Script))
	}
	for _, n := range r.Notes {
		kind := "note"
		if n.Differs {
			kind = "to do"
		}
		fmt.Fprintf(p.Err, "%s: %s: %s\n", lineOf(r.Path, n.Line), kind, n.Message)
	}
	if r.From != r.To {
		fmt.Fprintf(p.Err, "\n%-7s %s\n%-7s %s\n", r.From.Title()+":", r.Before, r.To.Title()+":", r.After)
	}
	report := r.Report
	report.Path = "new script"
	if findings := report.Text(); findings != "" {
		fmt.Fprint(p.Err, "\n"+findings)
	}
	if r.Differs {
		fmt.Fprintln(p.Err, `The job is not yet the same: see each "to do" above before you submit it.`)
	}
	return nil
}

// Fixed prints a patch, and on Err what it fixes and what is left.
func (p Printer) Fixed(r rewrite.Result, isWritten bool) error {
	if p.AsJSON {
		return p.JSON(r)
	}
	p.Verbatim([]byte(r.Diff))
	for _, f := range r.Fixed {
		fmt.Fprintf(p.Err, "%s: %s [%s]\n  fix: %s\n", lineOf(r.Path, f.Line), f.Message, f.Rule, f.Fix)
	}
	if r.Before != r.After {
		fmt.Fprintf(p.Err, "\nBefore: %s\nAfter:  %s\n", r.Before, r.After)
	}
	if len(r.Fixed) > 0 {
		fmt.Fprintln(p.Err)
	}
	left := r.Report.Text()
	if left != "" && r.Diff != "" {
		fmt.Fprintln(p.Err, "Left for you, with the lines of the fixed script:")
	}
	fmt.Fprint(p.Err, left)
	fmt.Fprintln(p.Err, fixSummary(r, isWritten))
	return nil
}

func fixSummary(r rewrite.Result, isWritten bool) string {
	left := text.Count(len(r.Report.Findings), "finding") + " left for you"
	switch {
	case r.Diff == "" && len(r.Report.Findings)+len(r.Report.LimitsReached) == 0:
		return "Nothing to fix."
	case r.Diff == "":
		return "No fix is certain; " + left + "."
	case isWritten:
		return fmt.Sprintf("Fixed %s in %s; %s.", text.Count(len(r.Fixed), "finding"), text.Visible(r.Path), left)
	}
	return fmt.Sprintf("The patch fixes %s; %s. Nothing was changed: --write does that.", text.Count(len(r.Fixed), "finding"), left)
}

func lineOf(path string, line int) string {
	if line == 0 {
		return text.Visible(path)
	}
	return fmt.Sprint(text.Visible(path), ":", line)
}
