package sqlite

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/store"
)

func TestAFileIsReadDuringAWriteAndWrittenDuringARead(t *testing.T) {
	s, err := Open(t.Context(), filepath.Join(t.TempDir(), "x.db"), Options{})
	require.NoError(t, err)
	defer s.Close()
	writing, err := s.db.BeginTx(t.Context(), nil)
	require.NoError(t, err)
	require.NoError(t, write(t.Context(), writing, "marks", store.Changes[store.Mark]{"a": {}}))
	state, err := s.Load(t.Context())
	require.NoError(t, err)
	assert.Empty(t, state.Marks)
	require.NoError(t, writing.Commit())

	reading, err := s.reader.QueryContext(t.Context(), "SELECT key FROM marks")
	require.NoError(t, err)
	defer reading.Close()
	require.True(t, reading.Next(), reading.Err())
	require.NoError(t, s.Apply(t.Context(), store.Batch{Marks: store.Changes[store.Mark]{"b": {}}}))
	state, err = s.Load(t.Context())
	require.NoError(t, err)
	assert.Len(t, state.Marks, 2)
}
