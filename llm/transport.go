package llm

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	openai "github.com/sashabaranov/go-openai"
)

// maxResponseBytes allows for a stream, which wraps every token in some 250 bytes.
const maxResponseBytes = 16 << 20

// exchange carries one request, and keeps what the library drops from a failed reply.
type exchange struct {
	transport  http.RoundTripper
	status     int
	retryAfter time.Duration
}

func (c *Client) exchange() (*openai.Client, *exchange) {
	x := &exchange{transport: c.transport}
	settings := openai.DefaultConfig(c.key)
	settings.BaseURL = strings.TrimRight(c.config.BaseURL, "/")
	settings.HTTPClient = x
	// Keep-alive comments count as empty messages. Time and size are limited elsewhere.
	settings.EmptyMessagesLimit = maxResponseBytes
	return openai.NewClientWithConfig(settings), x
}

// Do follows no redirect: prompts go to the configured address and nowhere else.
func (x *exchange) Do(request *http.Request) (*http.Response, error) {
	response, err := x.transport.RoundTrip(request)
	if err != nil {
		return nil, &netError{err}
	}
	x.status = response.StatusCode
	x.retryAfter = retryAfter(response.Header.Get("Retry-After"))
	if x.status/100 == 3 {
		_ = response.Body.Close()
		return nil, fmt.Errorf("%w: it is a redirect, which is not followed; put the final address in llm.base_url", errUnusable)
	}
	response.Body = &limitedBody{response.Body, maxResponseBytes}
	return response, nil
}

// netError says that no reply came at all.
type netError struct{ error }

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 31); err == nil || seconds > 0 {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(header); err == nil {
		return max(0, time.Until(at))
	}
	return 0
}

type limitedBody struct {
	io.ReadCloser
	left int
}

func (b *limitedBody) Read(p []byte) (int, error) {
	if b.left <= 0 {
		return 0, fmt.Errorf("%w: it is over the limit of %d MiB", errUnusable, maxResponseBytes>>20)
	}
	n, err := b.ReadCloser.Read(p)
	b.left -= n
	return n, err
}

// logRequest adds to the log of requests. The file is opened each time, so that it can be rotated.
func (c *Client) logRequest(lines []byte) error {
	if c.config.Log == "" {
		return nil
	}
	file, err := os.OpenFile(c.config.Log, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return fmt.Errorf("llm.log: %w", err)
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && info.Mode().Perm()&0o077 != 0 {
		return fmt.Errorf("llm.log: others can open %s, which would hold users' scripts; run chmod 600 on it", c.config.Log)
	}
	if _, err := file.Write(lines); err != nil {
		return fmt.Errorf("llm.log: %w", err)
	}
	return nil
}
