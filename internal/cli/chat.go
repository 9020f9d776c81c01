package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"jobcoach/internal/app"
	"jobcoach/internal/assistant"
	"jobcoach/internal/cli/render"
	"jobcoach/internal/service"
	"jobcoach/internal/text"
)

func (a *cli) chatCommand() *cobra.Command {
	var f askFlags
	cmd := &cobra.Command{
		Use:   "chat",
		Short: "Ask about your jobs, with follow-up questions",
		Long:  "Ask one question on each line. Name a script's file to ask about it. \"new\" starts again; \"quit\" or Ctrl-D ends.",
		Args:  cobra.NoArgs,
		RunE: a.withApp(func(ctx context.Context, run *app.App, _ []string) error {
			q, err := a.question("", f.script)
			if err != nil {
				return err
			}
			c, err := run.Chat(ctx, f.from, f.user)
			if err != nil {
				return err
			}
			return a.chat(ctx, c, q)
		}),
	}
	f.addTo(cmd)
	return cmd
}

func (a *cli) chat(ctx context.Context, c *app.Chat, q assistant.Question) error {
	prompt := func(string) {}
	if render.IsTerminal(a.stdin) {
		prompt = func(words string) { fmt.Fprint(a.stderr, words) }
	}
	prompt("Ask about your jobs, or name a script's file. \"new\" starts again, and \"quit\" ends.\n")
	lines := bufio.NewScanner(text.Decode(a.stdin))
	lines.Buffer(nil, service.MaxScriptSize)
	for prompt("\n> "); lines.Scan(); prompt("\n> ") {
		q.Message = strings.TrimSpace(lines.Text())
		switch {
		case slices.Contains([]string{"quit", "exit", "bye"}, strings.ToLower(q.Message)):
			return nil
		case strings.EqualFold(q.Message, "new"):
			q = assistant.Question{}
		case strings.HasPrefix(q.Message, "#!"):
			a.warn(errors.New("a question is one line here; save the script, and name its file"))
		case q.Message != "" && q.Message[0] != '#':
			q = a.turn(ctx, c, q)
		}
	}
	prompt("\n")
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("a question may have %d characters", assistant.MaxQuestionLength)
	}
	return lines.Err()
}

// turn lets Ctrl-C end the wait for a model, and not the conversation.
func (a *cli) turn(ctx context.Context, c *app.Chat, q assistant.Question) assistant.Question {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	var answer assistant.Answer
	err := a.attach(&q, "")
	if err == nil {
		answer, err = a.answer(ctx, c, q)
	}
	if err != nil {
		a.fail(err)
		return q
	}
	if !render.IsTerminal(a.stdin) && a.format == "text" {
		fmt.Fprintln(a.stdout)
	}
	return q.Next(answer.Text)
}
