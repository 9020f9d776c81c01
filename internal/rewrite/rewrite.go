// Package rewrite fixes or converts a job script, and checks the result. The commands and the assistant both use it.
package rewrite

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/rogpeppe/go-internal/diff"

	"jobcoach/internal/script/convert"
	"jobcoach/internal/script/directive"
	"jobcoach/lint"
)

// Result is a script after fixing or converting.
type Result struct {
	Path string `json:"path"`
	// From and To are the same after fixing.
	From   directive.Dialect `json:"from"`
	To     directive.Dialect `json:"to"`
	Script string            `json:"script"`
	// Diff is a patch, or "" if nothing changed.
	Diff   string          `json:"diff"`
	Before convert.Request `json:"before"`
	After  convert.Request `json:"after"`
	// Fixed holds what was repaired, and Notes what a conversion has to say. Their lines are the original's.
	Fixed []lint.Finding `json:"fixed,omitempty"`
	Notes []convert.Note `json:"notes,omitempty"`
	// Differs says that a conversion could not carry everything over.
	Differs bool `json:"differs"`
	// Report is the linter's on the new script.
	Report lint.Report `json:"report"`
}

// Fix makes the repairs that are certain. Path only labels the result.
func Fix(path string, source []byte, opts lint.Options) (Result, error) {
	if err := lint.Identify(path, source, opts); err != nil {
		return Result{}, fmt.Errorf("%s: %w", path, err)
	}
	fixed, repaired, err := lint.Repair(source, opts)
	if err != nil {
		return Result{}, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	report, err := lint.Check(path, fixed, opts)
	dialect := directive.Dialect(report.Scheduler)
	return Result{
		Path: path, From: dialect, To: dialect, Script: string(fixed), Diff: Patch(path, source, fixed), Fixed: repaired, Report: report,
		Before: convert.RequestOf(string(source), dialect), After: convert.RequestOf(string(fixed), dialect),
	}, err
}

// Convert rewrites a script for another scheduler. The options' Scheduler, if set, is the one that it is written for.
func Convert(path string, source []byte, to directive.Dialect, opts lint.Options) (Result, error) {
	if err := lint.Identify(path, source, opts); err != nil {
		return Result{}, fmt.Errorf("%s: %w", path, err)
	}
	converted, err := convert.Script(source, directive.Dialect(opts.Scheduler), to)
	if err != nil {
		return Result{}, fmt.Errorf("%s: %w", path, err)
	}
	opts.Scheduler = string(to)
	// The job will run on another cluster, of which this one's files and limits say nothing.
	if opts.Installed != string(to) {
		opts = lint.Options{Scheduler: string(to), Disable: opts.Disable, Site: portable(opts.Site)}
	}
	report, err := lint.Check(path, []byte(converted.Script), opts)
	return Result{
		Path: path, From: converted.From, To: to, Script: converted.Script, Diff: Patch(path, source, []byte(converted.Script)),
		Before: converted.Before, After: converted.After, Notes: converted.Notes, Differs: converted.Differs(), Report: report,
	}, err
}

func portable(site *lint.Site) *lint.Site {
	if site == nil {
		return nil
	}
	return &lint.Site{Additions: site.Additions}
}

// Patch returns a unified diff, or "" for equal texts.
func Patch(path string, before, after []byte) string {
	_, patch, _ := bytes.Cut(diff.Diff(path, before, path, after), []byte("\n"))
	return string(patch)
}
