package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/service"
	"jobcoach/internal/text"
	"jobcoach/monitor"
	"jobcoach/store"
)

func (a *cli) outboxCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "outbox",
		Short:   "List, retry or drop the mail that is waiting or was refused",
		Example: "  jobcoach outbox\n  jobcoach outbox retry",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withMonitorStore(cmd.Context(), func(_ config.Config, db store.Store) error {
				letters, err := service.Unsent(cmd.Context(), db)
				if err != nil {
					return err
				}
				return a.printLetters(letters, "No mail is waiting, and none was refused.")
			})
		},
	}
	cmd.AddCommand(a.retryMailCommand(), a.dropMailCommand())
	return cmd
}

func (a *cli) withMonitorStore(ctx context.Context, work func(config.Config, store.Store) error) error {
	settings, err := a.settings()
	if err != nil {
		return err
	}
	db, err := openMonitorStore(ctx, settings)
	if err != nil {
		return err
	}
	defer db.Close()
	return work(settings, db)
}

func (a *cli) retryMailCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "retry [ID...]",
		Short: "Put refused mail back, all of it unless ids are given, and send the outbox now",
		Long: "Put refused mail back, all of it unless ids are given, and send the outbox now.\n" +
			"A warning goes at the monitor's next pass, if it is still true then.",
		RunE: func(cmd *cobra.Command, ids []string) error {
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			return a.withMonitorStore(ctx, func(settings config.Config, _ store.Store) error {
				if settings.Mail.URL.Scheme == "" {
					return errors.New("this sends mail, so the settings need mail.url")
				}
				settings.LLM.Mails = new(false) // Nobody is there to wait for a model.
				return a.withMonitor(ctx, settings, monitorFlags{}, func(m *monitor.Monitor) error { return a.retryMail(ctx, m, ids) })
			})
		},
	}
}

// retryMail prints what became of each message that was waiting or was put back.
func (a *cli) retryMail(ctx context.Context, m *monitor.Monitor, ids []string) error {
	m.Troubled = a.fail
	tried, err := m.RetryMail(ctx, ids)
	if err != nil {
		return err
	}
	left, err := service.Unsent(ctx, m.Store)
	if err != nil {
		return err
	}
	sent := job.Sent
	if m.AdminsOnly {
		sent = job.SentToAdmins
	}
	letters := lettersOf(tried, sent)
	for i, letter := range letters {
		at := slices.IndexFunc(left, func(unsent service.OutboxEntry) bool { return unsent.ID == letter.ID })
		if at >= 0 {
			letters[i] = left[at]
		}
	}
	if slices.ContainsFunc(tried, store.Message.IsWarning) {
		a.warn(errors.New("a warning goes at the monitor's next pass, if it is still true then"))
	}
	return a.printLetters(letters, "There was no mail to retry.")
}

func (a *cli) dropMailCommand() *cobra.Command {
	var allRefused bool
	cmd := &cobra.Command{
		Use:   "drop ID...",
		Short: "Delete unsent mail; the log then says that it was dropped",
		RunE: func(cmd *cobra.Command, ids []string) error {
			if allRefused == (len(ids) > 0) {
				return errors.New("give either ids, which jobcoach outbox lists, or --refused")
			}
			return a.withMonitorStore(cmd.Context(), func(_ config.Config, db store.Store) error {
				m := &monitor.Monitor{Store: db, Troubled: a.warn}
				dropped, err := m.DropMail(cmd.Context(), ids)
				if err != nil {
					return err
				}
				return a.printLetters(lettersOf(dropped, job.Dropped), "No mail was refused.")
			})
		},
	}
	cmd.Flags().BoolVar(&allRefused, "refused", false, "drop all the mail that was refused")
	return cmd
}

// lettersOf describes messages that have left the outbox.
func lettersOf(messages []store.Message, state job.DeliveryState) []service.OutboxEntry {
	letters := []service.OutboxEntry{}
	for _, m := range messages {
		m.Error = ""
		m.Refused = ""
		m.Address = ""
		letter := service.OutboxEntryOf(m)
		letter.State = state
		letters = append(letters, letter)
	}
	return letters
}

func (a *cli) printLetters(letters []service.OutboxEntry, ifNone string) error {
	if a.format == "json" {
		return a.printJSON(map[string]any{"messages": letters})
	}
	if len(letters) == 0 {
		fmt.Fprintln(a.stdout, ifNone)
		return nil
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tTO\tSTATE\tABOUT")
	for _, letter := range letters {
		about := text.Clip(letter.About, 100)
		if letter.LastError != "" {
			about += "  (last error: " + letter.LastError + ")"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", text.Visible(letter.ID), text.Visible(cmp.Or(letter.User, "the admins")), letter.State, text.Visible(about))
	}
	return table.Flush()
}
