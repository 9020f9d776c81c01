package render

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"jobcoach/internal/job"
)

func TestSchedulerSize(t *testing.T) {
	for size, want := range map[job.Bytes]string{900 * job.KiB: "900kb", 3 * job.MiB: "3mb", 1536 * job.MiB: "1536mb", 29*job.GiB + 1: "30gb"} {
		assert.Equal(t, want, schedulerSize(size))
	}
}
