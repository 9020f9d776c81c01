package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"jobcoach/internal/app"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
)

func (a *cli) monitorCommand() *cobra.Command {
	var o app.MonitorOptions
	var mode config.Mode
	var policy config.Policy
	cmd := &cobra.Command{
		Use:   "monitor",
		Short: "Watch the cluster's jobs, and mail or right-size them",
		Long: "Compare every job's use with its request, on a schedule, and print a line for each alert.\n" +
			"Mode observe only records, notify also mails, and enforce also restarts over-sized jobs.",
		Example: "  jobcoach monitor --once --dry-run\n  jobcoach monitor --replay week.jsonl --mode enforce --policy strict",
		Args:    cobra.NoArgs,
		RunE: a.withApp(func(ctx context.Context, run *app.App, _ []string) error {
			ctx, stop := interruptible(ctx)
			defer stop()
			run.Settings.Monitor.Mode = cmp.Or(mode, run.Settings.Monitor.Mode)
			run.Settings.Monitor.Policy = cmp.Or(policy, run.Settings.Monitor.Policy)
			if o.ShowPrompts {
				o.DryRun, o.Once = true, true
			}
			o.OnAlert = a.print().Alerts(o.DryRun)
			if o.Summarise || o.ShowPrompts {
				o.OnAlert = func(job.Alert) {} // The flag has claimed the output.
			}
			if o.Replay == "" && o.Summarise {
				return errors.New("--summary goes with --replay; for the store, run jobcoach summary")
			}
			if o.Replay == "" {
				return run.Watch(ctx, o)
			}
			summary, err := run.Replay(ctx, o)
			if err != nil || !o.Summarise {
				return err
			}
			return a.print().Summary(summary, "the recording")
		}),
	}
	cmd.Flags().BoolVar(&o.Once, "once", false, "make one pass, send its mail, and exit")
	cmd.Flags().BoolVar(&o.DryRun, "dry-run", false, "print what would be done; change no job, store or mailbox")
	cmd.Flags().StringVar(&o.Record, "record", "", "append what each pass sees to `FILE`")
	cmd.Flags().StringVar(&o.Replay, "replay", "", "run on the recording in `FILE`, not on the cluster; - is stdin")
	cmd.Flags().Var(textFlag{&mode, "MODE"}, "mode", "observe, notify or enforce, whatever the settings say")
	cmd.Flags().Var(textFlag{&policy, "POLICY"}, "policy", "standard or strict, whatever the settings say")
	cmd.Flags().BoolVar(&o.Summarise, "summary", false, "print a replay's summary in place of its alerts")
	cmd.Flags().BoolVar(&o.ShowPrompts, "show-prompts", false, "make a dry run, and print what a model would be sent for each mail")
	cmd.MarkFlagsMutuallyExclusive("record", "replay")
	cmd.MarkFlagsMutuallyExclusive("summary", "show-prompts")
	return cmd
}
