package deploy

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type packagedFile struct{ Src, Dst, Type string }

func packaged(t *testing.T) []packagedFile {
	t.Helper()
	var spec struct{ Contents []packagedFile }
	readYAML(t, "package/nfpm.yaml", &spec)
	require.NotEmpty(t, spec.Contents)
	return spec.Contents
}

func TestThePackageHasItsSourcesAndTurnsNothingOn(t *testing.T) {
	for _, f := range packaged(t) {
		switch {
		case f.Type == "symlink":
			assert.Contains(t, []string{"/usr/bin/jobcoach", "/usr/bin/jobcoach-submit"}, path.Join(path.Dir(f.Dst), f.Src), f.Dst)
		case f.Type == "" && !strings.HasPrefix(f.Src, "dist/"):
			assert.FileExists(t, "../"+f.Src)
		}
		assert.NotContains(t, []string{"/usr/bin/sbatch", "/usr/bin/qsub"}, f.Dst)
		// A file in /etc or /var would take effect at once, or go at a removal.
		assert.True(t, strings.HasPrefix(f.Dst, "/usr/") || f.Type == "dir", f.Dst)
	}
}

func TestPathsThatPeopleAreToldOfAreInThePackage(t *testing.T) {
	files := packaged(t)
	ours := regexp.MustCompile(`/usr/(?:bin|lib|share|share/doc)/jobcoach[\w/.-]*\w`)
	for _, source := range []string{
		"../docs/admins/install.md", "../docs/researchers/workflows.md", "../internal/doctor/submission.go",
		"../docs/admins/submission.md", "slurm/cli_filter.lua", "slurm/job_submit.lua", "pbs/queuejob.py",
		"package/profile.sh", "systemd/jobcoach.service", "systemd/jobcoach-agent.service",
	} {
		named := ours.FindAllString(readFile(t, source), -1)
		assert.NotEmpty(t, named, source)
		for _, name := range named {
			if page, isPage := strings.CutPrefix(name, "/usr/share/doc/jobcoach/"); isPage {
				assert.FileExists(t, "../"+page, source)
			} else {
				assert.True(t, slices.ContainsFunc(files, func(f packagedFile) bool { return f.Dst == name }), "%s names %s", source, name)
			}
		}
	}
}

// standIns returns a folder of programs that print their arguments.
func standIns(t *testing.T, names ...string) string {
	t.Helper()
	folder := t.TempDir()
	for _, name := range names {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte("#!/bin/sh\necho \"$@\"\n"), 0o755))
	}
	return folder
}

func shell(t *testing.T, path string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "/bin/sh", args...)
	cmd.Env = []string{"PATH=" + path}
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return strings.TrimSpace(string(out))
}

func TestTheProfileAddsOnlyTheSitesOwnSubmitCommandAndOnlyOnce(t *testing.T) {
	for _, c := range []struct{ site, commands, added string }{
		{"Slurm", "sbatch", "/usr/lib/jobcoach/bin/slurm:"},
		{"Slurm with its stand-ins for PBS", "sbatch qsub pbsnodes", "/usr/lib/jobcoach/bin/slurm:"},
		{"PBS", "qsub pbsnodes", "/usr/lib/jobcoach/bin/pbs:"},
		{"Grid Engine", "qsub", ""},
		{"no scheduler", "", ""},
	} {
		folder := standIns(t, strings.Fields(c.commands)...)
		assert.Equal(t, c.added+folder, shell(t, folder, "-euc", `. package/profile.sh; . package/profile.sh; echo "$PATH"`), c.site)
	}
}

func TestOnlyARemovalStopsTheServices(t *testing.T) {
	folder := standIns(t, "systemctl")
	for _, removal := range []string{"remove", "0"} {
		assert.Contains(t, shell(t, folder, "package/before-remove", removal), "disable jobcoach.service jobcoach-agent.service")
	}
	for _, upgrade := range []string{"upgrade", "1"} {
		assert.Empty(t, shell(t, folder, "package/before-remove", upgrade))
	}
}
