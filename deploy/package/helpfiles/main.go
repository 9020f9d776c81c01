// Command helpfiles writes the man pages and shell completions into a folder. It is a
// program of its own, so that a submission never pays for it.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"jobcoach/internal/cli"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "helpfiles:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 3 {
		return errors.New("usage: helpfiles FOLDER VERSION YYYY-MM-DD")
	}
	folder := args[0]
	version := args[1]
	date := args[2]
	if _, err := time.Parse(time.DateOnly, date); err != nil {
		return err
	}
	root := cli.Commands()
	errs := []error{
		os.MkdirAll(filepath.Join(folder, "man1"), 0o755),
		root.GenBashCompletionFileV2(filepath.Join(folder, "jobcoach.bash"), true),
		root.GenZshCompletionFile(filepath.Join(folder, "jobcoach.zsh")),
		root.GenFishCompletionFile(filepath.Join(folder, "jobcoach.fish"), true),
	}
	for name, page := range manPages(root, version, date) {
		errs = append(errs, os.WriteFile(filepath.Join(folder, "man1", name+".1"), []byte(page), 0o644))
	}
	return errors.Join(errs...)
}
