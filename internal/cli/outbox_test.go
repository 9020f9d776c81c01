package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/store"
	"jobcoach/store/backend"
)

// withRefusedMail returns a way to run commands on a store in which advice on jobs 1 and 2,
// and a warning on job 3, were refused. Mail now goes to the folder.
func withRefusedMail(t *testing.T) (run func(wantStatus int, args ...string) string, folder string) {
	t.Setenv("PATH", "")
	dir := t.TempDir()
	folder = filepath.Join(dir, "mail")
	settings, path := filepath.Join(dir, "config.yaml"), filepath.Join(dir, "store.db")
	yaml := fmt.Sprintf("scheduler: pbs\nstore: %s\nmail: {url: 'file:%s'}\n", path, folder)
	require.NoError(t, os.WriteFile(settings, []byte(yaml), 0o600))

	var b store.Batch
	now := time.Now()
	for i, action := range []job.Action{job.Mail, job.Mail, job.Warn} {
		id := fmt.Sprint(i + 1)
		alert := job.Alert{Advice: job.Advice{Kind: job.CPUUnder, SuggestedCores: 2}, At: now, Action: action, Job: job.Job{ID: id, User: "alice", Cores: 8}}
		b.Log = append(b.Log, alert)
		b.PutMessage(store.Message{
			ID: "m" + id, Queued: now, User: "alice", Alerts: []job.Alert{alert}, Refused: "550 no such user\x1b[2J", Address: "alice@localhost",
		}, now)
	}
	db, err := backend.Open(t.Context(), path)
	require.NoError(t, err)
	require.NoError(t, db.Apply(t.Context(), b))
	require.NoError(t, db.Close())

	return func(wantStatus int, args ...string) string {
		t.Helper()
		var out strings.Builder
		status := Main(append([]string{"jobcoach", "--config", settings}, args...), strings.NewReader(""), &out, &out)
		require.Equal(t, wantStatus, status, out.String())
		require.NotContains(t, out.String(), "\x1b")
		return out.String()
	}, folder
}

func TestRefusedMailIsShownAsRefused(t *testing.T) {
	run, _ := withRefusedMail(t)
	assert.Regexp(t, `m1 +alice +refused +job 1: .*last error: 550 no such user`, run(0, "outbox"))
	assert.Contains(t, run(0, "outbox", "--format", "json"), `"state": "refused"`)
	assert.Contains(t, run(0, "why", "3"), "(mail refused; last error: 550 no such user")
	assert.Regexp(t, `"delivery": {\s+"state": "refused"`, run(0, "why", "3", "--format", "json"))
	assert.Regexp(t, `became of their mail:\n +3 +refused\n`, run(0, "summary"))
}

func TestRetryingMail(t *testing.T) {
	run, folder := withRefusedMail(t)
	assert.Contains(t, run(2, "outbox", "retry", "m1", "m9"), `no message "m9", so nothing was changed`)
	assert.NoDirExists(t, folder)

	assert.Regexp(t, `m1 +alice +sent`, run(0, "outbox", "retry", "m1"))
	assert.FileExists(t, filepath.Join(folder, "m1.eml"))
	assert.Contains(t, run(0, "why", "1"), "(mail sent ")
	assert.Contains(t, run(0, "why", "2"), "(mail refused")

	rest := run(0, "outbox", "retry")
	assert.Regexp(t, `m2 +alice +sent`, rest)
	assert.Regexp(t, `m3 +alice +queued`, rest)
	assert.Contains(t, rest, "a warning goes at the monitor's next pass")
	assert.NoFileExists(t, filepath.Join(folder, "m3.eml"))
}

func TestDroppingMailLeavesARecord(t *testing.T) {
	run, _ := withRefusedMail(t)
	assert.Contains(t, run(2, "outbox", "drop"), "give either ids")
	assert.Regexp(t, `m1 +alice +dropped`, run(0, "outbox", "drop", "m1"))
	assert.Contains(t, run(0, "why", "1"), "(mail dropped by an admin; last error: 550")
	run(0, "outbox", "drop", "--refused")
	assert.Equal(t, "No mail is waiting, and none was refused.\n", run(0, "outbox"))
}
