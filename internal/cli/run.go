package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"jobcoach/internal/api"
	"jobcoach/internal/app"
	"jobcoach/internal/cli/render"
	"jobcoach/internal/config"
)

// runner is a command's RunE.
type runner = func(*cobra.Command, []string) error

func (a *cli) print() render.Printer {
	return render.Printer{Out: a.stdout, Err: a.stderr, AsJSON: a.format == "json"}
}

// warn reports a problem that the command goes on after.
func (a *cli) warn(err error) { a.print().Problem(err) }

// fail is warn for a problem that leaves the work incomplete.
func (a *cli) fail(err error) {
	a.warn(err)
	a.status = couldNotWork
}

func (a *cli) newApp(settings config.Config) *app.App {
	run := &app.App{
		Settings: settings, Stdin: a.stdin, Stdout: a.stdout, Stderr: a.stderr, Warn: a.warn, Fail: a.fail,
		Note: func(line string) { fmt.Fprintln(a.stderr, line) },
	}
	if render.IsTerminal(a.stderr) && !a.listsToTerminal {
		run.Progress = a.stderr
	}
	return run
}

// withApp loads the settings, and afterwards closes what the work has opened.
func (a *cli) withApp(work func(context.Context, *app.App, []string) error) runner {
	return func(cmd *cobra.Command, args []string) error {
		settings, err := app.LoadSettings(a.configFile)
		if err != nil {
			return err
		}
		run := a.newApp(settings)
		defer run.Close()
		if err := chooseClusters(cmd, run, args); err != nil {
			return err
		}
		return work(cmd.Context(), run, args)
	}
}

// withService is withApp for a command that only asks. It has no --from if from is nil.
func (a *cli) withService(from *string, work func(context.Context, api.Service, []string) error) runner {
	return a.withApp(func(ctx context.Context, run *app.App, args []string) error {
		s, err := run.Service(ctx, *cmp.Or(from, new("")))
		if err != nil {
			return err
		}
		return work(ctx, s, args)
	})
}

// interruptible ends at a request to shut down, which a restart then outlives.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	// A reader of our output that goes away must not end a restart half-way either.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}
