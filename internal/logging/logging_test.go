package logging

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
)

var errTimeout = errors.New("timeout")

func TestUsersTextCannotSteerATerminalOrForgeALine(t *testing.T) {
	for _, steering := range []string{"\n", "\r", "\x1b[2J", "\u009b", "\u202e", "\u2028", "\xff"} {
		var out strings.Builder
		hostile := "a" + steering + "b"
		New(&out).Error(hostile, Job(job.Job{ID: hostile, User: hostile}), Error(errors.New(hostile)))
		assert.Regexp(t, `^[ -~]+\n$`, out.String())
	}
}

func TestPlainLinesHaveNoAttributes(t *testing.T) {
	var lines []string
	logger := Plain(func(err error) { lines = append(lines, err.Error()) })
	j := Job(job.Job{ID: "7", User: "alice"})
	logger.Info("all is well")
	logger.Warn("job 7 is held", j)
	logger.Error("stopping it", j, Error(errTimeout))
	logger.Error("reading", Error(errTimeout))
	logger.Error("the pass failed", WholeError(errTimeout))
	assert.Equal(t, []string{"job 7 is held", "job 7: stopping it: timeout", "reading: timeout", "timeout"}, lines)
}

func TestARationedMessageIsLoggedOnceAnHour(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		logger := New(&out)
		for range 61 {
			logger.Warn("no script", Job(job.Job{ID: "7", User: "alice"}), Error(errTimeout), Rationed())
			time.Sleep(time.Minute)
		}
		logger.Warn("no store", Rationed())
		lines := strings.Split(strings.TrimSpace(out.String()), "\n")
		require.Len(t, lines, 3)
		assert.Regexp(t, `msg="no script" job=7 user=alice error=timeout$`, lines[0])
		assert.Regexp(t, ` skipped=59$`, lines[1])
	})
}
