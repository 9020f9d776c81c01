package compat

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/advice/profile"
	"jobcoach/internal/agent"
	"jobcoach/internal/app"
	"jobcoach/internal/auth"
	"jobcoach/internal/job"
	"jobcoach/internal/metrics"
	"jobcoach/internal/testutil/jobtest"
	"jobcoach/internal/testutil/redistest"
	"jobcoach/store"
	"jobcoach/store/backend"
)

var noon = time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)

// full returns a value in which every field is set, so that none can be lost unnoticed.
func full[T any]() (value T) {
	n := 0
	var fill func(v reflect.Value, depth int)
	fill = func(v reflect.Value, depth int) {
		const deepest = 9
		n++
		switch {
		case !v.CanSet() || depth > deepest:
		case v.Type() == reflect.TypeFor[time.Time]():
			v.Set(reflect.ValueOf(noon))
		case v.Type() == reflect.TypeFor[profile.Habit]():
		case v.Kind() == reflect.Struct:
			for _, field := range v.Fields() {
				fill(field, depth+1)
			}
		case v.Kind() == reflect.Pointer:
			v.Set(reflect.New(v.Type().Elem()))
			fill(v.Elem(), depth+1)
		case v.Kind() == reflect.Slice:
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
			fallthrough
		case v.Kind() == reflect.Array:
			for i := range v.Len() {
				fill(v.Index(i), depth+1)
			}
		case v.Kind() == reflect.Map:
			key, element := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			fill(key, depth+1)
			fill(element, depth+1)
			v.Set(reflect.MakeMap(v.Type()))
			v.SetMapIndex(key, element)
		case v.Kind() == reflect.String:
			v.SetString(fmt.Sprint("é", n))
		case v.Kind() == reflect.Bool:
			v.SetBool(true)
		case v.CanFloat():
			v.SetFloat(float64(n) + 0.5)
		case v.CanInt():
			v.SetInt(int64(n%100 + 1))
		case v.CanUint():
			v.SetUint(uint64(n%100 + 1))
		}
	}
	fill(reflect.ValueOf(&value).Elem(), 0)
	return value
}

const (
	script = "#!/bin/bash\n#SBATCH --cpus-per-task=16\n#SBATCH --mem=32G\nbwa mem ref.fa reads.fq\n"
	// secret signs in as alice, until long after the last release.
	secret = "jc_NOTASECRETBUTAFIXTUREONLY1"
)

func fill(t *testing.T, s store.Store, cluster string) {
	var b store.Batch
	b.Watches.Put("7@1", full[store.Watch]())
	b.Marks.Put("m", full[store.Mark]())
	b.Restarts.Put("7@1", full[store.Restart]())
	b.Waiting.Put("7@1", full[job.Alert]())
	message, timeline := full[store.Message](), full[job.Timeline]()
	message.ID, message.Origin = "refused on "+cluster, ""
	b.Outbox.Put(message.ID, message)
	message.ID, message.Refused, timeline.Job = "due on "+cluster, "", "7"
	b.Outbox.Put(message.ID, message)
	b.Nodes.Put("n1", full[agent.Health]())
	b.Timelines, b.Prior, b.Log = []job.Timeline{timeline}, new(full[profile.Prior]()), []job.Alert{full[job.Alert]()}
	store.Tokens.Put(&b, auth.Key(secret), store.Token{Kind: auth.Bearer, User: "alice", Admin: true, Created: noon, Expires: noon.AddDate(100, 0, 0)})
	store.Frequencies.Put(&b, "alice", "weekly")
	store.Languages.Put(&b, "alice", "German")
	store.RunningJobs.Put(&b, "alice", []job.Job{full[job.Job]()})
	store.Answers.Put(&b, "7@1", full[store.RelayedAnswer]())
	jobs := jobtest.Daily(8, func(_ int, j *job.Job) { j.Script, j.Cluster = store.ScriptID(script), cluster })
	require.NoError(t, metrics.Count(t.Context(), s, &b, &metrics.Observation{At: noon, Answered: true, Finished: jobs}, 1))
	require.NoError(t, s.Apply(t.Context(), b))
	_, err := s.AddJobs(t.Context(), append(jobs, full[job.Job]()), map[string]string{store.ScriptID(script): script})
	require.NoError(t, err)
}

// fillClusters gives the first cluster and a second each a record of every kind.
func fillClusters(t *testing.T, s store.Store) {
	for _, name := range []string{"elm", "oak"} {
		cluster, err := store.JoinCluster(t.Context(), s, name, "machine of "+name)
		require.NoError(t, err)
		fill(t, store.ForCluster(s, cluster), name)
	}
}

// contents is all that the program reads from a store.
func contents(t *testing.T, location string) string {
	s, err := backend.Open(t.Context(), location)
	require.NoError(t, err)
	defer s.Close()
	clusters, err := store.ReadClusters(t.Context(), s)
	require.NoError(t, err)
	if len(clusters) == 0 {
		clusters = store.Clusters{{IsFirst: true}}
	}
	all := clusterContents(t, store.ForCluster(s, clusters[0]))
	for _, other := range clusters[1:] {
		own := store.ForCluster(s, other)
		more := clusterContents(t, own)
		more["answers"], err = store.Answers.All(t.Context(), own)
		require.NoError(t, err)
		all["cluster "+other.Name] = more
	}
	written, err := json.Marshal(all)
	require.NoError(t, err)
	return string(written) + "\n"
}

func clusterContents(t *testing.T, s store.Store) map[string]any {
	ctx := t.Context()
	all := map[string]any{}
	add := func(name string) func(any, error) {
		return func(value any, err error) {
			require.NoError(t, err, name)
			require.NotEmpty(t, value, name)
			all[name] = value
		}
	}
	add("state")(s.Load(ctx))
	add("outbox")(s.Outbox(ctx))
	add("refused")(s.Refused(ctx))
	add("log")(s.Log(ctx, store.LogQuery{}))
	add("timelines")(s.Timelines(ctx, []string{"7"}))
	add("nodes")(s.Nodes(ctx))
	add("prior")(s.Prior(ctx))
	add("script")(s.Script(ctx, store.ScriptID(script)))
	add("caller")(auth.Check(ctx, s, auth.Bearer, secret))
	add("frequencies")(store.Frequencies.All(ctx, s))
	add("languages")(store.Languages.All(ctx, s))
	add("running")(store.RunningJobs.All(ctx, s))
	add("health")(metrics.Health(ctx, s))
	require.NoError(t, s.VisitJobs(ctx, store.JobQuery{}, func(user string, jobs []job.Job) error { add("past of "+user)(jobs, nil); return nil }))
	return all
}

func TestMain(m *testing.M) {
	time.Local = time.UTC
	m.Run()
}

// copied keeps a migration from changing the fixture.
func copied(t *testing.T, path string) string {
	copied := filepath.Join(t.TempDir(), filepath.Base(path))
	require.NoError(t, os.WriteFile(copied, read(t, path), 0o600))
	return copied
}

func redisOn(t *testing.T, folder string) *redistest.Server {
	return redistest.Start(t, "--appendonly", "no", "--dir", folder, "--dbfilename", "redis.rdb")
}

func TestEveryReleasesSQLiteFileOpensWhole(t *testing.T) {
	if *record != "" {
		recordRelease(t, filepath.Join("../../testdata/releases", *record))
	}
	for _, release := range releases(t) {
		got := contents(t, copied(t, release+"/sqlite.db"))
		assert.Empty(t, missing(leaves(t, string(read(t, release+"/contents.json"))), leaves(t, got)), release)
	}
}

func TestEveryReleasesRedisDumpOpensWhole(t *testing.T) {
	for _, release := range releases(t) {
		got := contents(t, redisOn(t, filepath.Dir(copied(t, release+"/redis.rdb"))).URL)
		assert.Empty(t, missing(leaves(t, string(read(t, release+"/contents.json"))), leaves(t, got)), release)
	}
}

func TestEveryReleasesSettingsLoadAndItsRecordingReplays(t *testing.T) {
	for _, release := range releases(t) {
		settings, err := app.LoadSettings(release + "/config.yaml")
		require.NoError(t, err)
		assert.True(t, settings.Monitor.Stops())
		assert.Contains(t, jobcoach(t, "--config", release+"/config.yaml", "lint", release+"/job.sh"), "[site-limit]")
		assert.Empty(t, missing(leaves(t, string(read(t, release+"/alerts.jsonl"))), leaves(t, replay(t, release))), release)
	}
}

func replay(t *testing.T, release string) string {
	return jobcoach(t, "--config", os.DevNull, "monitor", "--replay", release+"/recording.jsonl", "--mode", "enforce", "--policy", "strict", "--format", "json")
}

// recordRelease needs the folder's settings, script and recording, which are written by hand.
func recordRelease(t *testing.T, release string) {
	require.NoFileExists(t, release+"/sqlite.db", "a release's files never change")
	folder := t.TempDir()
	redis := redisOn(t, folder)
	for _, location := range []string{folder + "/sqlite.db", redis.URL} {
		s, err := backend.Open(t.Context(), location)
		require.NoError(t, err)
		fillClusters(t, s)
		require.NoError(t, s.Close())
	}
	redis.Do("SAVE")
	for name, content := range map[string][]byte{
		"sqlite.db": read(t, folder+"/sqlite.db"), "redis.rdb": read(t, folder+"/redis.rdb"),
		"contents.json": []byte(contents(t, folder+"/sqlite.db")), "alerts.jsonl": []byte(strings.TrimSpace(replay(t, release)) + "\n"),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(release, name), content, 0o600))
	}
}
