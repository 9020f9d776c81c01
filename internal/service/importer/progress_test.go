package importer

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestProgressShowsOnlyOnceDueAndLeavesNoTrace(t *testing.T) {
	var screen strings.Builder
	meter := &progress{in: strings.NewReader(strings.Repeat("x", 4096)), out: &screen, name: "a\x1b", size: 4096, due: time.Now().Add(time.Hour)}
	_, err := io.CopyN(io.Discard, meter, 1024)
	require.NoError(t, err)
	meter.erase()
	assert.Empty(t, screen.String())

	meter.due = time.Time{}
	_, err = io.CopyN(io.Discard, meter, 1024)
	require.NoError(t, err)
	meter.erase()
	assert.Equal(t, "\r\x1b[KReading a\\x1b: 50% of 4 KiB\r\x1b[K", screen.String())
}
