package index

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/job"
	"jobcoach/internal/testutil/property"
	"jobcoach/store"
)

// The tests on real stores are in package backend.

func agreesWithFilter(t require.TestingT, pattern, name string) {
	g := newGlob(pattern)
	want := job.Filter{Names: []string{pattern}}.Matcher()(&job.Job{Name: name})
	require.Equal(t, want, g.matches(strings.ToLower(name)), "%q on %q", pattern, name)
}

func TestAGlobMatchesAsAFiltersNameDoes(t *testing.T) {
	texts := rapid.StringOfN(rapid.RuneFrom([]rune("aAbéÈ*?.\n")), 0, 7, -1)
	property.Check(t, func(t *rapid.T) { agreesWithFilter(t, texts.Draw(t, "pattern"), texts.Draw(t, "name")) })
}

func FuzzGlob(f *testing.F) {
	f.Add("a*?b", "AxxB")
	f.Fuzz(func(t *testing.T, pattern, name string) {
		g := newGlob(pattern)
		g.matches(name)
		// Beyond ASCII, folding and lower case differ for a few letters; and a rule is matched apart.
		isPlain := !strings.ContainsFunc(pattern+name, func(r rune) bool { return r >= utf8.RuneSelf })
		if isPlain && len(pattern) <= 256 && (&job.Job{Name: name}).Title() == name {
			agreesWithFilter(t, pattern, name)
		}
	})
}

var noMeasure = Measure{Of: func(*job.Job) Amounts { return Amounts{} }}

// keyFeed makes each job from its key.
type keyFeed struct{ store.HistoryFeed }

func (keyFeed) JobsAt(_ context.Context, keys []store.JobKey) (jobs []job.Job, _ error) {
	for _, key := range keys {
		jobs = append(jobs, job.Job{ID: key.ID, State: job.Completed})
	}
	return jobs, nil
}

func addEnded(b *builder, id string, started, ended int64) {
	b.addJob(store.JobKey{ID: id, Started: started, Ended: ended}, &job.Job{Start: time.Unix(started, 0), State: job.Completed})
}

func TestPassesLeaveNoSmallBlocks(t *testing.T) {
	names := newDictionary()
	var blocks []*block
	for pass := range int64(300) {
		b := newBuilder("alice", names, noMeasure)
		blocks, _ = b.replace(blocks, store.EndRange{From: pass, To: pass}, func() error {
			for task := range 10 {
				addEnded(b, fmt.Sprint(pass, "_", task), 1, pass)
			}
			return nil
		})
	}
	assert.Len(t, blocks, 3)
	assert.EqualValues(t, 56, unsafe.Sizeof(row{}), "docs/admins/store.md gives the index's size")
}

func TestAnExportOfSeveralScansHasEachJobOnce(t *testing.T) {
	const count = 40_001
	x := New(keyFeed{})
	b := newBuilder("alice", x.names, noMeasure)
	for id := range count {
		addEnded(b, fmt.Sprint(id), 1, 2)
	}
	b.flush()
	next := count
	snapshot := Snapshot{feed: x.feed, names: x.names, past: map[string][]*block{"alice": b.done}}
	require.NoError(t, snapshot.Each(t.Context(), Query{Order: Waste}, func(jobs []job.Job) error {
		for _, j := range jobs {
			next--
			require.Equal(t, fmt.Sprint(next), j.ID)
		}
		return nil
	}))
	assert.Zero(t, next)
}

func TestOpenJobsComeFirstAndOnce(t *testing.T) {
	x := New(keyFeed{})
	b := newBuilder("alice", x.names, noMeasure)
	addEnded(b, "1", 100, 200)
	addEnded(b, "2", 100, 300)
	b.flush()
	snapshot := Snapshot{feed: x.feed, names: x.names, past: map[string][]*block{"alice": b.done}}
	open := func(id string, state job.State, at int64) job.Job {
		return job.Job{ID: id, User: "alice", State: state, Submit: time.Unix(at, 0), Start: time.Unix(at, 0)}
	}
	others := open("5", job.Running, 1)
	others.User = "bob"
	snapshot.Add(x.Prepare([]job.Job{open("3", job.Pending, 900)}, noMeasure), "alice")
	snapshot.Add(x.Prepare([]job.Job{open("1", job.Running, 100), open("2", job.Running, 400), open("3", job.Running, 50), others}, noMeasure), "alice")
	for isReversed, want := range map[bool]string{
		false: "2 running, 3 pending, 2 completed, 1 completed, ", true: "2 running, 3 pending, 1 completed, 2 completed, ",
	} {
		jobs, _, err := snapshot.Page(t.Context(), Query{Reverse: isReversed}, 0, 9)
		require.NoError(t, err)
		var got strings.Builder
		for _, j := range jobs {
			fmt.Fprintf(&got, "%s %s, ", j.ID, j.State)
		}
		assert.Equal(t, want, got.String())
	}
}
