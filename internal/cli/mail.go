package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"jobcoach/internal/api"
	"jobcoach/internal/app"
	"jobcoach/llm"
)

func (a *cli) mailCommand() *cobra.Command {
	var choice api.MailChoice
	choices := app.MailFrequencies()
	choose := func(ctx context.Context, run *app.App, _ []string) error {
		chosen, err := run.ChooseMail(ctx, choice)
		if err != nil {
			return err
		}
		return a.print().MailChoice(chosen)
	}
	cmd := &cobra.Command{
		Use:       "mail [" + strings.Join(choices, "|") + "]",
		Short:     "Show or choose how often you get advice by mail",
		Long:      "Show or choose how often you get advice by mail. Warnings and stops always come at once.",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: choices,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				choice.Frequency = args[0]
				if !slices.Contains(choices, args[0]) {
					return fmt.Errorf("choose from %s", strings.Join(choices, ", "))
				}
			}
			if cmd.Flags().Changed("language") {
				language, err := llm.FindLanguage(choice.Language)
				if err != nil {
					return fmt.Errorf("--language: %w", err)
				}
				choice.Language = cmp.Or(language.Name, "default")
			}
			return a.withApp(choose)(cmd, args)
		},
	}
	cmd.Flags().StringVar(&choice.Language, "language", "", "where a model explains the advice, have it write in `LANGUAGE`, such as de, or default")
	return cmd
}
