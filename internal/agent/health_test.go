package agent

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"

	"jobcoach/internal/job"
)

func TestAnEmptyDiskIsKnownAndAnUnreadOneIsNot(t *testing.T) {
	assert.Equal(t, job.Some(0.0), fullShare(syscall.Statfs_t{Blocks: 100, Bfree: 100, Bavail: 100}))
	assert.Equal(t, job.Some(0.5), fullShare(syscall.Statfs_t{Blocks: 100, Bfree: 55, Bavail: 45}))
	assert.Zero(t, fullShare(syscall.Statfs_t{}))
}
