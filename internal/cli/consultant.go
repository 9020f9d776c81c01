package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"jobcoach/internal/api"
	"jobcoach/internal/assistant"
	"jobcoach/internal/auth"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/service"
	"jobcoach/internal/site"
	"jobcoach/llm"
	"jobcoach/store"
	"jobcoach/store/backend"
)

func (a *cli) newAssistant(settings config.Config, budgets store.Store) (*assistant.Assistant, error) {
	model, err := llm.New(settings.LLM, budgets)
	if err != nil {
		return nil, err
	}
	return assistant.New(settings.LLM, model, a.warn)
}

// consultant reaches the assistant: the server's where one is set and answers, and else
// one of its own, on what this user can read.
type consultant struct {
	*cli
	settings config.Config
	flags    pastFlags

	opening sync.Once
	own     *assistant.Assistant
	visit   service.Session
	failure error
	stores  []store.Store
}

func (a *cli) newConsultant(f pastFlags) (*consultant, error) {
	if f.user != "" && f.from == "" {
		return nil, errors.New("--user goes with --from; otherwise you ask as yourself")
	}
	settings, err := a.settings()
	return &consultant{cli: a, settings: settings, flags: f}, err
}

func (c *consultant) close() {
	for _, db := range c.stores {
		_ = db.Close()
	}
}

// remote reports whether the server has had the last word, which may be an error.
func (c *consultant) remote(ctx context.Context, route string, progress func(string), body, reply any) (bool, error) {
	if c.settings.Server.URL == "" || c.flags.from != "" {
		return false, nil
	}
	server, err := clientOf(c.settings)
	server.Progress = progress
	if err == nil {
		err = server.Call(ctx, http.MethodPost, route, body, reply)
	}
	// A token may be another user's, whose questions our own rights must not answer.
	refusal, _ := errors.AsType[api.Refusal](err)
	if err == nil || refusal.Code == "bad_request" || refusal.Code == "not_found" || server.Token != "" || ctx.Err() != nil {
		return true, err
	}
	c.warn(fmt.Errorf("going on without the server: %w", err))
	return false, nil
}

func (c *consultant) ask(ctx context.Context, q assistant.Question, progress func(string)) (answer assistant.Answer, err error) {
	if done, err := c.remote(ctx, "/chat", progress, q, &answer); done {
		return answer, err
	}
	if err := c.open(ctx); err != nil {
		return answer, err
	}
	return c.own.Answer(ctx, c.visit, q, progress)
}

// callTool runs a tool as the Unix user, or through the server as the token's user.
func (c *consultant) callTool(ctx context.Context, name string, arguments json.RawMessage) (out assistant.Output, err error) {
	if len(arguments) == 0 {
		arguments = json.RawMessage("{}")
	}
	if done, err := c.remote(ctx, "/tools/"+url.PathEscape(name), nil, arguments, &out); done {
		return out, err
	}
	if err := c.open(ctx); err != nil {
		return out, err
	}
	return c.own.Call(ctx, c.visit, name, arguments)
}

func (c *consultant) preview(ctx context.Context, q assistant.Question) ([]byte, error) {
	if err := c.open(ctx); err != nil {
		return nil, err
	}
	return c.own.Preview(ctx, c.visit, q)
}

func (c *consultant) open(ctx context.Context) error {
	c.opening.Do(func() {
		ctx := context.WithoutCancel(ctx)
		var noModel error
		if c.own, noModel = c.newAssistant(c.settings, c.budgets(ctx)); noModel != nil {
			c.warn(fmt.Errorf("going on without the model: %w", noModel))
			c.own, c.failure = assistant.New(config.LLM{Docs: c.settings.LLM.Docs, DocsURL: c.settings.LLM.DocsURL, WithholdScripts: c.settings.LLM.WithholdScripts}, nil, c.warn)
		}
		c.failure = cmp.Or(c.failure, c.openDesk(ctx))
	})
	return c.failure
}

// budgets are kept in the site's store by those who can open it, and else in the user's cache.
func (c *consultant) budgets(ctx context.Context) store.Store {
	if c.settings.LLM.BaseURL == "" {
		return nil
	}
	path, _ := c.settings.StorePath()
	db, err := backend.OpenExisting(ctx, path)
	if folder, noFolder := os.UserCacheDir(); err != nil && noFolder == nil && os.MkdirAll(filepath.Join(folder, "jobcoach"), 0o700) == nil {
		db, err = backend.Open(ctx, filepath.Join(folder, "jobcoach", "budget.db"))
	}
	if err != nil {
		return nil
	}
	c.stores = append(c.stores, db)
	return db
}

func (c *consultant) openDesk(ctx context.Context) error {
	p, err := c.openPast(ctx, c.flags)
	if err != nil {
		return err
	}
	c.stores = append(c.stores, p.db)
	var reading sync.Mutex
	d := &service.Service{
		Store: p.db, Live: cluster(c.settings), Scheduler: dialect(c.settings), Disable: config.Strings(c.settings.Lint.Disable), Risk: p.risk,
		Site: sync.OnceValue(func() *site.Site {
			l := linter{settings: c.settings, refresh: refreshNow}
			if err := l.loadSite(c.settings.Lint.Site); err != nil {
				c.warn(err)
			}
			return &l.site
		}),
		History: func(ctx context.Context, period store.JobQuery) ([]job.Job, error) {
			reading.Lock()
			defer reading.Unlock()
			return p.forDesk(ctx, period)
		},
	}
	if c.flags.from != "" {
		d.Live = noScheduler{d.Live}
	}
	c.visit = d.For(auth.Caller{User: p.user, Admin: c.flags.from != "" || os.Geteuid() == 0})
	return nil
}

// forDesk reads as the commands of the same purpose do.
func (p past) forDesk(ctx context.Context, period store.JobQuery) (jobs []job.Job, err error) {
	const predictedFrom = 90
	p.isSelf = p.isSelf && p.user == period.User
	p.user = period.User
	if period.Last > service.MostLatest {
		jobs, err = p.runs(ctx, predictedFrom)
	} else {
		jobs, err = p.jobs(ctx, period, cmp.Or(period.Since, time.Now().AddDate(0, 0, -service.Days)))
	}
	if errors.Is(err, exec.ErrNotFound) {
		return nil, nil
	}
	return jobs, err
}

// noScheduler keeps this machine's jobs out of the answers about a file's.
type noScheduler struct{ service.Live }

func (noScheduler) Jobs(context.Context, scheduler.Query) (scheduler.Listing, error) {
	return scheduler.Listing{}, nil
}
