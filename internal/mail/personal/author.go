// Package personal has a language model write the note that opens advice and reports.
package personal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"unicode"
	"unicode/utf8"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/report"
	"jobcoach/internal/assistant/guard"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/mail"
	"jobcoach/internal/service/history"
	"jobcoach/internal/text"
	"jobcoach/llm"
	"jobcoach/prompts"
	"jobcoach/store"
)

const (
	credit        = "A language model wrote this explanation. The figures, and all that follows, come from jobcoach itself."
	maxNoteLength = 2000
)

// The guard's reason quotes the reply, which is not for logs.
var errRefused = errors.New("the model's text failed the guard twice")

// Author has a model explain a message to its user.
type Author struct {
	Policy   advice.Policy
	Config   config.LLM
	Model    *llm.Client
	Prompts  *prompts.Set
	Renderer *mail.Renderer
	// Store is only read. Scripts finds those that it lacks, and may be nil.
	Store   history.Store
	Scripts history.Details
	// Language reads the choice of a user who has stored none, and may be nil.
	Language func(ctx context.Context, user string) string
	// Show, if set, gets the body of each request, and the model gets nothing.
	Show func(body []byte)
	// Logger gets what could not be read of a user.
	Logger *slog.Logger

	advised adviceIndex
}

// Check tries the prompts, so that a site hears of a mistake in its own at the start.
func (a *Author) Check() error {
	sample := store.Message{Alerts: []job.Alert{{Advice: job.Advice{Kind: job.CPUUnder}}}}
	b := a.brief(sample, reader{script: "true"})
	_, adviceErr := a.request(sample, b)
	_, reportErr := a.request(store.Message{Month: &report.Month{}}, b)
	_, retryErr := a.retry(b, errRefused)
	return cmp.Or(adviceErr, reportErr, retryErr)
}

func (a *Author) preview(ctx context.Context, m store.Message) error {
	request, err := a.request(m, a.brief(m, a.readerOf(ctx, m)))
	if err != nil {
		return err
	}
	body, err := llm.Preview(a.Config, request)
	if err == nil {
		a.Show(body)
	}
	return err
}

func (a *Author) write(ctx context.Context, m store.Message) (*mail.Note, error) {
	who := a.readerOf(ctx, m)
	paragraphs, err := a.ask(ctx, m, a.brief(m, who))
	if errors.Is(err, llm.ErrOverflow) && who.script != "" {
		who.script = ""
		paragraphs, err = a.ask(ctx, m, a.brief(m, who))
	}
	if err != nil {
		return nil, err
	}
	return &mail.Note{Paragraphs: paragraphs, Credit: credit, Language: who.language.Code}, nil
}

// ask gives the model a second try, with what was wrong with its first.
func (a *Author) ask(ctx context.Context, m store.Message, b brief) ([]string, error) {
	request, err := a.request(m, b)
	if err != nil {
		return nil, err
	}
	for range 2 {
		reply, err := a.Model.Complete(ctx, request)
		if err != nil {
			return nil, err
		}
		paragraphs, problem := checkReply(b.evidence, reply.Text)
		if problem == nil {
			return paragraphs, nil
		}
		a.Model.Forget(request)
		again, err := a.retry(b, problem)
		if err != nil {
			return nil, err
		}
		request.Messages = append(request.Messages, llm.Message{Role: llm.Assistant, Text: text.Clip(reply.Text, maxNoteLength), Opaque: reply.Opaque}, llm.Message{Role: llm.User, Text: again})
	}
	return nil, errRefused
}

// request keeps what users wrote out of the instructions.
func (a *Author) request(m store.Message, b brief) (llm.Request, error) {
	name := "mail"
	if m.Month != nil {
		name = "report"
	}
	instructions, err := a.Prompts.Text(name, b)
	material, materialErr := a.Prompts.Text("mail_facts", b)
	return llm.Request{User: m.User, Messages: []llm.Message{{Role: llm.System, Text: instructions}, {Role: llm.User, Text: material}}}, cmp.Or(err, materialErr)
}

func (a *Author) retry(b brief, problem error) (string, error) {
	return a.Prompts.Text("mail_retry", map[string]string{"Language": b.Language, "Problem": problem.Error()})
}

// checkReply lets only a few paragraphs of prose into a mail.
func checkReply(e guard.Evidence, reply string) ([]string, error) {
	if strings.Contains(reply, "```") {
		return nil, errors.New("write no code: the mail already shows the lines to change")
	}
	// Emphasis goes before the guard looks, or removing it could join two figures into a new one.
	checked, err := e.Check(strings.NewReplacer("**", "", "`", "").Replace(reply))
	switch {
	case err != nil:
		return nil, err
	case utf8.RuneCountInString(checked.Text) > maxNoteLength:
		return nil, fmt.Errorf("it has over %d characters", maxNoteLength)
	case !isProse(checked.Text):
		return nil, errors.New("write plain sentences")
	}
	return mail.Paragraphs(checked.Text), nil
}

// isProse refuses noise that holds no figure for the guard to catch.
func isProse(s string) bool {
	const minLetters = 20
	var letters, symbols int
	for _, r := range s {
		if unicode.IsLetter(r) || unicode.IsMark(r) {
			letters++
		} else if unicode.IsPunct(r) || unicode.IsSymbol(r) {
			symbols++
		}
	}
	return letters >= minLetters && 4*symbols <= letters && !strings.ContainsAny(s, `{}\^`)
}
