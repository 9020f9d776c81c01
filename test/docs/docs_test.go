// Package docs tests the manual's examples and links.
package docs

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"mvdan.cc/sh/v3/syntax"

	"jobcoach/internal/app"
	"jobcoach/internal/cli"
	"jobcoach/internal/config"
	"jobcoach/internal/config/yamlfile"
	"jobcoach/internal/site"
)

// pages returns each page's text by its path.
func pages(t *testing.T) map[string]string {
	paths, err := filepath.Glob("*/*.md")
	require.NoError(t, err)
	all := map[string]string{}
	for _, path := range append(paths, "../README.md", "../CHANGELOG.md", "../CONTRIBUTING.md") {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		all[path] = string(content)
	}
	return all
}

var block = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")

func blocks(page, language string) (found []string) {
	for _, m := range block.FindAllStringSubmatch(page, -1) {
		if m[1] == language {
			found = append(found, m[2])
		}
	}
	return found
}

func TestEveryYAMLExampleLoads(t *testing.T) {
	count := 0
	for path, page := range pages(t) {
		for _, example := range blocks(page, "yaml") {
			// Another program's file says whose it is in its first line.
			count++
			if yamlfile.Parse(path, example, &site.Site{}) != nil && !strings.HasPrefix(example, "# ") {
				assert.NoError(t, yamlfile.Parse(path, example, &config.Config{}, app.SettingsChecks...), example)
			}
		}
	}
	assert.Greater(t, count, 5)
}

// calls returns the arguments of each call of jobcoach in a shell example.
func calls(t *testing.T, example string) (all [][]string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(example), "")
	require.NoError(t, err, example)
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok {
			var words []string
			for _, word := range call.Args {
				var written strings.Builder
				require.NoError(t, syntax.NewPrinter().Print(&written, word))
				words = append(words, strings.Trim(written.String(), `'"`))
			}
			at := slices.IndexFunc(words, func(w string) bool { return w == "jobcoach" || w == "./cmd/jobcoach" })
			afterSudo := at == 1 && words[0] == "sudo"
			afterGoRun := at == 2 && words[1] == "run"
			if at == 0 || afterSudo || afterGoRun {
				all = append(all, words[at+1:])
			}
		}
	}
	return all
}

func run(args ...string) (status int, output string) {
	var out strings.Builder
	return cli.Main(append([]string{"jobcoach", "--config", os.DevNull}, args...), strings.NewReader(""), &out, &out), out.String()
}

var (
	inline      = regexp.MustCompile("`jobcoach ([a-z][a-z-]*)([^`]*)`")
	longOption  = regexp.MustCompile(`(?:^|\s)(--[a-z-]+)`)
	needsNoSite = []string{"demo", "explain", "version", "eval"}
)

// runnable leaves an example that needs no cluster, file or server as it is. The rest only ask for their help.
func runnable(args []string) []string {
	if !slices.Contains(needsNoSite, args[0]) || len(args) > 2 || slices.Contains(args, "--serve") {
		return slices.Insert(slices.Clone(args), 1, "--help")
	}
	return args
}

func TestEveryCommandInAnExampleExistsWithItsFlags(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	ran := 0
	for path, page := range pages(t) {
		for _, example := range blocks(page, "sh") {
			if strings.HasPrefix(example, "#!") || path == "researchers/rules.md" {
				continue // a job script, which the linter's tests run
			}
			for _, args := range calls(t, example) {
				if args[0] == "sbatch" || args[0] == "qsub" {
					continue
				}
				ran++
				status, output := run(runnable(args)...)
				assert.Zero(t, status, "%s: %q: %s", path, args, output)
			}
		}
		for _, m := range inline.FindAllStringSubmatch(page, -1) {
			if m[1] == "sbatch" || m[1] == "qsub" || m[1] == "disable" {
				continue
			}
			sub, _, _ := strings.Cut(strings.TrimSpace(m[2]), " ")
			status, help := run(m[1], "--help")
			if strings.Contains(help, "Available Commands") && !strings.ContainsAny(sub, `|\`) {
				_, help = run(m[1], sub, "--help")
			}
			assert.Zero(t, status, "%s: %s", path, m[0])
			own, _, _ := strings.Cut(m[2], " -- ")
			for _, option := range longOption.FindAllStringSubmatch(own, -1) {
				assert.Contains(t, help, option[1], "%s: %s", path, m[0])
			}
		}
	}
	assert.Greater(t, ran, 10)
}

var (
	link    = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.*)$`)
	dropped = regexp.MustCompile(`[^\w -]`)
)

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	for path, page := range pages(t) {
		for _, m := range link.FindAllStringSubmatch(block.ReplaceAllString(page, ""), -1) {
			target := path
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(path), m[1])
			}
			_, err := os.Stat(target)
			assert.NoError(t, err, path)
			if m[2] == "" {
				continue
			}
			content, _ := os.ReadFile(target)
			assert.True(t, slices.ContainsFunc(heading.FindAllStringSubmatch(string(content), -1), func(h []string) bool {
				return strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == m[2]
			}), "%s: %s", path, m[0])
		}
	}
}
