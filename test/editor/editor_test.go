// Package editor tests jobcoach in real Neovim and real pre-commit.
package editor

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/cli"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"jobcoach": func() { os.Exit(cli.Main(os.Args, os.Stdin, os.Stdout, os.Stderr)) }})
}

// run runs the script that is named after a program, with more files in its folder.
func run(t *testing.T, program string, files map[string][]byte) {
	if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") != "" {
		t.Fatalf("CI must provide %s", program)
	} else if err != nil {
		t.Skipf("needs %s; see docs/contributors/testing.md", program)
	}
	testscript.Run(t, testscript.Params{
		Files: []string{filepath.Join("testdata", program+".txtar")}, RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("JOBCOACH_CONFIG", os.DevNull)
			for name, content := range files {
				if err := os.WriteFile(filepath.Join(env.WorkDir, name), content, 0o644); err != nil {
					return err
				}
			}
			return nil
		},
	})
}

func TestNeovimWithTheManualsSettings(t *testing.T) {
	page, err := os.ReadFile("../../docs/researchers/editor.md")
	require.NoError(t, err)
	settings := regexp.MustCompile("(?s)```lua\n(.*?)```").FindSubmatch(page)
	require.NotNil(t, settings)
	run(t, "nvim", map[string][]byte{"init.lua": settings[1]})
}

func TestPreCommit(t *testing.T) {
	hooks, err := os.ReadFile("../../.pre-commit-hooks.yaml")
	require.NoError(t, err)
	run(t, "pre-commit", map[string][]byte{"hooks.yaml": hooks})
}
