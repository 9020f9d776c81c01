package lint

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata, and docs/researchers/rules.md")

// machine lays out testdata/machine.txtar, and returns the options of a
// submission from there. Files in bin, and run, are executable.
func machine(t *testing.T) Options {
	archive, err := txtar.ParseFile("testdata/machine.txtar")
	require.NoError(t, err)
	dir := t.TempDir()
	for _, file := range archive.Files {
		path, mode := filepath.Join(dir, file.Name), os.FileMode(0o600)
		if file.Name == "run" || strings.HasPrefix(file.Name, "bin/") {
			mode = 0o700
		}
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, file.Data, mode))
	}
	site, err := LoadSite(filepath.Join(dir, "site.yaml"))
	require.NoError(t, err)
	return Options{
		Dir: dir, Site: site, NoSuchJob: func(id string) bool { return id != "1234" },
		Env: []string{"HOME=" + dir + "/home", "USER=alice", "PATH=" + dir + "/bin", "MODULEPATH=" + dir + "/modules"},
	}
}

func findingsOf(t *testing.T, id, source string, opts Options) []Finding {
	report, err := Check("job.sh", []byte(source), opts)
	require.NoError(t, err)
	return slices.DeleteFunc(report.Findings, func(f Finding) bool { return f.Rule != id })
}

// TestRules runs testdata/rules/ID.txtar. A section is "bad NAME" or "ok NAME",
// then optionally | and words: "here" for the test machine, a scheduler, or
// arguments. Scripts get a #! line unless one of the words is "raw". The section
// "want" holds the findings of the bad ones, and "file PATH" adds a file to the machine.
func TestRules(t *testing.T) {
	here := machine(t)
	for _, r := range rules {
		t.Run(r.id, func(t *testing.T) {
			path := "testdata/rules/" + r.id + ".txtar"
			archive, err := txtar.ParseFile(path)
			require.NoError(t, err)
			cases, want := archive.Files[:len(archive.Files)-1], &archive.Files[len(archive.Files)-1]
			cases = layOutFiles(t, cases, here.Dir)
			var got strings.Builder
			silent := 0
			for _, c := range cases {
				name, words, _ := strings.Cut(c.Name, " | ")
				source, opts := ruleCase(string(c.Data), strings.Fields(words), here, r.onMachine)
				findings := findingsOf(t, r.id, source, opts)
				if strings.HasPrefix(name, "ok ") {
					silent++
					assert.Empty(t, findings, name)
					continue
				}
				assert.NotEmpty(t, findings, name)
				for _, f := range findings {
					fmt.Fprintf(&got, "%s: %s%d:%d %s: %s; %s\n", name[len("bad "):], fileOf(f), f.Line, f.Column, f.Severity, f.Message, f.Fix)
				}
			}
			assert.True(t, silent > 0 && silent < len(cases), "a rule needs a bad case and a look-alike")
			text := strings.ReplaceAll(got.String(), here.Dir, "DIR")
			if *update {
				want.Data = []byte(text)
				require.NoError(t, os.WriteFile(path, txtar.Format(archive), 0o600))
			} else {
				assert.Equal(t, string(want.Data), text)
			}
		})
	}
}

func fileOf(f Finding) string {
	if f.Path == "" {
		return ""
	}
	return f.Path + ":"
}

// layOutFiles writes the sections that are files, and returns the others.
func layOutFiles(t *testing.T, sections []txtar.File, dir string) (cases []txtar.File) {
	for _, section := range sections {
		name, isFile := strings.CutPrefix(section.Name, "file ")
		if !isFile {
			cases = append(cases, section)
			continue
		}
		path := filepath.Join(dir, name)
		require.NoFileExists(t, path)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, section.Data, 0o700))
		t.Cleanup(func() { require.NoError(t, os.Remove(path)) })
	}
	return cases
}

var hiddenBytes = strings.NewReplacer("␍", "\r", "␀", "\x00", "<BOM>", "\ufeff", "<NBSP>", "\u00a0", "<LATIN1>", "\xe9")

func ruleCase(body string, words []string, here Options, onMachine bool) (source string, opts Options) {
	if onMachine || slices.Contains(words, "here") {
		opts = here
	}
	for _, word := range words {
		switch word {
		case "slurm", "pbs", "torque":
			opts.Scheduler = word
		case "submitting":
			opts.Submitting = true
		case "restarting":
			opts.Restarting = true
		case "here", "raw":
		default:
			opts.Args = append(opts.Args, word)
		}
	}
	if !strings.HasPrefix(body, "#!") && !slices.Contains(words, "raw") {
		body = "#!/bin/bash\n" + body
	}
	return hiddenBytes.Replace(body), opts
}

func TestEachRulesOwnExamples(t *testing.T) {
	here := machine(t)
	for _, r := range Rules() {
		t.Run(r.ID, func(t *testing.T) {
			assert.NotEmpty(t, findingsOf(t, r.ID, r.Bad, here))
			assert.Empty(t, findingsOf(t, r.ID, r.Good, here))
			report, err := Check("good.sh", []byte(r.Good), Options{})
			require.NoError(t, err)
			assert.Empty(t, report.Text())
		})
	}
}

func TestRuleReferenceIsCurrent(t *testing.T) {
	var page strings.Builder
	page.WriteString("# Rules\n\nGenerated from the rules by `go test ./lint -update`; their examples run as tests. `jobcoach explain RULE`\nprints one entry.\n")
	shown := strings.NewReplacer("\r", "␍", "\x00", "␀")
	for _, r := range Rules() {
		note := map[bool]string{false: " `--portable` skips it."}[r.Portable]
		why := strings.NewReplacer("$", `\$`, "*", `\*`, "_", `\_`, "[", `\[`).Replace(r.Why)
		fmt.Fprintf(&page, "\n## %s\n\n%s%s\n\nBad:\n```sh\n%s```\nGood:\n```sh\n%s```\n", r.ID, why, note, shown.Replace(r.Bad), r.Good)
	}
	if *update {
		require.NoError(t, os.WriteFile("../docs/researchers/rules.md", []byte(page.String()), 0o600))
	}
	current, err := os.ReadFile("../docs/researchers/rules.md")
	require.NoError(t, err)
	assert.Equal(t, page.String(), string(current), "run go test ./lint -update")
}
