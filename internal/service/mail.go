package service

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"jobcoach/internal/api"
	"jobcoach/llm"
	"jobcoach/monitor"
	"jobcoach/store"
)

// Frequencies are the choices of mail.
var Frequencies = append([]string{"default"}, monitor.Frequencies...)

// MailChoice returns the caller's. It has no language unless they chose one.
func (s Session) MailChoice(ctx context.Context) (api.MailChoice, error) {
	frequency, frequencyErr := store.Frequencies.Get(ctx, s.Store, s.caller.User)
	written, err := store.Languages.Get(ctx, s.Store, s.caller.User)
	language, _ := llm.FindLanguage(written)
	return api.MailChoice{Frequency: cmp.Or(frequency, Frequencies[0]), Language: language.Name}, cmp.Or(frequencyErr, err)
}

// ChooseMail is only ever for the caller, and changes only what is set.
func (s Session) ChooseMail(ctx context.Context, choice api.MailChoice) error {
	var b store.Batch
	if choice.Language != "" {
		language, err := llm.FindLanguage(choice.Language)
		if err != nil {
			return invalid("%v", err)
		}
		// A stored "default" beats the user's file, as any other choice does.
		store.Languages.Put(&b, s.caller.User, cmp.Or(language.Name, "default"))
	}
	if choice.Frequency != "" || choice.Language == "" {
		if !slices.Contains(Frequencies, choice.Frequency) {
			return invalid("choose from %s", strings.Join(Frequencies, ", "))
		}
		store.Frequencies.Put(&b, s.caller.User, choice.Frequency)
	}
	return s.Store.Apply(ctx, b)
}
