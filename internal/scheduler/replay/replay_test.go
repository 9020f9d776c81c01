package replay

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"jobcoach/internal/job"
	"jobcoach/internal/testutil/property"
)

func play(recording string) (passes [][]job.Job, problems []string) {
	var p Player
	for _, err := range p.Passes("r.jsonl", strings.NewReader(recording)) {
		if err != nil {
			problems = append(problems, err.Error())
		} else {
			passes = append(passes, p.pass)
		}
	}
	return passes, problems
}

const (
	first  = `{"at":"2026-03-04T09:00:00Z","id":"1","user":"alice","state":"running","elapsed_seconds":600}` + "\n"
	second = `{"at":"2026-03-04T09:05:00Z","id":"1","user":"alice","state":"RUNNING","elapsed_seconds":897}` + "\n"
	rerun  = `{"at":"2026-03-04T09:10:00Z","id":"1","user":"alice","state":"running","elapsed_seconds":60}` + "\n"
)

func TestAttemptsAreToldApartWithoutStartTimes(t *testing.T) {
	passes, problems := play(first + first + second + rerun)
	require.Empty(t, problems)
	assert.Len(t, passes[0], 1)
	assert.Equal(t, passes[0][0].Attempt(), passes[1][0].Attempt())
	assert.NotEqual(t, passes[1][0].Attempt(), passes[2][0].Attempt())
	assert.False(t, passes[0][0].CPU.Known)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want, _ := play(first + second)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(first + second)
	require.NoError(t, err)
	for _, variant := range []string{
		utf16, "\ufeff" + first + "\n \n\ufeff" + strings.TrimSpace(second),
		strings.ReplaceAll(first+second, "\n", "\r\n"), strings.ReplaceAll(first+second, "\n", "\r"),
	} {
		got, problems := play(variant)
		assert.Empty(t, problems)
		assert.Equal(t, want, got)
	}
}

func TestABadLineIsNamedAndSkipped(t *testing.T) {
	for line, want := range map[string]string{
		`{"at":`:                        "expected one JSON object",
		`{"id":"2"}`:                    `"at" is missing`,
		`{"at":"yesterday"}`:            `"yesterday" is not an RFC 3339 time`,
		`{"at":"2026-03-04T09:00:00Z"}`: `"id", "user" and "state"`,
		`{"at":"2026-03-04T09:00:00Z","cores":"8"}`:   `"cores" cannot be a JSON string`,
		strings.Replace(first, "600", "-1", 1):        "negative",
		strings.Replace(first, "T09:00", "T08:00", 1): "time order",
	} {
		passes, problems := play(first + strings.TrimSpace(line) + "\n" + second)
		assert.Len(t, passes, 2)
		require.Len(t, problems, 1)
		assert.Contains(t, problems[0], "r.jsonl:2: ")
		assert.Contains(t, problems[0], want)
	}
	_, problems := play("\n")
	assert.Equal(t, []string{"r.jsonl: the recording is empty"}, problems)
}

func TestWhatIsRecordedPlaysBack(t *testing.T) {
	path := filepath.Join(t.TempDir(), "r.jsonl")
	at := time.Date(2026, 3, 4, 9, 0, 0, 0, time.UTC)
	property.Check(t, func(t *rapid.T) {
		j := job.Job{
			ID: "1", User: "alice", State: job.Running, Start: at, Name: rapid.String().Draw(t, "name"),
			CPU: job.Maybe[job.Seconds]{Known: rapid.Bool().Draw(t, "measured")}, Mem: job.Bytes(rapid.Int64Range(0, 1<<50).Draw(t, "mem")),
		}
		script := rapid.String().Draw(t, "script")
		require.NoError(t, os.RemoveAll(path))
		recorder, err := NewRecorder(path)
		require.NoError(t, err)
		require.NoError(t, recorder.Record(at, []job.Job{j}, map[string]string{j.Attempt(): script}))
		require.NoError(t, recorder.Record(at.Add(time.Minute), []job.Job{j}, nil))
		require.NoError(t, recorder.Close())

		content, _ := os.ReadFile(path)
		var p Player
		for _, err := range p.Passes(path, strings.NewReader(string(content))) {
			require.NoError(t, err)
		}
		assert.Equal(t, []job.Job{j}, p.pass)
		assert.Equal(t, script, p.known["1"].Script)
	})
}

func FuzzRecording(f *testing.F) {
	f.Add(first + second + rerun)
	f.Fuzz(func(t *testing.T, recording string) {
		passes, problems := play(recording)
		require.NotZero(t, len(passes)+len(problems), "a recording is never passed over in silence")
	})
}
