package mail

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	gomail "github.com/wneessen/go-mail"

	"jobcoach/internal/testutil/redistest"
	"jobcoach/store"
	"jobcoach/store/backend"
)

func TestNoMailIsSentOnceTheLeaseHasRunOut(t *testing.T) {
	server, p := redistest.Start(t), newSender(t, "file:"+t.TempDir(), "alice", "bob")
	shared, err := backend.Open(t.Context(), server.URL)
	require.NoError(t, err)
	defer shared.Close()
	lease, err := shared.Lock(t.Context())
	require.NoError(t, err)
	defer lease.Release()
	p.Transport = func(context.Context, string, *gomail.Msg) error { server.ExpireLease(); return nil }
	require.ErrorIs(t, p.Deliver(lease.Bind(t.Context())), store.ErrLeaseLost)
	assert.Equal(t, []string{"bob"}, p.waiting(t))
}
