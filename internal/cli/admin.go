package cli

import (
	"os"
	"time"

	"github.com/spf13/cobra"

	"jobcoach/internal/job"
	"jobcoach/internal/proc/owner"
	"jobcoach/monitor"
)

func (a *cli) adminCommand(name string, action job.Action, short string) *cobra.Command {
	return &cobra.Command{
		Use: name + " ID", Short: short, Example: "  jobcoach " + name + " 1234", Args: oneJobID,
		Long: short + ".\nIt needs monitor.admin_commands, and the rights of the monitor. The owner gets a mail.",
		RunE: func(cmd *cobra.Command, args []string) error {
			settings, err := a.settings()
			if err != nil {
				return err
			}
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			// The owner must hear of it, whatever the mode.
			settings.Monitor.Mode = "enforce"
			settings.LLM.Mails = new(false) // A stop never waits for a model.
			return a.withMonitor(ctx, settings, monitorFlags{}, func(m *monitor.Monitor) error { return m.Command(ctx, time.Now(), args[0], action, adminName()) })
		},
	}
}

// adminName is "" for root, which names nobody.
func adminName() string {
	if os.Geteuid() == 0 {
		return os.Getenv("SUDO_USER")
	}
	return ownName()
}

func (a *cli) inspectCommand() *cobra.Command {
	return &cobra.Command{
		Use: owner.InspectCommand, Hidden: true, Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return owner.Serve(a.stdin, a.stdout) },
	}
}
