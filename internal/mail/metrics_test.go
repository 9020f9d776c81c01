package mail

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	gomail "github.com/wneessen/go-mail"

	"jobcoach/internal/config"
	"jobcoach/internal/metrics"
	"jobcoach/store"
)

func TestMetricsFollowTheOutboxThroughAnOutage(t *testing.T) {
	o := newFixture(t, config.Mail{Admins: admins}, "alice", "full", "gone")
	o.refusals = map[string]rejected{"full@localhost": mailboxFull, "gone@localhost": noSuchUser}
	deliver := func(wantDown bool, want ...string) {
		t.Helper()
		require.Error(t, o.Deliver(t.Context()))
		var out strings.Builder
		require.NoError(t, metrics.Write(t.Context(), &out, o.Store.(store.Store), noon))
		for _, sample := range want {
			assert.Contains(t, out.String(), "\njobcoach_mail_"+sample+"\n")
		}
		status, err := metrics.Health(t.Context(), o.Store)
		require.NoError(t, err)
		assert.Equal(t, wantDown, status.MailDown)
	}
	working := o.Transport
	o.Transport = func(context.Context, string, *gomail.Msg) error { return errors.New("connection refused") }
	deliver(true, "server_up 0", "outbox_messages 3", "sent_total 0")
	o.Transport = working
	// The refusal adds a notice to the admins, which the next round sends.
	deliver(false, "server_up 1", "outbox_messages 2", "sent_total 1", "refused_total 1")
	deliver(false, "outbox_messages 1", "sent_total 2", "refused_total 1")
}
