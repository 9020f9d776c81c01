package prometheus

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/testutil/property"
)

const secret = "hunter2-hunter2"

func settingsFor(t *testing.T, handle http.HandlerFunc) config.Prometheus {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	file := filepath.Join(t.TempDir(), "token")
	require.NoError(t, os.WriteFile(file, []byte(secret+"\n"), 0o600))
	return config.Prometheus{URL: server.URL, Exporters: []string{"dcgm"}, TokenFile: file}
}

func TestABrokenServerChangesNoJobAndLeaksNoSecret(t *testing.T) {
	answer := func(status int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(status)
			_, password, _ := r.BasicAuth()
			fmt.Fprintf(w, body, r.Header.Get("Authorization")+password)
		}
	}
	for want, handle := range map[string]http.HandlerFunc{
		"401 Unauthorized; check prometheus.token_file": answer(401, "%s"),
		"[secret]":                      answer(400, `{"status":"error","error":"bad %s"}`),
		"302 Found":                     answer(302, "%s"),
		"the address before /api/v1":    answer(200, "<html>%s"),
		"and not with a query's result": answer(200, `{"status":"success","data":{"result":[{"values":[[1,"%s"]]}]}}`),
		"cannot reach":                  func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		for _, user := range []string{"", "coach"} {
			settings := settingsFor(t, handle)
			settings.User = user
			jobs := []job.Job{ran(1, 0, 60, "n1")}
			err := New(settings).AddUse(t.Context(), jobs, at(present))
			require.ErrorContains(t, err, want)
			assert.NotRegexp(t, "hunter2|Y29hY2g", err.Error())
			assert.Equal(t, ran(1, 0, 60, "n1"), jobs[0])
		}
	}
}

func TestAServerThatHangsIsWaitedForOnceAMinute(t *testing.T) {
	var hangs atomic.Bool
	hangs.Store(true)
	settings := settingsFor(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if hangs.Load() {
			<-r.Context().Done()
		}
		if r.Header.Get("Authorization") == "Bearer "+secret {
			fmt.Fprint(w, `{"status":"success"}`)
		}
	})
	settings.Timeout = 20 * time.Millisecond
	source, jobs := New(settings), []job.Job{ran(1, 0, 60, "n1")}
	assert.ErrorContains(t, source.AddUse(t.Context(), jobs, at(100)), "prometheus.timeout is 20ms")
	assert.NoError(t, source.AddUse(t.Context(), jobs, at(100.5)))
	assert.Error(t, source.AddUse(t.Context(), jobs, at(101)))
	hangs.Store(false)
	source.config.Timeout = time.Minute
	assert.NoError(t, source.AddUse(t.Context(), jobs, at(102)))
	_, unread, _ := source.plan(jobs, at(103))
	assert.Empty(t, unread[gpu], "a finished job is read once")
}

func TestSamplesAreReadAsJSONWould(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		want, pairs := samples{}, [][]any{}
		for _, value := range rapid.SliceOf(rapid.Float64()).Draw(t, "values") {
			want = append(want, sample{rapid.Int64Range(0, 1<<40).Draw(t, "time"), value})
			pairs = append(pairs, []any{want[len(want)-1].at, fmt.Sprint(value)})
		}
		written, err := json.MarshalIndent(pairs, "", rapid.SampledFrom([]string{"", " "}).Draw(t, "indent"))
		require.NoError(t, err)
		var read samples
		require.NoError(t, json.Unmarshal(written, &read))
		assert.Equal(t, want, read)
	})
}

func FuzzAnswer(f *testing.F) {
	f.Add([]byte(`{"status":"success","data":{"result":[{"metric":{"jobid":"1"},"values":[[60,"0.5"],[120,"NaN"]]}]}}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		all, _ := client{}.parseAnswer(http.StatusOK, body)
		for _, s := range all {
			for _, r := range (span{to: 4800, step: 480}).read(s.Samples, s.Samples, s.Samples, 1) {
				assert.InDelta(t, 0.5, r.high, 0.5)
			}
		}
	})
}
