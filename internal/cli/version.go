package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// scripts/package sets these with -ldflags.
var version, commit string

// build names this binary.
type build struct {
	Version  string `json:"version"`
	Commit   string `json:"commit,omitempty"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func thisBuild() build {
	recorded, _ := debug.ReadBuildInfo()
	return describeBuild(version, commit, recorded)
}

// describeBuild takes what the linker was not told from what Go recorded, which may be nil.
func describeBuild(version, commit string, recorded *debug.BuildInfo) build {
	if recorded != nil {
		if recorded.Main.Version != "(devel)" {
			version = cmp.Or(version, recorded.Main.Version)
		}
		for _, setting := range recorded.Settings {
			if setting.Key == "vcs.revision" {
				commit = cmp.Or(commit, setting.Value)
			}
		}
	}
	return build{Version: cmp.Or(version, "devel"), Commit: commit, Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
}

func (a *cli) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Name this build: its version, commit, Go version and platform",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return a.printVersion() },
	}
}

// offerVersionFlag stands in for cobra's own flag, which ignores --format.
func (a *cli) offerVersionFlag(root *cobra.Command) {
	asked := root.Flags().Bool("version", false, "the same as jobcoach version")
	root.RunE = func(cmd *cobra.Command, _ []string) error {
		if *asked {
			return a.printVersion()
		}
		return cmd.Help()
	}
}

func (a *cli) printVersion() error {
	b := thisBuild()
	if a.format == "json" {
		return a.print().JSON(b)
	}
	if b.Commit != "" {
		b.Commit = fmt.Sprintf("commit %.12s, ", b.Commit)
	}
	_, err := fmt.Fprintf(a.stdout, "jobcoach %s (%s%s, %s)\n", b.Version, b.Commit, b.Go, b.Platform)
	return err
}
