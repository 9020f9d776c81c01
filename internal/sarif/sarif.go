// Package sarif turns the linter's reports into SARIF 2.1.0, which code hosts and editors show.
package sarif

import (
	"cmp"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"jobcoach/lint"
)

const (
	schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
	rootID = "%SRCROOT%"
)

// Run is one call of the linter.
type Run struct {
	Version string
	// Dir is the absolute folder that paths are given from.
	Dir     string
	Reports []lint.Report
	// Failures say why other files have no report.
	Failures []error
}

// Log returns what is to be printed as JSON.
func (r Run) Log() Log {
	rules := describeRules()
	results := []result{}
	for _, report := range r.Reports {
		for _, finding := range report.Findings {
			found := r.result(report.Path, finding)
			found.RuleIndex = slices.IndexFunc(rules, func(described rule) bool { return described.ID == finding.Rule })
			results = append(results, found)
		}
	}
	return Log{Schema: schema, Version: "2.1.0", Runs: []run{{
		Tool:               tool{driver{Name: "jobcoach", Version: r.Version, Rules: rules}},
		Invocations:        []invocation{r.invocation()},
		OriginalURIBaseIDs: map[string]artifactLocation{rootID: {URI: fileURI(strings.TrimSuffix(r.Dir, "/") + "/")}},
		ColumnKind:         "unicodeCodePoints",
		Results:            results,
	}}}
}

func describeRules() (rules []rule) {
	for _, r := range lint.Rules() {
		firstSentence, _, _ := strings.Cut(r.Why, ". ")
		rules = append(rules, rule{
			ID:               r.ID,
			ShortDescription: message{Text: strings.TrimSuffix(firstSentence, ".") + "."},
			FullDescription:  message{Text: r.Why},
			Help:             message{Text: r.Why, Markdown: r.Markdown()},
		})
	}
	return rules
}

func (r Run) invocation() invocation {
	call := invocation{ExecutionSuccessful: len(r.Failures) == 0}
	for _, failure := range r.Failures {
		call.Notifications = append(call.Notifications, notification{Level: "error", Message: plain(failure.Error())})
	}
	for _, report := range r.Reports {
		for _, limit := range report.LimitsReached {
			call.Notifications = append(call.Notifications, notification{
				Level:     "warning",
				Message:   plain("not fully checked, a limit was reached: " + limit),
				Locations: []location{r.location(report.Path, region{})},
			})
		}
	}
	return call
}

func (r Run) result(script string, f lint.Finding) result {
	// Code hosts drop a result with no line, as one about the command line would be.
	at := region{max(f.Line, 1), f.Column, f.EndLine, f.EndColumn}
	found := result{
		RuleID:    f.Rule,
		Level:     string(f.Severity),
		Message:   plain(f.Message + "\nFix: " + f.Fix),
		Locations: []location{r.location(cmp.Or(f.Path, script), at)},
	}
	if f.Path != "" {
		caller := r.location(script, region{StartLine: 1})
		caller.Message = plain("the job script that runs this code")
		found.RelatedLocations = []location{caller}
	}
	if len(f.Edits) > 0 {
		change := artifactChange{Artifact: r.artifact(script)}
		for _, e := range f.Edits {
			change.Replacements = append(change.Replacements, replacement{region{e.Line, e.Column, e.EndLine, e.EndColumn}, content{e.Text}})
		}
		found.Fixes = []fix{{Description: plain(f.Fix), Changes: []artifactChange{change}}}
	}
	return found
}

func (r Run) location(path string, at region) location {
	return location{Physical: physicalLocation{r.artifact(path), at}}
}

// artifact is relative within Dir, since a code host knows a file by its path in the repository.
func (r Run) artifact(path string) artifactLocation {
	if !filepath.IsAbs(path) {
		path = filepath.Join(r.Dir, path)
	}
	relative, err := filepath.Rel(r.Dir, path)
	if err != nil || !filepath.IsLocal(relative) {
		return artifactLocation{URI: fileURI(path)}
	}
	return artifactLocation{URI: (&url.URL{Path: relative}).String(), BaseID: rootID}
}

func fileURI(path string) string { return (&url.URL{Scheme: "file", Path: path}).String() }

// In a message, SARIF reads braces as a placeholder and brackets before a parenthesis as a link.
var escaper = strings.NewReplacer("{", "{{", "}", "}}", "](", `\](`)

func plain(text string) message { return message{Text: escaper.Replace(text)} }
