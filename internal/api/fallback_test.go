package api

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASiteWithoutMungeIsNotWarnedOf(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	warnings := func(server Client, hasLocalSource bool) (count int) {
		f := Fallback{Server: server, Warn: func(error) { count++ }, HasLocalSource: func(context.Context) bool { return hasLocalSource }}
		_, err := server.Nodes(t.Context())
		assert.ErrorIs(t, err, ErrNoCredential)
		assert.True(t, f.Applies(t.Context(), err))
		return count
	}
	const url = "http://jobcoach.invalid" // Without a credential no request is made.
	assert.Zero(t, warnings(Client{URL: url}, true))
	assert.Equal(t, 1, warnings(Client{URL: url}, false), "nothing else can answer")
	assert.Equal(t, 1, warnings(Client{URL: url, Munge: "munge.sock"}, true), "the site means to use MUNGE")
}
