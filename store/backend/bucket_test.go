package backend

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/store"
)

func TestBucketsKeepTheirRecordsApart(t *testing.T) {
	onEachBackend(t, func(t *testing.T, open func() store.Store) {
		s, token := open(), store.Token{User: "alice", Expires: noon}
		var b store.Batch
		store.Tokens.Put(&b, "a/b", token)
		store.Tokens.Put(&b, "gone", token)
		store.Frequencies.Put(&b, "alice", "never")
		require.NoError(t, s.Apply(t.Context(), b))
		b = store.Batch{}
		store.Tokens.Delete(&b, "gone")
		store.Frequencies.Clear(&b)
		store.Frequencies.Put(&b, "bob", "daily")
		require.NoError(t, s.Apply(t.Context(), b))

		tokens, err := store.Tokens.All(t.Context(), open())
		require.NoError(t, err)
		assert.Equal(t, map[string]store.Token{"a/b": token}, tokens)
		frequencies, err := store.Frequencies.All(t.Context(), s)
		require.NoError(t, err)
		assert.Equal(t, map[string]string{"bob": "daily"}, frequencies)
		for _, want := range []store.Token{token, {}} {
			got, err := store.Tokens.Take(t.Context(), s, "a/b")
			require.NoError(t, err)
			assert.Equal(t, want, got)
		}
	})
}

func TestRefusedMailIsListedApart(t *testing.T) {
	onEachBackend(t, func(t *testing.T, open func() store.Store) {
		var b store.Batch
		b.Outbox.Put("1", store.Message{ID: "1"})
		b.Outbox.Put("2", store.Message{ID: "2", Refused: "no such user"})
		require.NoError(t, open().Apply(t.Context(), b))
		refused, err := open().Refused(t.Context())
		require.NoError(t, err)
		assert.Equal(t, []store.Message{*b.Outbox["2"]}, refused)
	})
}
