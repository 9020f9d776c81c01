package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	"jobcoach/internal/api"
	"jobcoach/internal/assistant"
	"jobcoach/internal/auth"
	"jobcoach/internal/config"
	"jobcoach/internal/service"
	"jobcoach/internal/submit"
	"jobcoach/llm"
	"jobcoach/store/backend"
)

func (a *App) newAssistant(budgets llm.BudgetStore) (*assistant.Assistant, error) {
	model, err := llm.New(a.Settings.LLM, budgets)
	if err != nil {
		return nil, err
	}
	return assistant.New(a.Settings.LLM, model, a.Warn)
}

// Chat reaches the assistant: the server's where one is set and answers, and else
// one of its own, on what this user can read.
type Chat struct {
	// fallback is nil where no server is asked.
	fallback *api.Fallback
	local    func() (localAssistant, error)
}

type localAssistant struct {
	*assistant.Assistant
	session service.Session
}

// Chat answers from the saved history in a file if one is named, and then as any user.
func (a *App) Chat(ctx context.Context, from, user string) (*Chat, error) {
	if user != "" && from == "" {
		return nil, errors.New("--user goes with --from; otherwise you ask as yourself")
	}
	ctx = context.WithoutCancel(ctx)
	local := a.localService(ctx, from, submit.RefreshNow)
	c := &Chat{local: sync.OnceValues(func() (localAssistant, error) {
		s, err := local()
		if err != nil {
			return localAssistant{}, err
		}
		owner, err := s.ForCommand().Owner(ctx, user)
		if err != nil {
			return localAssistant{}, err
		}
		own, err := a.ownAssistant(ctx)
		caller := auth.Caller{User: owner, Admin: user == "" && (from != "" || s.Local.IsAdmin)}
		return localAssistant{own, s.For(caller).On(a.choice(ctx, from))}, err
	})}
	if a.usesServer(from) {
		c.fallback = new(a.fallback(ctx, local))
	}
	return c, nil
}

// ownAssistant does without a model that cannot be used.
func (a *App) ownAssistant(ctx context.Context) (*assistant.Assistant, error) {
	own, err := a.newAssistant(a.budgets(ctx))
	if err == nil {
		return own, nil
	}
	a.Warn(fmt.Errorf("going on without the model: %w", err))
	c := a.Settings.LLM
	return assistant.New(config.LLM{Docs: c.Docs, DocsURL: c.DocsURL, WithholdScripts: c.WithholdScripts}, nil, a.Warn)
}

// budgets are kept in the site's store by those who can write to it, and else in the user's cache.
func (a *App) budgets(ctx context.Context) llm.BudgetStore {
	if a.Settings.LLM.BaseURL == "" {
		return nil
	}
	if db, err := a.openExisting(ctx); err == nil && llm.CanCountIn(ctx, db) {
		return db
	}
	folder, err := os.UserCacheDir()
	folder = filepath.Join(folder, "jobcoach")
	if err != nil || os.MkdirAll(folder, 0o700) != nil {
		return nil
	}
	db, err := backend.Open(ctx, filepath.Join(folder, "budget.db"))
	if err != nil {
		return nil
	}
	a.closeLater(db)
	return db
}

// askServer reports whether the server's reply is final, which it may be with an error.
func (c *Chat) askServer(ctx context.Context, route string, progress func(string), body, reply any) (bool, error) {
	if c.fallback == nil {
		return false, nil
	}
	client := c.fallback.Server
	client.Progress = progress
	err := client.Call(ctx, http.MethodPost, route, body, reply)
	// A token may be another user's, whose questions our own rights must not answer.
	hasToken := client.Token != "" || client.TokenFile != ""
	return hasToken || !c.fallback.Applies(ctx, err), err
}

// Ask answers a question.
func (c *Chat) Ask(ctx context.Context, q assistant.Question, progress func(string)) (answer assistant.Answer, err error) {
	if isFinal, err := c.askServer(ctx, "/chat", progress, q, &answer); isFinal {
		return answer, err
	}
	own, err := c.local()
	if err != nil {
		return answer, err
	}
	return own.Answer(ctx, own.session, q, progress)
}

// CallTool runs a tool as the Unix user, or through the server as the token's user.
func (c *Chat) CallTool(ctx context.Context, name string, arguments json.RawMessage) (out assistant.Output, err error) {
	if len(arguments) == 0 {
		arguments = json.RawMessage("{}")
	}
	if isFinal, err := c.askServer(ctx, "/tools/"+url.PathEscape(name), nil, arguments, &out); isFinal {
		return out, err
	}
	own, err := c.local()
	if err != nil {
		return out, err
	}
	return own.Call(ctx, own.session, name, arguments)
}

// Preview returns the request that this machine's model would get.
func (c *Chat) Preview(ctx context.Context, q assistant.Question) ([]byte, error) {
	own, err := c.local()
	if err != nil {
		return nil, err
	}
	return own.Preview(ctx, own.session, q)
}
