package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	openai "github.com/sashabaranov/go-openai"

	"jobcoach/internal/config"
)

const (
	maxAttempts  = 3
	firstBackoff = 250 * time.Millisecond
	// bytesPerToken errs towards too many tokens, as scripts and JSON are dense.
	bytesPerToken = 3
)

// Client is safe for concurrent use.
type Client struct {
	config    config.LLM
	key       string
	transport http.RoundTripper
	budget    budget
	cache     cache
	breaker   circuitBreaker
}

// New returns nil if no model is configured. The budget is counted in db, or in
// memory if that is nil. Nothing is sent.
func New(c config.LLM, db BudgetStore) (*Client, error) {
	if c.BaseURL == "" {
		return nil, nil
	}
	if err := cmp.Or(CheckLanguage(&c), c.Check()); err != nil {
		return nil, fmt.Errorf("llm: %w", err)
	}
	key, err := apiKey(c)
	if err != nil {
		return nil, err
	}
	client := &Client{config: c, key: key, transport: http.DefaultTransport}
	client.budget.db = db
	client.budget.limit = cmp.Or(c.DailyTokens, defaultDailyTokens)
	if err := client.logRequest(nil); err != nil {
		return nil, err
	}
	return client, nil
}

// Body returns exactly what Complete would send, and sends nothing.
func (c *Client) Body(r Request) ([]byte, error) { return Preview(c.config, r) }

// Complete returns a whole reply, or an error and the tokens spent.
func (c *Client) Complete(ctx context.Context, r Request) (Reply, error) {
	request := toOpenAI(c.config, r)
	body, err := encode(request)
	if err != nil {
		return Reply{}, err
	}
	key := keyOf(r.User, request)
	if reply, ok := c.cache.get(key); ok {
		return reply, nil
	}
	if err := c.breaker.allow(); err != nil {
		return Reply{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, replyTimeout(c.config))
	defer cancel()
	settle, err := c.budget.reserve(ctx, r.User, len(body)/bytesPerToken+maxTokens(c.config))
	if err != nil {
		return Reply{}, err
	}
	reply, err := c.retry(ctx, request, body, r.Progress)
	settle(reply.Tokens)
	c.breaker.record(err)
	if err == nil {
		c.cache.put(key, reply)
	}
	return reply, err
}

// Forget drops a request's reply from the cache, so that the model is asked again.
func (c *Client) Forget(r Request) { c.cache.drop(keyOf(r.User, toOpenAI(c.config, r))) }

// retry makes attempts while they may help and the deadline allows.
func (c *Client) retry(ctx context.Context, request openai.ChatCompletionRequest, body []byte, progress func()) (Reply, error) {
	spent := 0
	for attempt := 1; ; attempt++ {
		if err := c.logRequest(append(body, '\n')); err != nil {
			return Reply{Tokens: spent}, err
		}
		reply, serverWait, err := c.attempt(ctx, request, len(body), progress)
		spent += reply.Tokens
		reply.Tokens = spent
		if f, ok := errors.AsType[*failure](err); !ok || !f.retryable {
			return reply, err
		}
		backoff := firstBackoff << (attempt - 1)
		wait := max(serverWait, backoff+rand.N(backoff))
		if deadline, _ := ctx.Deadline(); attempt == maxAttempts || wait >= time.Until(deadline) {
			c.breaker.openFor(serverWait)
			return reply, err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return reply, c.classify(ctx, err, 0, false)
		}
	}
}

// attempt also returns how long the server asked us to wait.
func (c *Client) attempt(ctx context.Context, request openai.ChatCompletionRequest, size int, progress func()) (reply Reply, serverWait time.Duration, err error) {
	api, x := c.exchange()
	d := replyBuilder{places: map[int]int{}}
	if request.Stream {
		err = d.stream(ctx, api, request, progress)
	} else {
		err = d.fetch(ctx, api, request)
	}
	if err != nil {
		err = c.classify(ctx, err, x.status, len(request.Tools) > 0)
	} else {
		reply, err = d.reply()
	}
	// A server that accepted the request, or was still at it, has done the work.
	if worked := x.status == http.StatusOK || x.status == 0 && ctx.Err() != nil; worked {
		reply.Tokens = cmp.Or(d.tokens, (size+d.size)/bytesPerToken)
	}
	return reply, x.retryAfter, err
}

// Ping asks the server for its models, which costs no tokens and sends no user's data.
func (c *Client) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, min(replyTimeout(c.config), 5*time.Second))
	defer cancel()
	api, x := c.exchange()
	if _, err := api.ListModels(ctx); err != nil {
		return c.classify(ctx, err, x.status, false)
	}
	return nil
}
