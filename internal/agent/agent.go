package agent

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"jobcoach/internal/job"
)

// DefaultInterval keeps the agent's cost well under 1% of a core.
const DefaultInterval = 30 * time.Second

// ReportPath is the one route that the agents' token opens.
const ReportPath = "/api/v1/agent/reports"

// Courier posts reports, and keeps them while the server is down.
type Courier struct {
	URL, Token string

	waiting [][]byte
	size    int
}

// mostWaitingBytes bounds the buffer. Beyond it the oldest reports are dropped.
const mostWaitingBytes = 8 << 20

// Send posts what is waiting and then the report, until ctx ends.
func (c *Courier) Send(ctx context.Context, r Report) error {
	for i := range r.Jobs {
		r.Jobs[i].Tree = r.Jobs[i].Tree[:min(len(r.Jobs[i].Tree), job.MostProcesses)]
	}
	body, err := json.Marshal(r)
	if err != nil {
		return err
	}
	c.waiting = append(c.waiting, body)
	c.size += len(body)
	for c.size > mostWaitingBytes {
		c.drop()
	}
	var refusals error
	for len(c.waiting) > 0 {
		again, err := c.post(ctx, c.waiting[0])
		if again {
			return err
		}
		c.drop()
		if err != nil {
			refusals = err
		}
	}
	return refusals
}

func (c *Courier) drop() {
	c.size -= len(c.waiting[0])
	c.waiting[0], c.waiting = nil, c.waiting[1:]
}

// post says whether a failure is worth another try.
func (c *Courier) post(ctx context.Context, body []byte) (again bool, err error) {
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
	said, _ := io.ReadAll(io.LimitReader(reply.Body, 300))
	hopeless := reply.StatusCode == http.StatusBadRequest || reply.StatusCode == http.StatusRequestEntityTooLarge
	return !hopeless, fmt.Errorf("the server answered %s: %s", reply.Status, bytes.TrimSpace(said))
}

// Run measures and reports until ctx ends. It tells of a trouble once, not at
// every interval.
func Run(ctx context.Context, s *Sampler, c *Courier, interval time.Duration, troubled func(error)) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for failing := false; ; {
		report, err := s.Sample(ctx)
		if err == nil {
			limited, cancel := context.WithTimeout(ctx, max(interval, 2*time.Second))
			err = c.Send(limited, report)
			cancel()
		}
		if err != nil && !failing && ctx.Err() == nil {
			troubled(err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}
