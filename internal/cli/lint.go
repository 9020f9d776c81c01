package cli

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"sync/atomic"

	"github.com/spf13/cobra"

	"jobcoach/internal/app"
	"jobcoach/internal/cli/render"
	"jobcoach/internal/job"
	"jobcoach/internal/sarif"
	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/script/filekind"
	"jobcoach/internal/submit"
	"jobcoach/lint"
)

type lintFlags struct {
	scheduler           directive.Dialect
	site                string
	fix, diff, portable bool
	onlyJobs            bool
}

func (a *cli) lintCommand() *cobra.Command {
	var f lintFlags
	cmd := &cobra.Command{
		Use:   "lint FILE... [-- SUBMIT-ARGS]",
		Short: "Check job scripts without submitting them",
		Long: "Check job scripts without submitting them; - reads stdin. Arguments after -- are those\n" +
			"that you would give to sbatch or qsub. Exits 1 if there is an error or a warning.\n" +
			"--format sarif prints the findings for a code host.",
		Annotations: map[string]string{string(sarifFormat): "yes"},
		Example:     "  jobcoach lint job.sh\n  jobcoach lint job.sh -- --cpus-per-task=8\n  jobcoach lint --diff job.sh",
		RunE: func(cmd *cobra.Command, args []string) error {
			var submitArgs []string
			if dash := cmd.ArgsLenAtDash(); dash >= 0 {
				args, submitArgs = args[:dash], args[dash:]
			}
			if len(args) == 0 {
				return errors.New("name a script, as in: jobcoach lint job.sh")
			}
			if f.diff && a.format != "text" {
				return fmt.Errorf("--diff prints a patch, so it does not go with --format %s", a.format)
			}
			opts, err := a.lintOptions(f)
			if err != nil {
				return err
			}
			opts.Args = submitArgs
			return a.lint(args, opts, f)
		},
	}
	cmd.Flags().BoolVar(&f.fix, "fix", false, "make the repairs that are certain, and report what is left")
	cmd.Flags().BoolVar(&f.diff, "diff", false, "print the repairs of --fix as a patch, and change nothing")
	cmd.Flags().BoolVar(&f.onlyJobs, "only-jobs", false, "pass over files that have no directives, as a hook or CI needs")
	f.addTo(cmd)
	return cmd
}

// addTo adds the flags that say how a script is read and checked.
func (f *lintFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().Var(textFlag{&f.scheduler, "NAME"}, "scheduler", "slurm, pbs or torque; by default each script shows which")
	cmd.Flags().StringVar(&f.site, "site", "", "take the cluster's limits from `FILE`")
	cmd.Flags().BoolVar(&f.portable, "portable", false, "skip all that depends on this machine: files, modules and limits")
}

func (a *cli) lintOptions(f lintFlags) (lint.Options, error) {
	settings, err := app.LoadSettings(a.configFile)
	if err != nil {
		return lint.Options{}, err
	}
	if f.portable {
		settings.Lint.Site = ""
	}
	l := submit.Linter{Settings: settings, Portable: f.portable, Refresh: submit.RefreshNow}
	if err := l.LoadSite(cmp.Or(f.site, settings.Lint.Site)); err != nil {
		return lint.Options{}, err
	}
	return l.Complete(lint.Options{Scheduler: string(f.scheduler)}), nil
}

func hasMistakes(report lint.Report) bool {
	return slices.ContainsFunc(report.Findings, func(f lint.Finding) bool { return f.Severity != lint.Note })
}

// errSkipped is for a file that --only-jobs passes over.
var errSkipped = errors.New("not a job script")

// checked is a file's report, or the reason for none.
type checked struct {
	report lint.Report
	err    error
}

// checkAll works on several files at once, and yields them in order.
func (a *cli) checkAll(paths []string, opts lint.Options, f lintFlags) iter.Seq2[lint.Report, error] {
	// Nearly all that a check allocates is garbage at its end.
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(int64(300 * job.MiB))
	const maxAtOnce = 4 // a login node is shared
	return func(yield func(lint.Report, error) bool) {
		// A fix prints and writes, so fixes take turns.
		if f.fix || f.diff {
			for _, path := range paths {
				if !yield(a.lintFile(path, opts, f)) {
					return
				}
			}
			return
		}
		results := make([]chan checked, len(paths))
		for i := range results {
			results[i] = make(chan checked, 1)
		}
		var next atomic.Int64
		for range min(runtime.GOMAXPROCS(0), maxAtOnce) {
			go func() {
				for i := next.Add(1) - 1; int(i) < len(paths); i = next.Add(1) - 1 {
					report, err := a.lintFile(paths[i], opts, f)
					results[i] <- checked{report, err}
				}
			}()
		}
		for _, result := range results {
			if r := <-result; !yield(r.report, r.err) {
				return
			}
		}
	}
}

func (a *cli) lint(paths []string, opts lint.Options, f lintFlags) error {
	reports := []lint.Report{}
	var failures []error
	for report, err := range a.checkAll(paths, opts, f) {
		if errors.Is(err, errSkipped) {
			continue
		}
		if err != nil {
			a.fail(err)
			failures = append(failures, err)
			continue
		}
		reports = append(reports, report)
		if hasMistakes(report) {
			a.status = max(a.status, foundMistakes)
		}
		if f.diff || f.fix && report.Path == "-" {
			fmt.Fprint(a.stderr, report.Text()) // stdout holds the patch or the script
		} else if a.format == "text" {
			fmt.Fprint(a.stdout, report.Text())
		}
	}
	if a.format == "json" {
		return a.print().JSON(map[string]any{"files": reports})
	}
	if a.format == sarifFormat {
		dir, err := os.Getwd()
		if err != nil {
			return err
		}
		return a.print().JSON(sarif.Run{Version: thisBuild().Version, Dir: dir, Reports: reports, Failures: failures}.Log())
	}
	if len(reports) > 0 {
		fmt.Fprintln(a.stderr, render.LintSummary(reports))
	}
	return nil
}

func (a *cli) scriptSource(path string) ([]byte, error) {
	if path == "-" {
		return script.Read(a.stdin)
	}
	return script.ReadFile(path)
}

func (a *cli) lintFile(path string, opts lint.Options, f lintFlags) (lint.Report, error) {
	source, err := a.scriptSource(path)
	// A file that is too large is a project's data, unless its name says otherwise.
	isJudged := err == nil || errors.Is(err, script.ErrTooLarge)
	if f.onlyJobs && isJudged && !filekind.IsJob(path, source) {
		return lint.Report{}, errSkipped
	}
	if err == nil && (f.fix || f.diff) {
		source, err = a.fix(path, source, opts, f.diff)
	}
	if err != nil {
		return lint.Report{}, fmt.Errorf("%s: %w", path, err)
	}
	return lint.Check(path, source, opts)
}
