// Package cli is the command line: flags, wiring and terminal output.
package cli

import (
	"cmp"
	"context"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"jobcoach/internal/app"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/scheduler/pbs"
	"jobcoach/internal/scheduler/slurm"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

// Exit statuses.
const (
	foundMistakes = 1
	couldNotWork  = 2
)

// cli is what the commands share.
type cli struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	configFile     string
	format         format
	// status is the exit status of a command that returns no error.
	status int
	// listsToTerminal says that results are scrolling by, where a progress line would break them up.
	listsToTerminal bool
}

// Main runs the command that argv names, by its first argument or by the name
// of a link, and returns the exit status.
func Main(argv []string, stdin io.Reader, stdout, stderr io.Writer) int {
	args := argv[1:]
	switch name := filepath.Base(argv[0]); name {
	case "sbatch", "qsub", "calccpu", "calcmem":
		args = append([]string{name}, args...)
	}
	if command, configFile, rest, ok := asSubmission(args); ok {
		return wrap(command, configFile, rest)
	}
	a := &cli{stdin: stdin, stdout: stdout, stderr: stderr, format: "text"}
	root := a.rootCommand()
	root.SetArgs(args)
	if err := root.ExecuteContext(context.Background()); err != nil {
		a.fail(err)
	}
	return a.status
}

// Commands is for describing the commands, as the man pages do, and not for running them.
func Commands() *cobra.Command { return (&cli{}).rootCommand() }

func (a *cli) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "jobcoach",
		Short:         "Ask your cluster for what your jobs really use",
		Example:       "  jobcoach demo          see the whole story, with no cluster\n  jobcoach lint job.sh   check a script before you submit it\n  jobcoach jobs          see what your recent jobs used",
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			if a.format == csvFormat && cmd.Annotations[string(csvFormat)] == "" {
				return errors.New("only report prints csv; use text or json")
			}
			return nil
		},
	}
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.PersistentFlags().StringVar(&a.configFile, "config", "", "read the settings from `FILE`")
	root.PersistentFlags().Var(textFlag{&a.format, "FORMAT"}, "format", "print results as text or json")
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Before a job:", a.demoCommand(), a.lintCommand(), a.explainCommand(), a.predictCommand(),
		submitCommand("sbatch"), submitCommand("qsub"))
	group("Your jobs:", a.jobCommand(), a.jobsCommand(), a.reportCommand(), a.nodesCommand(), a.whyCommand(), a.keepCommand(), a.resizeCommand(),
		a.askCommand(), a.chatCommand(), a.mcpCommand(), a.calcCPUCommand(), a.calcMemCommand(), a.mailCommand(), a.loginCommand())
	group("For admins:", a.initCommand(), a.doctorCommand(), a.monitorCommand(), a.serveCommand(), a.tokenCommand(), a.agentCommand(), a.summaryCommand(), a.outboxCommand(), a.siteCommand(), a.inspectCommand(),
		a.importCommand(), a.backtestCommand(), a.evalCommand(), a.refreshHistoryCommand(), a.backupCommand(), a.restoreCommand(), a.copyStoreCommand(),
		a.adminCommand("stop", job.Resize, "Restart a job that the monitor has flagged, now, with the cores that it uses"),
		a.adminCommand("cancel", job.Cancel, "Cancel a job that the monitor has flagged"))
	root.AddCommand(a.versionCommand())
	a.offerVersionFlag(root)
	return root
}

// warn reports a problem that the command goes on after.
func (a *cli) warn(err error) {
	for line := range strings.Lines(strings.TrimSpace(err.Error())) {
		line = strings.TrimSpace(line)
		if line != "" {
			fmt.Fprintln(a.stderr, "jobcoach:", text.Visible(line))
		}
	}
}

// fail is warn for a problem that leaves the work incomplete.
func (a *cli) fail(err error) {
	a.warn(err)
	a.status = couldNotWork
}

func (a *cli) printJSON(value any) error {
	encoder := json.NewEncoder(a.stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

func (a *cli) settings() (config.Config, error) { return app.LoadSettings(a.configFile) }

// dialect is Slurm where there is no sign of another, so that a missing command is named.
func dialect(settings config.Config) directive.Dialect {
	return cmp.Or(settings.Scheduler, scheduler.Installed(), directive.Slurm)
}

func cluster(settings config.Config) scheduler.Cluster { return clusterOf(dialect(settings)) }

func clusterOf(d directive.Dialect) scheduler.Cluster {
	if d == directive.Slurm {
		return slurm.New()
	}
	return pbs.New(d)
}

type format string

// csvFormat is for the commands that have it as an annotation.
const csvFormat format = "csv"

func (f *format) UnmarshalText(text []byte) error {
	*f = format(text)
	if *f != "text" && *f != "json" && *f != csvFormat {
		return errors.New("use text or json")
	}
	return nil
}

// textFlag lets a flag be checked as the setting of the same type is.
type textFlag struct {
	value       encoding.TextUnmarshaler
	placeholder string
}

func (f textFlag) Set(s string) error { return f.value.UnmarshalText([]byte(s)) }
func (f textFlag) String() string     { return "" }
func (f textFlag) Type() string       { return f.placeholder }

// oneJobID names what is missing, where cobra would only count.
func oneJobID(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("give one job id, as in: %s", strings.TrimSpace(strings.SplitN(cmd.Example, "\n", 2)[0]))
	}
	return nil
}
