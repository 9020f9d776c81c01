package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"jobcoach/internal/config"
)

const (
	maxAttempts  = 3
	firstBackoff = 250 * time.Millisecond
	// maxLessons is how many refusals one request may learn from.
	maxLessons = 6
	// templateTokens allows for what a server adds to a prompt, such as how to call tools.
	templateTokens = 500
)

// Client is safe for concurrent use.
type Client struct {
	config    config.LLM
	key       string
	transport http.RoundTripper
	budget    budget
	cache     cache
	breaker   circuitBreaker

	mu      sync.Mutex
	learned dialect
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
func (c *Client) Body(r Request) ([]byte, error) { return encode(c.config, c.dialect(), r) }

func (c *Client) dialect() dialect {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.learned
}

// Complete returns a whole reply, or an error and the tokens spent.
func (c *Client) Complete(ctx context.Context, r Request) (Reply, error) {
	key := keyOf(r)
	if reply, ok := c.cache.get(key); ok {
		return reply, nil
	}
	if err := c.breaker.allow(); err != nil {
		return Reply{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, replyTimeout(c.config))
	defer cancel()
	reply, err := c.retry(ctx, r)
	if _, isServers := errors.AsType[*failure](err); isServers || err == nil || isAboutReply(err) {
		c.breaker.record(err)
	}
	if err == nil {
		c.cache.put(key, reply)
	}
	return reply, err
}

func isAboutReply(err error) bool {
	return errors.Is(err, ErrCutOff) || errors.Is(err, errEmpty) || errors.Is(err, errUnusable)
}

// Forget drops a request's reply from the cache, so that the model is asked again.
func (c *Client) Forget(r Request) { c.cache.drop(keyOf(r)) }

// retry makes attempts while they may help and the deadline allows.
func (c *Client) retry(ctx context.Context, r Request) (Reply, error) {
	spent := 0
	for attempt := 1; ; attempt++ {
		reply, serverWait, err := c.negotiate(ctx, r)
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

// negotiate changes a request as the server's refusals ask. It remembers only a dialect that
// has worked, so that one odd request cannot spoil the others.
func (c *Client) negotiate(ctx context.Context, r Request) (reply Reply, serverWait time.Duration, err error) {
	d := c.dialect()
	spent := 0
	for lessons := 0; ; lessons++ {
		o := c.attempt(ctx, d, r)
		spent += o.reply.Tokens
		o.reply.Tokens = spent
		if o.err == nil && lessons > 0 {
			c.mu.Lock()
			c.learned = d
			c.mu.Unlock()
		}
		hasLearned := false
		if o.refusal != "" && !errors.Is(o.err, ErrOverflow) {
			d, hasLearned = d.after(string(o.refusal), r)
		} else if o.ranOutReasoning && !d.reasons && c.config.MaxTokens == 0 {
			d.reasons = true
			hasLearned = true
		}
		if !hasLearned || lessons == maxLessons {
			return o.reply, o.retryAfter, o.err
		}
	}
}

// outcome is what became of one request.
type outcome struct {
	exchange
	reply Reply
	err   error
	// refusal is set if the server found fault with the request itself.
	refusal         refusal
	ranOutReasoning bool
}

func (c *Client) attempt(ctx context.Context, d dialect, r Request) outcome {
	body, err := encode(c.config, d, r)
	if err != nil {
		return outcome{err: err}
	}
	// No tokenizer makes more than a token of a byte.
	maxCost := len(body) + templateTokens + maxTokens(c.config, d)
	settle, err := c.budget.reserve(ctx, r.User, maxCost)
	if err != nil {
		return outcome{err: err}
	}
	if err := cmp.Or(ctx.Err(), c.logRequest(append(body, '\n'))); err != nil {
		settle(0)
		return outcome{err: err}
	}
	var o outcome
	var b replyBuilder
	o.exchange, err = c.post(ctx, d, r, body, &b)
	if err != nil {
		o.err = c.classify(ctx, err, o.status, len(r.Tools) > 0)
	} else {
		o.reply, o.err = b.reply()
	}
	if o.status == http.StatusBadRequest || o.status == http.StatusNotFound || o.status == http.StatusUnprocessableEntity {
		o.refusal, _ = errors.AsType[refusal](err)
	}
	o.ranOutReasoning = b.ranOutReasoning()
	if err == nil && b.tokens > 0 {
		o.reply.Tokens = b.tokens
	} else if o.mayHaveCost(err) {
		o.reply.Tokens = max(maxCost, b.tokens)
	}
	settle(o.reply.Tokens)
	return o
}

func (c *Client) post(ctx context.Context, d dialect, r Request, body []byte, b *replyBuilder) (exchange, error) {
	path, add := "/chat/completions", b.addWhole
	if d.usesResponses {
		path, add = "/responses", b.addResponse
	}
	return c.send(ctx, path, body, func(response io.Reader) error {
		if d.streams(r) {
			return b.readStream(response, r.Progress)
		}
		data, err := io.ReadAll(response)
		if err != nil {
			return err
		}
		return add(data)
	})
}

// Ping asks the server for its models, which costs no tokens and sends no user's data.
func (c *Client) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, min(replyTimeout(c.config), 5*time.Second))
	defer cancel()
	x, err := c.send(ctx, "/models", nil, func(response io.Reader) error {
		if json.NewDecoder(response).Decode(new(any)) != nil {
			return errNotChat
		}
		return nil
	})
	if err != nil {
		return c.classify(ctx, err, x.status, false)
	}
	return nil
}
