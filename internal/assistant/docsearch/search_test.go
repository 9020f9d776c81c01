package docsearch

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/testutil/bench"
	"jobcoach/lint"
)

func heron(t testing.TB) *Index {
	index, skipped, err := Open("testdata/site", "https://docs.example.edu/heron")
	require.NoError(t, err)
	require.Empty(t, skipped)
	return index
}

// score returns the shares of answerable questions whose first passage is right,
// and of the others that find nothing.
func score(t *testing.T, file string) (found, silent float64) {
	index := heron(t)
	table, err := os.ReadFile(file)
	require.NoError(t, err)
	var right, answerable, quiet, others float64
	for _, line := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		question, want, _ := strings.Cut(line, "\t")
		got := "-"
		if passages := index.Search(question, 1); len(passages) > 0 {
			got = passages[0].Title
		}
		if want == "-" {
			others++
		} else {
			answerable++
		}
		switch {
		case want == "-" && got == "-":
			quiet++
		case want != "-" && strings.Contains(got, want):
			right++
		default:
			t.Logf("%q found %q, not %q", question, got, want)
		}
	}
	t.Logf("%s: %v of %v found, %v of %v rightly unanswered", file, right, answerable, quiet, others)
	return right / answerable, quiet / others
}

func TestRelevance(t *testing.T) {
	found, silent := score(t, "testdata/questions.tsv")
	assert.GreaterOrEqual(t, found, 0.9)
	assert.GreaterOrEqual(t, silent, 0.9)
	found, silent = score(t, "testdata/more-questions.tsv")
	assert.GreaterOrEqual(t, found, 0.85)
	assert.GreaterOrEqual(t, silent, 0.9)
}

func TestARuleIsFoundByItsID(t *testing.T) {
	index := heron(t)
	for _, rule := range lint.Rules() {
		found := index.Search("my friend's script got ["+rule.ID+"], whatever is that?", 3)
		require.Len(t, found, 1, rule.ID)
		assert.Equal(t, "jobcoach explain "+rule.ID, found[0].Source)
		assert.Contains(t, found[0].Text, rule.Why)
		assert.Empty(t, found[0].URL)
		assertFit(t, found[0])
	}
}

func TestASitesPageWins(t *testing.T) {
	const question = "How do I request a GPU?"
	found := heron(t).Search(question, 1)
	require.Len(t, found, 1)
	assert.Equal(t, "gpus.md", found[0].Source)
	assert.Equal(t, "https://docs.example.edu/heron/gpus.md", found[0].URL)

	ours, _, err := Open("", "")
	require.NoError(t, err)
	found = ours.Search(question, 1)
	require.Len(t, found, 1)
	assert.Equal(t, "jobcoach guide", found[0].Source)
	assert.Empty(t, ours.Search(question, 0))
}

func TestConcurrentSearches(t *testing.T) {
	index := heron(t)
	want := index.Search("scratch backup", 3)
	require.NotEmpty(t, want)
	var group sync.WaitGroup
	for range 16 {
		group.Go(func() { assert.Equal(t, want, index.Search("scratch backup", 3)) })
	}
	group.Wait()
}

func FuzzSearch(f *testing.F) {
	index := heron(f)
	for _, seed := range []string{`mem-per-cpu`, `"`, `title:gpu* NEAR(a b) OR NOT ^x`, "gpu\x00\xff", `'); DROP TABLE passages; --`, "\u0301", strings.Repeat("memory x", 9000)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, question string) {
		found := index.Search(question, 2)
		assert.LessOrEqual(t, len(found), 2)
		for _, p := range found {
			assertFit(t, p)
		}
		assert.NotEmpty(t, index.Search("backfill", 1))
	})
}

// sitePages is a manual of about 4 KB a page, in which every word is common.
func sitePages(b *testing.B, pages int) string {
	folder := b.TempDir()
	jobs, err := guide.ReadFile("guide/jobs.md")
	require.NoError(b, err)
	resources, err := guide.ReadFile("guide/efficiency.md")
	require.NoError(b, err)
	for i := range pages {
		require.NoError(b, os.WriteFile(filepath.Join(folder, fmt.Sprint(i, ".md")), fmt.Appendf(nil, "%s\n%s", jobs, resources), 0o600))
	}
	return folder
}

func BenchmarkIndex(b *testing.B) {
	bench.SizesWithPeak(b, 100, func(b *testing.B, pages int) {
		folder, begun := sitePages(b, pages), time.Now()
		index, _, err := Open(folder, "")
		require.NoError(b, err)
		opening := time.Since(begun)
		for b.Loop() {
			require.NotEmpty(b, index.Search("how do I cancel one task of a job array?", 3))
		}
		b.ReportMetric(opening.Seconds()*1000, "open-ms")
	})
}
