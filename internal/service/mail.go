package service

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"jobcoach/llm"
	"jobcoach/monitor"
	"jobcoach/store"
)

// Frequencies are the choices of mail.
var Frequencies = append([]string{"default"}, monitor.Frequencies...)

// MailChoice is how often a user wants advice, and the language of a model's explanations.
type MailChoice struct {
	Frequency string `json:"frequency,omitempty"`
	Language  string `json:"language,omitempty"`
}

// MailChoice returns the caller's. It has no language unless they chose one.
func (v Session) MailChoice(ctx context.Context) (MailChoice, error) {
	frequency, frequencyErr := store.Frequencies.Get(ctx, v.Store, v.caller.User)
	written, err := store.Languages.Get(ctx, v.Store, v.caller.User)
	language, _ := llm.FindLanguage(written)
	return MailChoice{cmp.Or(frequency, Frequencies[0]), language.Name}, cmp.Or(frequencyErr, err)
}

// ChooseMail is only ever for the caller, and changes only what is set.
func (v Session) ChooseMail(ctx context.Context, choice MailChoice) error {
	var b store.Batch
	if choice.Language != "" {
		language, err := llm.FindLanguage(choice.Language)
		if err != nil {
			return invalid("%v", err)
		}
		// A stored "default" beats the user's file, as any other choice does.
		store.Languages.Put(&b, v.caller.User, cmp.Or(language.Name, "default"))
	}
	if choice.Frequency != "" || choice.Language == "" {
		if !slices.Contains(Frequencies, choice.Frequency) {
			return invalid("choose from %s", strings.Join(Frequencies, ", "))
		}
		store.Frequencies.Put(&b, v.caller.User, choice.Frequency)
	}
	return v.Store.Apply(ctx, b)
}
