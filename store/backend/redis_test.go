package backend

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/internal/testutil/jobtest"
	"jobcoach/internal/testutil/redistest"
	"jobcoach/store"
)

var aMark = store.Batch{Marks: store.Changes[store.Mark]{"a": {}}}

func marks(t *testing.T, s store.Store) map[string]store.Mark {
	state, err := s.Load(t.Context())
	require.NoError(t, err)
	return state.Marks
}

func written(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return path
}

func TestAStoreOpensWhileRedisIsDownAndRecovers(t *testing.T) {
	server := redistest.Start(t)
	require.NoError(t, open(t, server.URL).Apply(t.Context(), aMark))
	server.Kill()
	s := open(t, server.URL)
	_, loadErr := s.Load(t.Context())
	_, lockErr := s.Lock(t.Context())
	_, recordErr := store.Tokens.Get(t.Context(), s, "a")
	_, addErr := s.AddJobs(t.Context(), jobtest.Daily(1, nil), nil)
	for _, err := range []error{loadErr, lockErr, recordErr, addErr, s.Apply(t.Context(), aMark)} {
		require.ErrorContains(t, err, server.URL)
		require.ErrorContains(t, err, "connection refused")
	}
	server.Restart()
	require.Eventually(t, func() bool { _, err := s.Load(t.Context()); return err == nil }, time.Minute, 10*time.Millisecond)
	assert.Len(t, marks(t, s), 1, "a write outlives a kill")
}

func TestAServerThatHangsIsGivenUpOn(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	thaw := server.Freeze()
	s := open(t, server.URL)
	require.ErrorContains(t, s.Apply(t.Context(), aMark), "timeout")
	thaw()
	require.NoError(t, s.Apply(t.Context(), aMark))
}

func TestALaterFormatInRedisIsRefused(t *testing.T) {
	server := redistest.Start(t)
	s := open(t, server.URL)
	assert.Empty(t, marks(t, s))
	assert.EqualValues(t, 0, server.Do("DBSIZE"), "reading writes nothing")
	require.NoError(t, s.Apply(t.Context(), aMark))
	assert.Equal(t, "3", server.Do("GET", "jobcoach:format"))

	server.Do("SET", "jobcoach:format", 4)
	const want = "format 4 is from a later jobcoach"
	require.ErrorContains(t, s.Apply(t.Context(), aMark), want)
	_, err := Open(t.Context(), server.URL)
	require.ErrorContains(t, err, want)
	server.Kill()
	s = open(t, server.URL)
	server.Restart()
	_, err = s.Load(t.Context())
	require.ErrorContains(t, err, want)
}

func TestAFullServerRefusesOnlyWhatIsLarge(t *testing.T) {
	server := redistest.Start(t)
	s := fill(t, open(t, server.URL))
	want := everything(t, s)
	require.NoError(t, store.Ready(t.Context(), s))
	server.Do("CONFIG", "SET", "maxmemory", 1)

	require.ErrorContains(t, store.Ready(t.Context(), s), "it is full")
	_, err := s.AddJobs(t.Context(), []job.Job{jobtest.Run(9999, noon)}, nil)
	require.ErrorContains(t, err, "it is full")
	timeline := job.Timeline{Job: "8", Points: []job.Point{{End: noon}}}
	require.ErrorContains(t, s.Apply(t.Context(), store.Batch{Marks: store.Changes[store.Mark]{"m": nil}, Timelines: []job.Timeline{timeline}}), "it is full")
	assert.Equal(t, want, everything(t, s), "no part of a refused write is made")

	backup := filepath.Join(t.TempDir(), "backup.db")
	_, err = Backup(t.Context(), open(t, server.URL), backup)
	require.NoError(t, err)
	assert.Equal(t, want, everything(t, open(t, backup)))

	held, _ := lock(t, s)
	require.NoError(t, store.CheckLease(held))
	require.NoError(t, s.Apply(held, aMark))
	require.NoError(t, s.DeleteJobsBefore(held, noon.AddDate(100, 0, 0), nil))
	assert.Empty(t, past(t, s, store.JobQuery{}))
}

func TestARedisThatLosesDataIsRefusedUnlessItsURLAcceptsThat(t *testing.T) {
	for _, c := range []struct {
		options   []string
		isRefused bool
	}{
		{[]string{"--appendonly", "no"}, true},
		{[]string{"--maxmemory", "1gb", "--maxmemory-policy", "allkeys-lru"}, true},
		{[]string{"--maxmemory", "1gb", "--maxmemory-policy", "volatile-lru", "--appendfsync", "everysec"}, false},
		{[]string{"--appendonly", "no", "--rename-command", "INFO", ""}, false},
	} {
		url := redistest.Start(t, c.options...).URL
		assert.Equal(t, c.isRefused, errors.Is(store.RequireDurable(t.Context(), open(t, url)), store.ErrNotDurable), c.options)
		_, err := Copy(t.Context(), backends["sqlite"](t)(), open(t, url))
		assert.Equal(t, c.isRefused, errors.Is(err, store.ErrNotDurable), c.options)
		assert.NoError(t, store.Ready(t.Context(), open(t, url+"?allow_data_loss=true")))
	}
}

func TestThePasswordComesFromAFileOrAVariableAndIsNeverShown(t *testing.T) {
	server := redistest.Start(t, "--requirepass", "hunter2", "--user", "coach", "on", ">hunter3", "~jobcoach:*", "+@all", "-@admin")
	t.Setenv("RIGHT", "hunter3")
	t.Setenv("WRONG", "hunter4")
	host := "127.0.0.1:" + server.Port
	for _, url := range []string{server.URL + "?password_file=" + written(t, []byte("hunter2\n")), "redis://coach@" + host + "?password_env=RIGHT"} {
		require.NoError(t, open(t, url).Apply(t.Context(), aMark))
	}
	for _, url := range []string{server.URL, server.URL + "?password_env=WRONG", server.URL + "?password_env=hunter2"} {
		_, err := Open(t.Context(), url)
		require.ErrorIs(t, err, fs.ErrPermission, url)
		assert.NotContains(t, err.Error(), "hunter")
	}
	for url, want := range map[string]string{
		"redis://:hunter2@" + host:                             "keep the password out of the URL",
		"redis://:hunter2%zz@" + host:                          "a URL such as",
		"https://:hunter2@" + host:                             "a URL such as",
		"redis://coach@" + host:                                "names a user",
		"redis://" + host + "/hunter2":                         "number of a database",
		server.URL + "?password=hunter2&password_file=/absent": "parameters can be",
		server.URL + "?password_file=hunter2":                  "absolute path",
		server.URL + "?password_file=" + written(t, nil):       "is empty",
		server.URL + "?lease=5":                                "at least 1s",
		server.URL + "?ca_file=/absent":                        "goes with rediss://",
	} {
		_, err := Open(t.Context(), url)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter")
	}
}

func TestTLSChecksTheCertificateAndSurvivesClosedConnections(t *testing.T) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	public, publicErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	private, privateErr := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(t, errors.Join(publicErr, privateErr))
	certificate := written(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: public}))
	server := redistest.Start(t, "--port", "0", "--tls-port", "PORT", "--tls-auth-clients", "no", "--tls-cert-file", certificate,
		"--tls-key-file", written(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})))
	url := "rediss://127.0.0.1:" + server.Port
	require.NoError(t, open(t, url+"?ca_file="+certificate).Apply(t.Context(), aMark))
	require.ErrorContains(t, open(t, url).Apply(t.Context(), aMark), "certificate")

	// The server closes the connection as it does one that has been idle.
	idle := open(t, url+"?ca_file="+certificate)
	trusted := x509.NewCertPool()
	require.True(t, trusted.AppendCertsFromPEM(contentOf(t, certificate)))
	admin := redis.NewClient(&redis.Options{Addr: "127.0.0.1:" + server.Port, TLSConfig: &tls.Config{RootCAs: trusted}})
	defer admin.Close()
	for range 3 {
		require.NoError(t, admin.ClientKillByFilter(t.Context(), "TYPE", "normal").Err())
		require.NoError(t, idle.Apply(t.Context(), aMark))
	}
}

func TestRisksNameTheSettingsThatAreOff(t *testing.T) {
	for _, c := range []struct{ options, want []string }{
		{},
		{[]string{"--appendonly", "no", "--appendfsync", "everysec", "--maxmemory-policy", "allkeys-lru"},
			[]string{"set appendonly yes", "set appendfsync always", "set maxmemory-policy noeviction"}},
		{[]string{"--appendonly", "no", "--rename-command", "CONFIG", ""}, []string{"set appendonly yes", "make sure that it has appendfsync always"}},
	} {
		risks, err := open(t, redistest.Start(t, c.options...).URL).Risks(t.Context())
		require.NoError(t, err)
		require.Len(t, risks, len(c.want))
		for i, want := range c.want {
			assert.ErrorContains(t, risks[i], want)
		}
	}
}

func lock(t *testing.T, s store.Store) (context.Context, store.Lease) {
	lease, err := s.Lock(t.Context())
	require.NoError(t, err)
	t.Cleanup(lease.Release)
	return lease.Bind(t.Context()), lease
}

func TestAHolderWhoseLeaseRanOutIsFenced(t *testing.T) {
	server := redistest.Start(t)
	s := open(t, server.URL)
	stale, staleLease := lock(t, s)
	server.ExpireLease()
	current, _ := lock(t, s)

	require.ErrorIs(t, s.Apply(context.WithoutCancel(stale), aMark), store.ErrLeaseLost)
	_, err := s.AddJobs(stale, jobtest.Daily(1, nil), nil)
	require.ErrorIs(t, err, store.ErrLeaseLost)
	assert.Empty(t, marks(t, s))
	require.ErrorIs(t, store.WithLease(stale, func(context.Context) error { return errors.New("it acted") }), store.ErrLeaseLost)
	staleLease.Release()
	require.NoError(t, s.Apply(current, aMark), "nor can it free its successor's lease")
	require.NoError(t, s.Apply(t.Context(), aMark), "pages write without one")
}

func TestALeaseIsRenewedAndOutlastsOnlyAShortOutage(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	held, _ := lock(t, open(t, server.URL+"?lease=1h"))
	server.Do("PEXPIRE", "jobcoach:lease", 60_000)
	require.NoError(t, store.CheckLease(held))
	assert.Greater(t, server.Do("PTTL", "jobcoach:lease"), int64(60_000))

	brief, _ := lock(t, open(t, fmt.Sprintf("redis://127.0.0.1:%s/1?lease=3s", server.Port)))
	err := store.WithLease(brief, func(ctx context.Context) error {
		server.Kill()
		<-ctx.Done()
		return ctx.Err()
	})
	require.ErrorIs(t, err, context.Canceled, "an action under way ends with the lease")
	require.ErrorIs(t, store.CheckLease(brief), store.ErrLeaseLost)
	require.NoError(t, store.CheckLease(held))
}
