package prometheus

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/testutil/property"
)

func TestEachMinuteOfARunIsReadOnceAndNoOther(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		var periods []span
		for range rapid.IntRange(1, 8).Draw(t, "jobs") {
			from := 60 * rapid.Int64Range(1, 100_000).Draw(t, "from")
			nodes := make([]string, rapid.IntRange(1, 50).Draw(t, "nodes"))
			periods = append(periods, span{attempt: &attempt{nodes: nodes}, from: from, to: from + 60*rapid.Int64Range(1, 50_000).Draw(t, "minutes")})
		}
		var spans []span
		for _, period := range slices.Concat(rounds(slices.Clone(periods))...) {
			parts := split(period)
			next := period.from
			for _, s := range parts {
				require.Equal(t, []int64{next, 0, 0}, []int64{s.from, s.from % s.step, s.to % s.step})
				next = s.to
			}
			assert.Equal(t, []int64{period.to, fineStep}, []int64{next, parts[len(parts)-1].step})
			spans = append(spans, parts...)
		}
		batched := 0
		for _, b := range batches(spans) {
			assert.Less(t, (b.to-b.from)/b.step, int64(11_000))
			for _, s := range b.spans {
				assert.True(t, s.step == b.step && s.from >= b.from && s.to <= b.to)
				batched++
			}
		}
		assert.Equal(t, len(spans), batched)
	})
}
