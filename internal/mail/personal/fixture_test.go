package personal

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	gomail "github.com/wneessen/go-mail"

	"jobcoach/internal/config"
	"jobcoach/internal/mail"
	"jobcoach/store"
	"jobcoach/store/backend"
)

var noon = time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)

// fixture is a sender that records its mail.
type fixture struct {
	mail.Sender
	*Drafts
	db   store.Store
	sent []sent
}

type sent struct{ subject, text string }

func newFixture(t *testing.T, settings config.Mail) *fixture {
	renderer, err := mail.NewRenderer(settings)
	require.NoError(t, err)
	db, err := backend.NewMemory(t.Context(), store.State{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	f := &fixture{db: db}
	f.Sender = mail.Sender{Renderer: renderer, Store: db, Transport: f.record, Now: func() time.Time { return noon }}
	return f
}

func (f *fixture) record(_ context.Context, _ string, m *gomail.Msg) error {
	plain, err := m.GetParts()[0].GetContent()
	f.sent = append(f.sent, sent{m.GetGenHeader(gomail.HeaderSubject)[0], strings.Join(strings.Fields(string(plain)), " ")})
	return err
}

func (f *fixture) queue(t *testing.T, m store.Message) {
	var batch store.Batch
	batch.Outbox.Put(m.ID, m)
	require.NoError(t, f.db.Apply(t.Context(), batch))
}

func (f *fixture) waiting(t *testing.T) (users []string) {
	outbox, err := f.db.Outbox(t.Context())
	require.NoError(t, err)
	for _, m := range outbox {
		users = append(users, m.User)
	}
	return users
}
