package store

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestShelvesKeepTheirRecordsApart(t *testing.T) {
	onEachBackend(t, func(t *testing.T, open func() Store) {
		s, token := open(), Token{User: "alice", Expires: noon}
		var b Batch
		Tokens.Put(&b, "a/b", token)
		Tokens.Put(&b, "gone", token)
		Frequencies.Put(&b, "alice", "never")
		require.NoError(t, s.Apply(t.Context(), b))
		b = Batch{}
		Tokens.Delete(&b, "gone")
		Frequencies.Clear(&b)
		Frequencies.Put(&b, "bob", "daily")
		require.NoError(t, s.Apply(t.Context(), b))

		tokens, err := Tokens.All(t.Context(), open())
		require.NoError(t, err)
		assert.Equal(t, map[string]Token{"a/b": token}, tokens)
		frequencies, err := Frequencies.All(t.Context(), s)
		require.NoError(t, err)
		assert.Equal(t, map[string]string{"bob": "daily"}, frequencies)
		for _, want := range []Token{token, {}} {
			got, err := Tokens.Take(t.Context(), s, "a/b")
			require.NoError(t, err)
			assert.Equal(t, want, got)
		}
	})
}

func TestRefusedMailIsListedApart(t *testing.T) {
	onEachBackend(t, func(t *testing.T, open func() Store) {
		var b Batch
		b.Outbox.Put("1", Message{ID: "1"})
		b.Outbox.Put("2", Message{ID: "2", Refused: "no such user"})
		require.NoError(t, open().Apply(t.Context(), b))
		refused, err := open().Refused(t.Context())
		require.NoError(t, err)
		assert.Equal(t, []Message{*b.Outbox["2"]}, refused)
	})
}
