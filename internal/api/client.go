package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"jobcoach/internal/auth"
	"jobcoach/internal/text"
)

// Client signs in with its token, or without one by MUNGE.
type Client struct {
	URL, Token string
	// TokenFile is read if Token is "".
	TokenFile string
	Munge     auth.Munge
	Clusters  ClusterChoice
	// Progress, if set, hears what the server is doing, and gives it longer.
	Progress func(string)
}

// ErrNoCredential says that no request was made.
var ErrNoCredential = errors.New("cannot sign in to the server by MUNGE, and JOBCOACH_TOKEN is not set")

// Refusal is the server's reason for refusing a request.
type Refusal struct {
	Status  int    `json:"-"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (r Refusal) Error() string { return "the server says: " + text.Clip(r.Message, 300) }

// Call sends a body, unless that is nil, to a route below /api/v1, and decodes the reply.
func (c Client) Call(ctx context.Context, method, route string, body, reply any) error {
	const timeout, maxReplySize = 45 * time.Second, 256 << 20
	within := timeout
	if c.Progress != nil {
		within = 10 * time.Minute
	}
	ctx, cancel := context.WithTimeout(ctx, within)
	defer cancel()
	request, err := c.request(ctx, method, "/api/v1"+route, body)
	if err != nil {
		return err
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.DialContext = (&net.Dialer{Timeout: 2 * time.Second}).DialContext
	transport.DisableKeepAlives = true
	// Only a report on everyone's jobs takes a server that works more than a few seconds.
	if !strings.HasPrefix(route, "/cluster/") && !strings.HasPrefix(route, "/accounts/") {
		transport.ResponseHeaderTimeout = timeout / 3
	}
	// A redirect would take the credential elsewhere.
	web := http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := web.Do(request)
	if err != nil {
		return fmt.Errorf("cannot reach the server: %w", err)
	}
	defer response.Body.Close()
	decoder := json.NewDecoder(io.LimitReader(response.Body, maxReplySize))
	if response.StatusCode != http.StatusOK {
		refused := struct{ Error Refusal }{Refusal{Status: response.StatusCode, Message: response.Status}}
		_ = decoder.Decode(&refused)
		return refused.Error
	}
	if c.Progress != nil {
		return c.follow(decoder, reply)
	}
	return c.badReply(decoder.Decode(reply))
}

func (c Client) badReply(err error) error {
	if err != nil {
		return fmt.Errorf("%s does not answer as jobcoach does: %w", c.URL, err)
	}
	return nil
}

// Lines is the type of a reply that has a line for each step, and then one with the result.
const Lines = "application/x-ndjson"

func (c Client) follow(decoder *json.Decoder, reply any) error {
	for {
		var line json.RawMessage
		var step struct {
			Progress string
			Error    *Refusal
		}
		if err := c.badReply(cmp.Or(decoder.Decode(&line), json.Unmarshal(line, &step))); err != nil {
			return err
		}
		switch {
		case step.Error != nil:
			return *step.Error
		case step.Progress == "":
			return c.badReply(json.Unmarshal(line, reply))
		}
		c.Progress(step.Progress)
	}
}

func (c Client) request(ctx context.Context, method, route string, body any) (*http.Request, error) {
	var content bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&content).Encode(body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimRight(c.URL, "/")+route, &content)
	if err != nil {
		return nil, err
	}
	c.Clusters.addTo(request.URL)
	request.Header.Set("Content-Type", "application/json")
	if c.Progress != nil {
		request.Header.Set("Accept", Lines)
	}
	if c.Token == "" && c.TokenFile != "" {
		if c.Token, err = text.ReadToken(c.TokenFile); err != nil {
			return nil, fmt.Errorf("server.token_file: %w", err)
		}
	}
	request.Header.Set("Authorization", "Bearer "+c.Token)
	if c.Token == "" {
		_, path, _ := strings.Cut(request.URL.Path, "/api/v1")
		credential, err := c.Munge.Credential(ctx, method, "/api/v1"+path)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrNoCredential, err)
		}
		request.Header.Set("Authorization", "Munge "+credential)
	}
	return request, nil
}
