package backend

import (
	"bufio"
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/internal/testutil/jobtest"
	"jobcoach/internal/testutil/redistest"
	"jobcoach/store"
	"jobcoach/store/internal/transfer"
)

var heldJob = store.Batch{Restarts: store.Changes[store.Restart]{"9@1": {Step: "release"}}}

// TestMain makes the test binary a service that writes to the store in SERVE_STORE, and then waits.
func TestMain(m *testing.M) {
	location := os.Getenv("SERVE_STORE")
	if location == "" {
		os.Exit(m.Run())
	}
	ctx := context.Background()
	s, err := Open(ctx, location)
	if err == nil {
		_, err = s.AddJobs(ctx, jobtest.Daily(300, func(_ int, j *job.Job) { j.User = "newer" }), nil)
	}
	if err == nil {
		err = s.Apply(ctx, heldJob)
	}
	fmt.Println(err)
	_, _ = io.Copy(io.Discard, os.Stdin)
	_ = s.Close()
}

// serve starts that service, and returns what makes it crash.
func serve(t *testing.T, location string) (crash func()) {
	service := exec.Command(os.Args[0])
	service.Env = append(os.Environ(), "SERVE_STORE="+location)
	_, stdinErr := service.StdinPipe()
	stdout, stdoutErr := service.StdoutPipe()
	require.NoError(t, errors.Join(stdinErr, stdoutErr, service.Start()))
	crash = func() {
		_ = service.Process.Kill()
		_ = service.Wait()
	}
	t.Cleanup(crash)
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	require.Equal(t, "<nil>\n", line)
	return crash
}

// smallBackup has 50 jobs.
func smallBackup(t *testing.T) string {
	s, path := backends["sqlite"](t)(), filepath.Join(t.TempDir(), "backup.db")
	added(t, s, jobtest.Daily(50, nil)...)
	_, err := Backup(t.Context(), s, path)
	require.NoError(t, err)
	return path
}

func contentOf(t *testing.T, path string) []byte {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return content
}

func countJobs(t *testing.T, location string) int {
	s, err := OpenExisting(t.Context(), location)
	require.NoError(t, err)
	defer s.Close()
	require.NoError(t, store.Verify(t.Context(), s))
	return len(past(t, s, store.JobQuery{}))
}

func locations() map[string]func(*testing.T) string {
	return map[string]func(*testing.T) string{
		"sqlite": func(t *testing.T) string { return filepath.Join(t.TempDir(), "store.db") },
		"redis":  func(t *testing.T) string { return redistest.Start(t).URL },
	}
}

func TestARestoreAfterACrashLosesNothing(t *testing.T) {
	for name, newLocation := range locations() {
		t.Run(name, func(t *testing.T) {
			backup, location := smallBackup(t), newLocation(t)
			before := contentOf(t, backup)
			crash := serve(t, location)
			_, err := Restore(t.Context(), backup, location, "")
			require.ErrorIs(t, err, store.ErrInUse)
			crash()

			restored, err := Restore(t.Context(), backup, location, "")
			require.NoError(t, err)
			assert.Equal(t, store.Restored{Jobs: 50, Aside: restored.Aside, OpenRestarts: 1}, restored)
			assert.Equal(t, 50, countJobs(t, location))
			assert.True(t, bytes.Equal(before, contentOf(t, backup)), "the backup is unchanged")

			undone, err := Restore(t.Context(), restored.Aside, location, "")
			require.NoError(t, err)
			assert.Equal(t, 300, countJobs(t, location))
			state, err := open(t, undone.Aside).Load(t.Context())
			require.NoError(t, err)
			assert.Contains(t, state.Restarts, "9@1", "the held job will be released")
		})
	}
}

func TestARestoreRevivesNoRevokedTokenAndNoSession(t *testing.T) {
	for name, newLocation := range locations() {
		t.Run(name, func(t *testing.T) {
			location, backup := newLocation(t), filepath.Join(t.TempDir(), "backup.db")
			s, err := Open(t.Context(), location)
			require.NoError(t, err)
			token := store.Token{Kind: store.APIToken, User: "alice"}
			var issue, revoke store.Batch
			store.Tokens.Put(&issue, "valid", token)
			store.Tokens.Put(&issue, "leaked", token)
			store.Tokens.Put(&issue, "signed-out", store.Token{Kind: "session", User: "alice"})
			require.NoError(t, s.Apply(t.Context(), issue))
			_, err = Backup(t.Context(), s, backup)
			require.NoError(t, err)
			store.Tokens.Delete(&revoke, "leaked")
			store.RevokedTokens.Put(&revoke, "leaked", token)
			require.NoError(t, s.Apply(t.Context(), revoke))
			require.NoError(t, s.Close())

			for range 2 {
				_, err = Restore(t.Context(), backup, location, "")
				require.NoError(t, err)
			}
			tokens, err := store.Tokens.All(t.Context(), open(t, location))
			require.NoError(t, err)
			assert.Equal(t, map[string]store.Token{"valid": token}, tokens)
		})
	}
}

func TestABackupCopiedOverAStaleLogIsNotOpened(t *testing.T) {
	backup, path := smallBackup(t), filepath.Join(t.TempDir(), "store.db")
	serve(t, path)()
	require.NoError(t, os.WriteFile(path, contentOf(t, backup), 0o600))

	_, err := Open(t.Context(), path)
	require.ErrorContains(t, err, "use jobcoach restore")
	_, err = Restore(t.Context(), backup, path, "")
	require.NoError(t, err)
	assert.Equal(t, 50, countJobs(t, path))
}

func TestADamagedBackupReplacesNothing(t *testing.T) {
	intact, path := contentOf(t, smallBackup(t)), filepath.Join(t.TempDir(), "store.db")
	serve(t, path)()
	zeroed := bytes.Clone(intact)
	clear(zeroed[len(zeroed)-4096:])
	for name, content := range map[string][]byte{
		"empty": nil, "one byte": intact[:1], "half": intact[:len(intact)/2], "a page short": intact[:len(intact)-4096],
		"a byte short": intact[:len(intact)-1], "a zeroed page": zeroed, "text": []byte("JobID|State\n"),
	} {
		_, err := Restore(t.Context(), written(t, content), path, "")
		require.ErrorContains(t, err, "nothing was changed", name)
		if source, err := OpenSource(t.Context(), written(t, content)); err == nil {
			assert.Error(t, store.Verify(t.Context(), source), name)
			require.NoError(t, source.Close())
		}
	}
	assert.Equal(t, 300, countJobs(t, path))
}

func TestARestoreReplacesAStoreThatIsDamagedOrGone(t *testing.T) {
	backup, damaged := smallBackup(t), written(t, []byte("no database"))
	restored, err := Restore(t.Context(), backup, damaged, "")
	require.NoError(t, err)
	assert.Equal(t, "no database", string(contentOf(t, restored.Aside)))
	assert.Equal(t, 50, countJobs(t, damaged))

	gone := filepath.Join(t.TempDir(), "store.db")
	restored, err = Restore(t.Context(), backup, gone, "")
	require.NoError(t, err)
	assert.Equal(t, store.Restored{Jobs: 50}, restored)
}

func TestARestoreThatWasCutShortLeavesNoEmptyStore(t *testing.T) {
	backup, path := smallBackup(t), filepath.Join(t.TempDir(), "store.db")
	require.NoError(t, os.WriteFile(path+".restoring", contentOf(t, backup), 0o600))
	_, err := Open(t.Context(), path)
	require.ErrorIs(t, err, store.ErrIncomplete)

	_, err = Restore(t.Context(), backup, path, "")
	require.NoError(t, err)
	assert.Equal(t, 50, countJobs(t, path))
}

// failingSource stops after the past jobs.
type failingSource struct{ transfer.Store }

func (f failingSource) CopyTo(ctx context.Context, c *transfer.Copier) error {
	return errors.Join(c.History(ctx, f, func(context.Context) ([]string, error) { return nil, nil }), io.ErrUnexpectedEOF)
}

func TestACopyThatWasCutShortDoesNotOpenAndCanBeRepeated(t *testing.T) {
	source := open(t, smallBackup(t))
	for name, newLocation := range locations() {
		t.Run(name, func(t *testing.T) {
			location := newLocation(t)
			copyFrom := func(from store.Store) error {
				target, err := OpenTarget(t.Context(), location)
				require.NoError(t, err)
				defer target.Close()
				_, err = Copy(t.Context(), from, target)
				return err
			}
			require.ErrorIs(t, copyFrom(failingSource{source.(transfer.Store)}), io.ErrUnexpectedEOF)
			_, err := Open(t.Context(), location)
			require.ErrorIs(t, err, store.ErrIncomplete)

			require.NoError(t, copyFrom(source))
			assert.Equal(t, 50, countJobs(t, location))
		})
	}
}

func TestAServerThatIsConnectedCannotWriteToHalfACopy(t *testing.T) {
	server := redistest.Start(t)
	s := open(t, server.URL)
	server.Do("SET", "jobcoach:incomplete", 1)
	_, err := s.Lock(t.Context())
	require.ErrorIs(t, err, store.ErrIncomplete)
	require.ErrorIs(t, s.Apply(t.Context(), aMark), store.ErrIncomplete)
}

func TestARestoredFileKeepsItsFormat(t *testing.T) {
	backup, path := smallBackup(t), filepath.Join(t.TempDir(), "store.db")
	db, err := sql.Open("sqlite", backup)
	require.NoError(t, err)
	_, err = db.ExecContext(t.Context(), "DELETE FROM goose_db_version WHERE version_id >= 4")
	require.NoError(t, errors.Join(err, db.Close()))

	_, err = Restore(t.Context(), backup, path, "")
	require.NoError(t, err)

	db, err = sql.Open("sqlite", path)
	require.NoError(t, err)
	defer db.Close()
	var version int
	require.NoError(t, db.QueryRowContext(t.Context(), "SELECT max(version_id) FROM goose_db_version").Scan(&version))
	assert.Equal(t, 3, version)
}
