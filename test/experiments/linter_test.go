package experiments

import (
	"encoding/csv"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"jobcoach/lint"
)

var (
	labelFile  = flag.String("labels", "testdata/labels/held-out.tsv", "the labelled scripts, for Linter")
	repoFolder = flag.String("repositories", "", "a folder with each labelled repository as OWNER+NAME, at its commit, for Linter")
)

// rulesFor lists the rules that name a kind of defect. A finding of any other rule does not count as finding it.
var rulesFor = map[string]string{
	"idle-cores":       "serial-on-many-cores threads-below-cores ranks-mismatch multi-node-without-launcher duplicate-tasks srun-cores-not-inherited",
	"too-many-threads": "threads-exceed-cores counts-whole-node ranks-mismatch",
	"idle-nodes":       "multi-node-without-launcher ranks-mismatch launcher-misuse serial-on-many-cores",
	"ranks":            "ranks-mismatch duplicate-tasks launcher-misuse conflicting-options multi-node-without-launcher",
	"launcher":         "missing-interpreter launcher-misuse duplicate-tasks ranks-mismatch multi-node-without-launcher gpus-exceed-request",
	"idle-gpu":         "gpu-unused gpu-ids-fixed launcher-misuse duplicate-tasks multi-node-without-launcher",
	"no-gpu":           "gpu-not-requested gpus-exceed-request gpu-ids-fixed gpu-unused launcher-misuse",
	"memory":           "memory-",
	"array":            "array-",
	"directive":        "directive- conflicting-options wrong-scheduler-directive memory-without-unit time-too-short missing-shebang bad-interpreter",
	"variable":         "launcher-misuse wrong-scheduler-variable unset-scheduler-variable cpus-per-node-not-number variable- shell-slip directive-variable",
	"shell":            "shell- broken-continuation bash-syntax-in-sh missing-shebang bad-interpreter missing-interpreter crlf conda-without-hook",
	"path":             "missing-file missing-workdir path-from-script-location unsafe-remove results-left-on-node",
	"background":       "background-without-wait",
	"application":      "application-misuse missing-interpreter bad-argument",
}

type label struct{ repository, script, submitDir, verdict, kind, showsIn, note string }

func readLabels(b *testing.B) (labels []label) {
	file, err := os.Open(*labelFile)
	require.NoError(b, err)
	defer file.Close()
	reader := csv.NewReader(file)
	reader.Comma, reader.LazyQuotes = '\t', true
	rows, err := reader.ReadAll()
	require.NoError(b, err)
	for _, row := range rows[1:] {
		labels = append(labels, label{row[0], row[2], row[3], row[4], row[5], row[6], row[9]})
	}
	return labels
}

var missingCode = regexp.MustCompile(`^the \w+ (\S+\.(py|R|r|jl|sh)) does not exist`)

// alarms lints a script with its repository. The rules on this machine's files are left out, since it is not
// the author's, except where they miss code that the repository itself should hold.
func (l label) alarms(b *testing.B) []lint.Finding {
	top := filepath.Join(*repoFolder, strings.Replace(l.repository, "/", "+", 1))
	path := filepath.Join(top, l.script)
	source, err := os.ReadFile(path)
	require.NoError(b, err)
	opts := lint.Options{Dir: filepath.Join(top, l.submitDir), Env: []string{"HOME=/nonexistent", "USER=nobody"}}
	for _, rule := range lint.Rules() {
		if !rule.Portable && rule.ID != "missing-file" {
			opts.Disable = append(opts.Disable, rule.ID)
		}
	}
	report, err := lint.Check(path, source, opts)
	if other := (*lint.OtherFileError)(nil); errors.As(err, &other) {
		return nil
	}
	require.NoError(b, err)
	return slices.DeleteFunc(report.Findings, func(f lint.Finding) bool {
		code := missingCode.FindStringSubmatch(f.Message)
		// Which folder a script is submitted from is a guess.
		isOfRepository := code != nil && strings.HasPrefix(code[1], top+"/") && !strings.Contains(f.Fix, "which has this file")
		// The labels pass over placeholders, which are there to be filled in.
		return f.Severity == lint.Note || f.Rule == "missing-file" && !isOfRepository || strings.Contains(f.Message, " is a placeholder")
	})
}

func (l label) isNamedBy(f lint.Finding) bool {
	return slices.ContainsFunc(strings.Fields(rulesFor[l.kind]), func(prefix string) bool { return strings.HasPrefix(f.Rule, prefix) })
}

// BenchmarkLinter scores the linter on labelled scripts. With -v, it prints each label that it misses or has findings for.
func BenchmarkLinter(b *testing.B) {
	require.NotEmpty(b, *repoFolder, "name a folder with -repositories")
	hits, totals := map[string]int{}, map[string]int{}
	count := func(group string, isHit bool) {
		totals[group]++
		if isHit {
			hits[group]++
		}
	}
	for _, l := range readLabels(b) {
		alarms := l.alarms(b)
		isFound := slices.ContainsFunc(alarms, l.isNamedBy)
		if l.verdict == "defect" {
			count("defects found", isFound)
			count("of those that show in the "+l.showsIn, isFound)
		} else {
			count(l.verdict+" scripts with an alarm", len(alarms) > 0)
		}
		if testing.Verbose() && (l.verdict == "defect" || len(alarms) > 0) {
			fmt.Printf("%s %s found=%t %s/%s: %s\n", l.verdict, l.kind, isFound, l.repository, l.script, l.note)
			for _, f := range alarms {
				fmt.Printf("\t%s:%d %s: %s\n", filepath.Base(f.Path), f.Line, f.Rule, f.Message)
			}
		}
	}
	for _, group := range []string{
		"defects found", "of those that show in the script", "of those that show in the code", "clean scripts with an alarm", "unsure scripts with an alarm",
	} {
		fmt.Printf("%-34s %3d of %3d, %.1f%%\n", group, hits[group], totals[group], 100*float64(hits[group])/float64(totals[group]))
	}
	b.ReportMetric(0, "ns/op")
}
