package prometheus

import (
	"bytes"
	"fmt"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// origin is off the minute, as a job's start and a scrape are.
var origin = time.Date(2026, 3, 4, 6, 0, 7, 0, time.UTC)

func at(minute float64) time.Time { return origin.Add(time.Duration(minute * float64(time.Minute))) }

// scrapes holds the samples of each series, 30 seconds apart. Loaded ones have no mark
// at their end, so Prometheus repeats the last for 5 minutes: the harder case.
type scrapes map[string][]string

// byMinute gives a value for each minute since origin.
type byMinute func(minute float64) float64

func steady(value float64) byMinute { return func(float64) float64 { return value } }

// burst is high from one minute to another.
func burst(low, high, from, to float64) byMinute {
	return func(minute float64) float64 {
		if minute >= from && minute < to {
			return high
		}
		return low
	}
}

func (s scrapes) gauge(series string, from, to float64, value byMinute) {
	for minute := from + 0.25; minute < to; minute += 0.5 {
		s[series] = append(s[series], fmt.Sprintf("%s %f %d\n", series, value(minute), at(minute).Unix()))
	}
}

func (s scrapes) counter(series string, from, to float64, perSecond byMinute) {
	total := 0.0
	s.gauge(series, from, to, func(minute float64) float64 {
		total += 30 * perSecond(minute)
		return total
	})
}

// serve loads the samples into a real Prometheus, and returns its address.
func (s scrapes) serve(t *testing.T) string {
	for _, name := range []string{"prometheus", "promtool"} {
		if _, err := exec.LookPath(name); err != nil && os.Getenv("CI") != "" {
			t.Fatalf("CI must provide %s", name)
		} else if err != nil {
			t.Skipf("needs %s; see docs/contributors/testing.md", name)
		}
	}
	var lines []string
	for _, series := range slices.Sorted(maps.Keys(s)) {
		lines = append(lines, s[series]...)
	}
	folder := t.TempDir()
	samples, data := filepath.Join(folder, "samples"), filepath.Join(folder, "data")
	require.NoError(t, os.WriteFile(samples, []byte(strings.Join(lines, "")+"# EOF\n"), 0o600))
	out, err := exec.CommandContext(t.Context(), "promtool", "tsdb", "create-blocks-from", "openmetrics", "--max-block-duration=54h", samples, data).CombinedOutput()
	require.NoError(t, err, "%s", out)

	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, free.Close())
	var log bytes.Buffer
	server := exec.CommandContext(t.Context(), "prometheus", "--config.file", os.DevNull, "--storage.tsdb.path", data, "--web.listen-address", free.Addr().String())
	server.Stderr = &log
	require.NoError(t, server.Start())
	t.Cleanup(func() {
		_ = server.Wait() // It was killed.
		if t.Failed() {
			t.Log(log.String())
		}
	})
	address := "http://" + free.Addr().String()
	require.Eventually(t, func() bool {
		reply, err := http.Get(address + "/-/ready")
		return err == nil && reply.Body.Close() == nil && reply.StatusCode == http.StatusOK
	}, 2*time.Minute, 50*time.Millisecond)
	return address
}
