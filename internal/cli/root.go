// Package cli is the command line: each command reads its flags, makes one call, and renders the result.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"jobcoach/internal/job"
	"jobcoach/internal/submit"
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
	if name := filepath.Base(argv[0]); name == "calccpu" || name == "calcmem" {
		args = append([]string{name}, args...)
	} else if call, isSubmission := submit.Parse(argv); isSubmission {
		return call.Run(os.Executable)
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
				return errors.New("only jobs and report print csv; use text or json")
			}
			if a.format == sarifFormat && cmd.Annotations[string(sarifFormat)] == "" {
				return errors.New("only lint prints sarif; use text or json")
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
	group("Before a job:", a.demoCommand(), a.installCommand(), a.lintCommand(), a.fixCommand(), a.convertCommand(), a.explainCommand(), a.lspCommand(), a.predictCommand(),
		submitCommand("sbatch"), submitCommand("qsub"))
	group("Your jobs:", a.jobCommand(), a.jobsCommand(), a.idleCommand(), a.workloadsCommand(), a.reportCommand(), a.nodesCommand(), a.whyCommand(), a.keepCommand(), a.resizeCommand(),
		a.askCommand(), a.chatCommand(), a.mcpCommand(), a.calcCPUCommand(), a.calcMemCommand(), a.mailCommand(), a.loginCommand())
	group("For admins:", a.initCommand(), a.doctorCommand(), a.monitorCommand(), a.serveCommand(), a.tokenCommand(), a.agentCommand(), a.summaryCommand(), a.outboxCommand(), a.siteCommand(), a.inspectCommand(), a.readLogsCommand(),
		a.importCommand(), a.backtestCommand(), a.evalCommand(), a.refreshHistoryCommand(), a.backupCommand(), a.restoreCommand(), a.copyStoreCommand(),
		a.adminCommand("stop", job.Resize, "Restart a job that the monitor has flagged, now, with the cores that it uses"),
		a.adminCommand("cancel", job.Cancel, "Cancel a job that the monitor has flagged"))
	root.AddCommand(a.versionCommand())
	addClustersFlag(root, "predict", "job", "jobs", "workloads", "report", "nodes", "why", "keep", "resize", "ask", "chat", "mcp", "calccpu", "calcmem",
		"summary", "outbox", "outbox retry", "outbox drop", "site", "import", "stop", "cancel", submit.RefreshCommand, "idle")
	a.offerVersionFlag(root)
	return root
}
