// Package bench runs a benchmark at two sizes, and reports a process's memory.
package bench

import (
	"os"
	"runtime/debug"
	"strconv"
	"testing"

	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/require"
)

// Sizes runs a benchmark at its usual size, and at ten times that.
func Sizes(b *testing.B, usual int, run func(b *testing.B, size int)) {
	for _, size := range []int{usual, 10 * usual} {
		b.Run(strconv.Itoa(size), func(b *testing.B) { run(b, size) })
	}
}

// SizesWithPeak is Sizes for work that is done in this process, whose memory it reports.
func SizesWithPeak(b *testing.B, usual int, run func(b *testing.B, size int)) {
	Sizes(b, usual, func(b *testing.B, size int) {
		ForgetPeak(b)
		run(b, size)
		ReportPeak(b, os.Getpid())
	})
}

// ForgetPeak keeps what this process did earlier out of its peak.
func ForgetPeak(b *testing.B) {
	debug.FreeOSMemory()
	const resetPeak = "5"
	require.NoError(b, os.WriteFile("/proc/self/clear_refs", []byte(resetPeak), 0))
}

// ReportPeak reports the most memory that a process has had resident.
func ReportPeak(b *testing.B, pid int) {
	process, err := procfs.NewProc(pid)
	require.NoError(b, err)
	status, err := process.NewStatus()
	require.NoError(b, err)
	b.ReportMetric(float64(status.VmHWM)/1e6, "peak-MB")
}
