package backend

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/store"
)

func TestTheLogOfOneUsersAlerts(t *testing.T) {
	onEachBackend(t, func(t *testing.T, open func() store.Store) {
		s := open()
		var b store.Batch
		for _, user := range []string{"al", "al\"ice<"} {
			for _, kind := range []job.Kind{"", job.CPUUnder} {
				b.Log = append(b.Log, job.Alert{At: time.Now(), Advice: job.Advice{Kind: kind}, Job: job.Job{ID: "7", User: user}})
			}
		}
		require.NoError(t, s.Apply(t.Context(), b))
		for q, count := range map[store.LogQuery]int{
			{}: 4, {User: "al"}: 2, {AlertsOnly: true}: 2, {User: "al\"ice<", AlertsOnly: true, JobID: "7"}: 1, {User: "a"}: 0,
		} {
			log, err := s.Log(t.Context(), q)
			require.NoError(t, err)
			assert.Len(t, log, count, q)
		}
	})
}

func TestABackupHasMailTextsAndNotes(t *testing.T) {
	onEachBackend(t, func(t *testing.T, openSource func() store.Store) {
		s := openSource()
		var b store.Batch
		m := store.Message{ID: "m1", User: "a/b@c"}
		b.MarkSent(m, time.Now())
		b.PutMailText(m, nil, "subject", strings.Repeat("€", store.MaxMailText))
		store.NotesOn(m.User).Put(&b, "n1", store.Note{Text: "called"})
		require.NoError(t, s.Apply(t.Context(), b))
		path := t.TempDir() + "/backup.db"
		_, err := Backup(t.Context(), s, path)
		require.NoError(t, err)

		backup := open(t, path)
		plain, err := store.MailTexts.Get(t.Context(), backup, m.ID)
		require.NoError(t, err)
		assert.InDelta(t, store.MaxMailText-2, len(plain), 2)
		assert.True(t, utf8.ValidString(plain) && strings.HasSuffix(plain, "[cut]"))
		record, err := store.Mails.Get(t.Context(), backup, m.ID)
		require.NoError(t, err)
		assert.Equal(t, []any{"subject", job.Sent}, []any{record.Subject, record.Delivery.State})
		notes, err := store.NotesOn(m.User).All(t.Context(), backup)
		require.NoError(t, err)
		assert.Equal(t, "called", notes["n1"].Text)
	})
}
