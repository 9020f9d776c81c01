package render

import (
	"fmt"
	"strings"

	"github.com/goccy/go-yaml"

	"jobcoach/internal/app"
	"jobcoach/internal/doctor/check"
	"jobcoach/internal/site"
	"jobcoach/internal/text"
)

// Checks lists the doctor's findings.
func (p Printer) Checks(found []check.Finding) error {
	if p.AsJSON {
		return p.JSON(map[string]any{"checks": found})
	}
	const margin, width = 21, 100
	hanging := func(words string) string {
		return strings.ReplaceAll(text.Wrap(text.Visible(strings.Join(strings.Fields(words), " ")), width-margin), "\n", "\n"+strings.Repeat(" ", margin))
	}
	for _, f := range found {
		status := string(f.Status)
		if f.Status == check.Failed {
			status = "FAILED"
		}
		fmt.Fprintf(p.Out, "%-8s %-11s %s\n", status, f.Check, hanging(f.Detail))
		lead := "fix: "
		if f.Status == check.OK {
			lead = "to see more, an admin can "
		}
		if f.Remedy != "" {
			fmt.Fprintf(p.Out, "%*s%s\n", margin, "", hanging(lead+f.Remedy))
		}
	}
	return nil
}

// NewFiles reports what jobcoach init wrote.
func (p Printer) NewFiles(files []app.NewFile) error {
	result := map[string][]string{"written": {}, "kept": {}}
	for _, file := range files {
		outcome, format := "written", "Wrote %s.\n"
		if file.Existed {
			outcome, format = "kept", "Left %s as it is: it exists.\n"
		}
		result[outcome] = append(result[outcome], file.Path)
		if !p.AsJSON {
			fmt.Fprintf(p.Out, format, text.Visible(file.Path))
		}
	}
	if p.AsJSON {
		return p.JSON(result)
	}
	return nil
}

// Limits writes a site file.
func (p Printer) Limits(limits site.Limits) (err error) {
	out := []byte(limits.YAML())
	if p.AsJSON {
		out, err = yaml.YAMLToJSON(out)
	}
	fmt.Fprintf(p.Out, "%s", out)
	return err
}
