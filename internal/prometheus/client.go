package prometheus

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"jobcoach/internal/config"
	"jobcoach/internal/text"
)

// maxAnswerBytes is many times what the largest batch needs.
const maxAnswerBytes = 64 << 20

type client struct {
	url, authorization string
	// secret is kept out of errors, since a proxy may quote it.
	secret string
}

// newClient reads the secret anew each time, so that it can be changed under a running monitor.
func newClient(c config.Prometheus) (client, error) {
	made := client{url: strings.TrimRight(c.URL, "/")}
	if c.TokenFile == "" {
		return made, nil
	}
	const maxSecretBytes = 16 << 10
	content, err := text.ReadFile(c.TokenFile, maxSecretBytes)
	if err != nil {
		return made, fmt.Errorf("prometheus.token_file: %w", err)
	}
	made.secret = strings.TrimSpace(content)
	if made.secret == "" || strings.Contains(made.secret, "\n") {
		return made, fmt.Errorf("prometheus.token_file: %s must hold the secret, on one line", c.TokenFile)
	}
	made.authorization = "Bearer " + made.secret
	if c.User != "" {
		made.authorization = "Basic " + base64.StdEncoding.EncodeToString([]byte(c.User+":"+made.secret))
	}
	return made, nil
}

// labels are those that queriesOf keeps.
type labels struct {
	Job      string `json:"jobid"`
	Instance string `json:"instance"`
	Cluster  string `json:"cluster"`
	GPU      string `json:"gpu"`
	Minor    string `json:"minor_number"`
	UUID     string `json:"uuid"`
	Slice    string `json:"GPU_I_ID"`
}

type series struct {
	Labels  labels  `json:"metric"`
	Samples samples `json:"values"`
}

type sample struct {
	at    int64
	value float64
}

type samples []sample

var errNotASample = errors.New("a sample is not a time and a number")

// UnmarshalJSON reads [[time,"value"],…]. Reflection would take most of a pass.
func (s *samples) UnmarshalJSON(data []byte) error {
	const punctuation = "[]\", \t\r\n"
	*s = make(samples, 0, bytes.Count(data, []byte("[")))
	for pair := range bytes.SplitSeq(data, []byte("]")) {
		pair = bytes.Trim(pair, punctuation)
		if len(pair) == 0 {
			continue
		}
		first, second, _ := bytes.Cut(pair, []byte(","))
		at, atErr := strconv.ParseFloat(string(bytes.TrimSpace(first)), 64)
		value, valueErr := strconv.ParseFloat(string(bytes.TrimLeft(second, punctuation)), 64)
		if atErr != nil || valueErr != nil {
			return errNotASample
		}
		*s = append(*s, sample{int64(at), value})
	}
	return nil
}

// queryRange evaluates a query at each step from first to last, in Unix seconds.
func (c client) queryRange(ctx context.Context, query string, first, last, step int64) ([]series, error) {
	form := url.Values{"query": {query}, "start": {fmt.Sprint(first)}, "end": {fmt.Sprint(last)}, "step": {fmt.Sprint(step)}}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url+"/api/v1/query_range", strings.NewReader(form.Encode()))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if c.authorization != "" {
		request.Header.Set("Authorization", c.authorization)
	}
	// A redirect would turn the post into a GET, or take the secret elsewhere.
	web := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	reply, err := web.Do(request)
	if err != nil {
		return nil, fmt.Errorf("cannot reach %s: %s", c.url, c.withoutSecret(errors.Unwrap(err).Error()))
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(io.LimitReader(reply.Body, maxAnswerBytes+1))
	if err != nil {
		return nil, fmt.Errorf("reading the answer of %s: %w", c.url, err)
	}
	return c.parseAnswer(reply.StatusCode, body)
}

func (c client) parseAnswer(status int, body []byte) ([]series, error) {
	if len(body) > maxAnswerBytes {
		return nil, fmt.Errorf("the answer passes the limit of %d MiB; see that the query picks its jobs with $ids", maxAnswerBytes>>20)
	}
	var answer struct {
		Status, Error string
		Data          struct{ Result []series }
	}
	err := json.Unmarshal(body, &answer)
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return nil, fmt.Errorf("%s answered %d %s; check prometheus.token_file and prometheus.user", c.url, status, http.StatusText(status))
	case answer.Error != "":
		return nil, fmt.Errorf("%s refused the query: %s", c.url, c.withoutSecret(answer.Error))
	case err != nil || answer.Status != "success":
		return nil, fmt.Errorf("%s answered %d %s, and not with a query's result; prometheus.url is the address before /api/v1", c.url, status, http.StatusText(status))
	}
	return answer.Data.Result, nil
}

func (c client) withoutSecret(message string) string {
	if c.secret != "" {
		_, encoded, _ := strings.Cut(c.authorization, " ")
		message = strings.NewReplacer(encoded, "[secret]", c.secret, "[secret]").Replace(message)
	}
	return text.Clip(text.Visible(message), 300)
}
