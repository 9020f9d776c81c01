package logging

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestACallThatAShutdownCutShortIsNotLogged(t *testing.T) {
	var lines []string
	ctx, cancel := context.WithCancel(t.Context())
	logger := QuietOnShutdown(ctx, Plain(func(err error) { lines = append(lines, err.Error()) }))
	cutShort := fmt.Errorf("squeue was cut short: %w", context.Canceled)
	logger.Warn("before", Error(cutShort))
	cancel()
	logger.Warn("listing", Error(cutShort))
	logger.With(User("alice")).Error("listing", WholeError(cutShort))
	logger.Error("after", Error(errTimeout))
	assert.Equal(t, []string{"before: squeue was cut short: context canceled", "after: timeout"}, lines)
}
