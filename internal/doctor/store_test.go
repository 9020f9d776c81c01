package doctor

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/doctor/check"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/site"
	"jobcoach/internal/testutil/jobtest"
	"jobcoach/internal/testutil/redistest"
	"jobcoach/store/backend"
)

func examineStore(t *testing.T, location string) check.Finding {
	d := Doctor{IsRoot: true}
	d.Settings.Store = location
	found := d.openStore(t.Context())
	if d.db != nil {
		require.NoError(t, d.db.Close())
	}
	return found[len(found)-1]
}

func TestDamageDeepInTheFileIsFound(t *testing.T) {
	path := filepath.Join(t.TempDir(), "store.db")
	s, err := backend.Open(t.Context(), path)
	require.NoError(t, err)
	_, err = s.AddJobs(t.Context(), jobtest.Daily(500, nil), nil)
	require.NoError(t, err)
	require.NoError(t, s.Close())
	require.NotEqual(t, check.Failed, examineStore(t, path).Status)

	content, err := os.ReadFile(path)
	require.NoError(t, err)
	clear(content[len(content)-4096:])
	require.NoError(t, os.WriteFile(path, content, 0o600))
	found := examineStore(t, path)
	assert.Equal(t, check.Failed, found.Status)
	assert.Contains(t, found.Remedy, "jobcoach restore")
}

func TestARedisThatIsFullOrDoesNotPersistFails(t *testing.T) {
	for want, options := range map[string][]string{"it is full": {"--maxmemory", "1"}, "appendonly no": {"--appendonly", "no"}} {
		found := examineStore(t, redistest.Start(t, options...).URL)
		assert.Equal(t, check.Failed, found.Status)
		assert.Contains(t, found.Detail, want)
	}
}

type oneQueue struct{ scheduler.Cluster }

func (oneQueue) Limits(context.Context) (site.Limits, error) {
	return site.Limits{Queues: map[string]site.Queue{"short": {}}}, nil
}

func TestAMisspeltExemptionFails(t *testing.T) {
	if _, err := exec.LookPath("getent"); err != nil && os.Getenv("CI") == "" {
		t.Skip("needs getent")
	}
	d := Doctor{Dialect: directive.Slurm, Cluster: oneQueue{}}
	d.Settings.Monitor.Exempt.Users = []string{"root", "no-such-user"}
	d.Settings.Monitor.Exempt.Queues = []string{"short", "shrot"}
	found := d.exemptions(t.Context())
	require.Len(t, found, 1)
	assert.Equal(t, "there is no user no-such-user, no queue shrot, so that exempts nobody", found[0].Detail)
}

func TestAServersChecksLeaveItsStoreOpen(t *testing.T) {
	db, err := backend.Open(t.Context(), filepath.Join(t.TempDir(), "store.db"))
	require.NoError(t, err)
	defer db.Close()
	for _, examine := range []func(*Doctor, context.Context) []check.Finding{(*Doctor).Examine, (*Doctor).ExamineDemo} {
		assert.Contains(t, examine(&Doctor{Served: db}, t.Context()), storeCheck.Passes("it can be read and written"))
		_, err = db.Prior(t.Context())
		assert.NoError(t, err)
	}
}
