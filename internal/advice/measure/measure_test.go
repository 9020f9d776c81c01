package measure

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"jobcoach/internal/job"
	"jobcoach/internal/testutil/property"
)

const gib = job.GiB

func TestMemoryFormula(t *testing.T) {
	for peak, want := range map[job.Bytes]job.Bytes{
		1: 100 * job.MiB, 250 * job.MiB: 300 * job.MiB, 840 * job.MiB: gib, 900 * job.MiB: 2 * gib, 10 * gib: 12 * gib,
		40 * gib: 48 * gib, 41 * gib: 48 * gib, 51 * gib: 55 * gib, 200 * gib: 210 * gib,
	} {
		assert.Equal(t, want, Memory(peak), peak)
	}
}

func TestMemoryCoversThePeakAndNeverFalls(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		peak := job.Bytes(rapid.Int64Range(1, 1<<42).Draw(t, "peak"))
		assert.Greater(t, Memory(peak), peak)
		assert.GreaterOrEqual(t, Memory(peak+job.Bytes(rapid.Int64Range(0, 1<<34).Draw(t, "more"))), Memory(peak))
	})
}
