package cli

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"jobcoach/internal/rewrite"
	"jobcoach/internal/text"
	"jobcoach/lint"
)

func (a *cli) fixCommand() *cobra.Command {
	var f lintFlags
	var write bool
	cmd := &cobra.Command{
		Use:   "fix FILE",
		Short: "Fix the mistakes in a job script whose remedy is certain",
		Long: "Show the fixes that are certain as a patch, and list the findings that need a person; - reads stdin.\n" +
			"The file is changed only with --write. Exits 1 if it then still has an error or a warning.",
		Example: "  jobcoach fix job.sh\n  jobcoach fix --write job.sh",
		Args:    oneScript,
		RunE: func(_ *cobra.Command, args []string) error {
			if write && args[0] == "-" {
				return errors.New("--write needs a file; for a pipe, use: jobcoach lint --fix -")
			}
			opts, err := a.lintOptions(f)
			if err != nil {
				return err
			}
			return a.fixFile(args[0], opts, write)
		},
	}
	cmd.Flags().BoolVarP(&write, "write", "w", false, "change the file")
	f.addTo(cmd)
	return cmd
}

func (a *cli) fixFile(path string, opts lint.Options, write bool) error {
	source, err := a.scriptSource(path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	fixed, err := rewrite.Fix(path, source, opts)
	if err != nil {
		return err
	}
	if write && fixed.Diff != "" {
		if err := overwrite(path, source, []byte(fixed.Script)); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	if hasMistakes(fixed.Report) || !write && fixed.Diff != "" {
		a.status = foundMistakes
	}
	return a.print().Fixed(fixed, write)
}

// fix is for lint. It makes or shows the certain repairs, and returns the script as it then is.
func (a *cli) fix(path string, source []byte, opts lint.Options, onlyShow bool) ([]byte, error) {
	if err := lint.Identify(path, source, opts); err != nil {
		return nil, err
	}
	fixed, err := lint.Fix(source, opts)
	switch {
	case err != nil:
		return nil, errors.Unwrap(err)
	case onlyShow:
		a.print().Verbatim([]byte(rewrite.Patch(path, source, fixed)))
		return source, nil
	case path == "-" && a.format != "text":
		return nil, fmt.Errorf("--fix prints the script, so it does not go with --format %s", a.format)
	case path == "-":
		a.print().Verbatim(fixed)
	case !bytes.Equal(fixed, source):
		if err := overwrite(path, source, fixed); err != nil {
			return nil, err
		}
		fmt.Fprintln(a.stderr, "fixed", text.Visible(path))
	}
	return fixed, nil
}
