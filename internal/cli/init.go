package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"jobcoach/internal/app"
	"jobcoach/internal/config/load"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

func (a *cli) initCommand() *cobra.Command {
	var chosen directive.Dialect
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write commented settings and a site file from the cluster, in mode observe",
		Long: "Read the cluster, and write commented settings and a site file. A file that is there is never overwritten.\n" +
			"They go to /etc/jobcoach for root, to ~/.config/jobcoach for others, or where --config says.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			path, err := load.NewFile(a.configFile)
			if err != nil {
				return err
			}
			if inForce, _ := app.LoadSettings(""); a.configFile == "" && inForce.Path != "" && inForce.Path != path {
				return fmt.Errorf("the site's settings in %s already hold for you, and new ones would hide them; --config FILE writes some all the same", inForce.Path)
			}
			dialect := cmp.Or(chosen, scheduler.Installed())
			if dialect == "" {
				return errors.New("neither squeue nor qstat is on PATH, so nothing was written; run this on a machine of the cluster")
			}
			limits, err := clusterOf(dialect).Limits(cmd.Context())
			if err != nil {
				return fmt.Errorf("nothing was written: %w", err)
			}
			settings, err := load.Starter(dialect, limits)
			if err != nil {
				return err
			}
			const heading = "# The cluster's limits, for the linter. When they change, run: jobcoach site > " + load.SiteFile + "\n"
			return a.writeNew([][2]string{{filepath.Join(filepath.Dir(path), load.SiteFile), heading + limits.YAML()}, {path, settings}})
		},
	}
	cmd.Flags().Var(textFlag{&chosen, "NAME"}, "scheduler", "slurm, pbs or torque, if it is not detected")
	return cmd
}

// writeNew takes paths with their contents.
func (a *cli) writeNew(files [][2]string) error {
	result := map[string][]string{"written": {}, "kept": {}}
	for _, file := range files {
		outcome, words := "written", "Wrote %s.\n"
		if err := createFile(file[0], file[1]); errors.Is(err, fs.ErrExist) {
			outcome, words = "kept", "Left %s as it is: it exists.\n"
		} else if err != nil {
			return err
		}
		result[outcome] = append(result[outcome], file[0])
		if a.format == "text" {
			fmt.Fprintf(a.stdout, words, text.Visible(file[0]))
		}
	}
	if a.format == "json" {
		return a.printJSON(result)
	}
	fmt.Fprintln(a.stderr, "Next, check it all: jobcoach doctor")
	return nil
}

// createFile makes a file that every user can read, whatever root's umask is.
func createFile(path, content string) error {
	if _, missing := os.Stat(filepath.Dir(path)); missing != nil {
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.Chmod(filepath.Dir(path), 0o755)); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	if err = errors.Join(err, file.Chmod(0o644), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
