package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"jobcoach/internal/config"
	"jobcoach/internal/proc/owner"
	"jobcoach/internal/service"
	"jobcoach/internal/text"
	"jobcoach/llm"
	"jobcoach/monitor"
)

func frequencyChoices() []string { return append(slices.Clone(monitor.Frequencies), "default") }

func (a *cli) mailCommand() *cobra.Command {
	var choice service.MailChoice
	choices := frequencyChoices()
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
			settings, err := a.settings()
			if err != nil {
				return err
			}
			// A choice that the server holds beats the file, so it is no use writing that.
			if settings.Server.URL != "" {
				choice, err = servedChoice(cmd.Context(), settings, choice)
			} else {
				choice, err = filedChoice(choice)
			}
			if err != nil {
				return err
			}
			return a.printChoice(choice)
		},
	}
	cmd.Flags().StringVar(&choice.Language, "language", "", "where a model explains the advice, have it write in `LANGUAGE`, such as de, or default")
	return cmd
}

func servedChoice(ctx context.Context, settings config.Config, change service.MailChoice) (chosen service.MailChoice, err error) {
	method := http.MethodGet
	body := any(nil)
	if change != (service.MailChoice{}) {
		method, body = http.MethodPut, change
	}
	err = call(ctx, settings, method, "/mail", body, &chosen)
	return chosen, err
}

func filedChoice(change service.MailChoice) (chosen service.MailChoice, _ error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return chosen, err
	}
	frequencyFile := filepath.Join(home, owner.FrequencyFile)
	languageFile := filepath.Join(home, owner.LanguageFile)
	frequency, frequencyErr := choiceFile(frequencyFile, change.Frequency)
	written, languageErr := choiceFile(languageFile, change.Language)
	if err := cmp.Or(frequencyErr, languageErr); err != nil {
		return chosen, err
	}
	if choices := frequencyChoices(); !slices.Contains(choices, frequency) {
		return chosen, fmt.Errorf("%s holds %q, which counts as default; choose from %s", frequencyFile, text.Clip(frequency, 40), strings.Join(choices, ", "))
	}
	language, err := llm.FindLanguage(written)
	if err != nil {
		return chosen, fmt.Errorf("%s counts as default: %w", languageFile, err)
	}
	return service.MailChoice{Frequency: frequency, Language: language.Name}, nil
}

// choiceFile writes a choice, if there is a new one, and returns what the file holds.
func choiceFile(file, choice string) (string, error) {
	if choice != "" {
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(choice+"\n"), 0o600)); err != nil {
			return "", err
		}
	}
	const longest = 1024
	written, _ := text.ReadFile(file, longest)
	return cmp.Or(strings.ToLower(strings.TrimSpace(written)), "default"), nil
}

func (a *cli) printChoice(chosen service.MailChoice) error {
	if a.format == "json" {
		return a.printJSON(chosen)
	}
	fmt.Fprintln(a.stdout, text.Visible(chosen.Frequency))
	if chosen.Language != "" {
		fmt.Fprintln(a.stdout, "explained in", text.Visible(chosen.Language))
	}
	return nil
}
