package agent

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/logging"
)

// DefaultInterval keeps the agent's cost well under 1% of a core.
const DefaultInterval = 30 * time.Second

// ReportPath is the one route that the agents' token opens.
const ReportPath = "/api/v1/agent/reports"

// Client posts reports, and keeps them while the server is down.
type Client struct {
	URL, Token string
	// Cluster names the node's, or returns "". It may be nil.
	Cluster func(context.Context) string

	waiting [][]byte
	size    int
}

// maxWaitingBytes bounds the buffer. Beyond it the oldest reports are dropped.
const maxWaitingBytes = 8 << 20

// Send posts what is waiting and then the report, until ctx ends.
func (c *Client) Send(ctx context.Context, r Report) error {
	for i := range r.Jobs {
		r.Jobs[i].Tree = r.Jobs[i].Tree[:min(len(r.Jobs[i].Tree), job.MaxProcesses)]
	}
	if c.Cluster != nil {
		r.Cluster = c.Cluster(ctx)
	}
	body, err := json.Marshal(r)
	if err != nil {
		return err
	}
	c.waiting = append(c.waiting, body)
	c.size += len(body)
	for c.size > maxWaitingBytes {
		c.drop()
	}
	var refusals error
	for len(c.waiting) > 0 {
		retry, err := c.post(ctx, c.waiting[0])
		if retry {
			return err
		}
		c.drop()
		if err != nil {
			refusals = err
		}
	}
	return refusals
}

func (c *Client) drop() {
	c.size -= len(c.waiting[0])
	c.waiting[0] = nil
	c.waiting = c.waiting[1:]
}

// post says whether a failure is worth another try.
func (c *Client) post(ctx context.Context, body []byte) (retry bool, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimRight(c.URL, "/")+ReportPath, bytes.NewReader(body))
	if err != nil {
		return false, err
	}
	request.Header.Set("Authorization", "Bearer "+c.Token)
	request.Header.Set("Content-Type", "application/json")
	// A redirect would turn the post into a GET, or take the token elsewhere.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	reply, err := client.Do(request)
	if err != nil {
		return true, fmt.Errorf("cannot reach the server, so reports are kept for later: %w", err)
	}
	defer reply.Body.Close()
	if reply.StatusCode == http.StatusNoContent {
		return false, nil
	}
	answer, _ := io.ReadAll(io.LimitReader(reply.Body, 300))
	isFinal := reply.StatusCode == http.StatusBadRequest || reply.StatusCode == http.StatusRequestEntityTooLarge
	return !isFinal, fmt.Errorf("the server answered %s: %s", reply.Status, bytes.TrimSpace(answer))
}

// Run measures and reports until ctx ends. It logs when reports start to fail, and when they
// work again.
func Run(ctx context.Context, s *Sampler, c *Client, interval time.Duration, logger *slog.Logger) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	var gpuProblems []string
	for failing := false; ; {
		report, err := s.Sample(ctx)
		if ctx.Err() == nil {
			gpuProblems = logGPUProblems(logger, gpuProblems, s.GPUProblems)
		}
		if err == nil {
			limited, cancel := context.WithTimeout(ctx, max(interval, 2*time.Second))
			err = c.Send(limited, report)
			cancel()
		}
		switch {
		case ctx.Err() != nil:
		case err != nil && !failing:
			logger.Error("reporting failed", logging.WholeError(err))
		case err == nil && failing:
			logger.Info("reporting works again")
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

// logGPUProblems logs what has changed, and returns what the log now says.
func logGPUProblems(logger *slog.Logger, logged, problems []string) []string {
	for _, problem := range problems {
		if !slices.Contains(logged, problem) {
			logger.Warn("a GPU is not measured", logging.WholeError(errors.New(problem)))
		}
	}
	if len(problems) == 0 && len(logged) > 0 {
		logger.Info("all GPUs are measured again")
	}
	return problems
}
