package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jobcoach/internal/api"
	"jobcoach/internal/proc/owner"
	"jobcoach/internal/text"
	"jobcoach/llm"
	"jobcoach/monitor"
)

// MailFrequencies are what a user can choose from.
func MailFrequencies() []string { return append(slices.Clone(monitor.Frequencies), "default") }

// ChooseMail changes what is set in a choice, if anything, and returns the user's whole choice.
func (a *App) ChooseMail(ctx context.Context, change api.MailChoice) (api.MailChoice, error) {
	// A choice that the server holds beats the file, so it is no use writing that.
	if a.Settings.Server.URL != "" {
		return a.Client().ChooseMail(ctx, change)
	}
	return chooseInFiles(change)
}

func chooseInFiles(change api.MailChoice) (chosen api.MailChoice, _ error) {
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
	if choices := MailFrequencies(); !slices.Contains(choices, frequency) {
		return chosen, fmt.Errorf("%s holds %q, which counts as default; choose from %s", frequencyFile, text.Clip(frequency, 40), strings.Join(choices, ", "))
	}
	language, err := llm.FindLanguage(written)
	if err != nil {
		return chosen, fmt.Errorf("%s counts as default: %w", languageFile, err)
	}
	return api.MailChoice{Frequency: frequency, Language: language.Name}, nil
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
