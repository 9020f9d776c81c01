package llm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// maxResponseBytes allows for a stream, which wraps every token in some 250 bytes.
const maxResponseBytes = 16 << 20

// exchange is one request, and what came back before the body.
type exchange struct {
	status     int
	retryAfter time.Duration
}

// send follows no redirect: prompts go to the configured address and nowhere else. Without a
// body it is a GET. No client library is used: they refuse requests by a model's name, and drop unknown fields.
func (c *Client) send(ctx context.Context, path string, body []byte, read func(io.Reader) error) (exchange, error) {
	method := http.MethodPost
	if body == nil {
		method = http.MethodGet
	}
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimRight(c.config.BaseURL, "/")+path, bytes.NewReader(body))
	if err != nil {
		return exchange{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.key != "" {
		request.Header.Set("Authorization", "Bearer "+c.key)
	}
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return exchange{}, &netError{err}
	}
	defer response.Body.Close()
	x := exchange{response.StatusCode, retryAfter(response.Header.Get("Retry-After"))}
	limited := &limitedBody{response.Body, maxResponseBytes}
	switch x.status / 100 {
	case 2:
		return x, read(limited)
	case 3:
		return x, fmt.Errorf("%w: it is a redirect, which is not followed; put the final address in llm.base_url", errUnusable)
	}
	reason, _ := io.ReadAll(limited) // The status says enough without it.
	return x, refusalOf(reason)
}

// mayHaveCost is false where the request never reached a model. A gateway that gave up may have passed it on.
func (x exchange) mayHaveCost(err error) bool {
	if failed, ok := errors.AsType[*net.OpError](err); ok && (failed.Op == "dial" || failed.Op == "proxyconnect") {
		return false
	}
	const cloudflareTimeout = 524
	return x.status < 300 || slices.Contains([]int{http.StatusRequestTimeout, http.StatusBadGateway, http.StatusGatewayTimeout, cloudflareTimeout}, x.status)
}

// netError says that no reply came at all.
type netError struct{ error }

func (e *netError) Unwrap() error { return e.error }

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
