package job

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPeriodTakesTheJobsThatRanInIt(t *testing.T) {
	hour := func(n int) time.Time { return begun.Add(time.Duration(n) * time.Hour) }
	takes := Filter{Since: hour(10), Until: hour(20)}.Matcher()
	for name, c := range map[string]struct {
		job  Job
		want bool
	}{
		"spans it":                {Job{Start: hour(1), End: hour(30)}, true},
		"ended as it began":       {Job{Start: hour(1), End: hour(10)}, false},
		"took no time, as it did": {Job{Start: hour(10), End: hour(10)}, true},
		"began as it ended":       {Job{Submit: hour(11), Start: hour(20), End: hour(21)}, false},
		"still runs":              {Job{State: Running, Start: hour(1)}, true},
		"still waits":             {Job{State: Pending, Submit: hour(19)}, true},
		"has only a length":       {Job{State: Completed, Start: hour(1), Elapsed: Some[Seconds](60)}, false},
		"has no dates":            {Job{State: Completed}, false},
	} {
		assert.Equal(t, c.want, takes(&c.job), name)
	}
}

func TestANameHasOnlyTwoWildcards(t *testing.T) {
	takes := Filter{Names: []string{"nf-STAR_(*)", "a.?"}}.Matcher()
	for name, want := range map[string]bool{"nf-star_(a/b\nc)": true, "nf-STAR_x": false, "a.b": true, "axb": false, "a.bc": false} {
		assert.Equal(t, want, takes(&Job{Name: name}), name)
	}
	assert.Error(t, Filter{Names: []string{strings.Repeat("*", 257)}}.Check())
}

func FuzzFilter(f *testing.F) {
	f.Add(`a\*[b`)
	f.Add("OOM\xff")
	f.Fuzz(func(t *testing.T, written string) {
		filter := Filter{Names: []string{written}}
		if filter.Check() == nil {
			require.True(t, filter.Matcher()(&Job{Name: strings.ToValidUTF8(written, "x")}))
		}
		if state, err := ParseState(written); err == nil {
			require.Contains(t, filterStates, state)
		}
	})
}
