package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"jobcoach/internal/testutil/bench"
)

// writeArray prints an array in which one task of a hundred was killed for memory.
func writeArray(w io.Writer, tasks int) error {
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, "JobID|User|State|Submit|Start|End|TimelimitRaw|AllocTRES|TotalCPU|MaxRSS|NodeList|JobName")
	submit := time.Now().Add(-48 * time.Hour).Unix()
	for i := range int64(tasks) {
		state := "COMPLETED"
		if i%100 == 99 {
			state = "OUT_OF_MEMORY"
		}
		run := fmt.Sprintf("%s|%d|%d|%d", state, submit, submit+i, submit+i+1500+i%1000)
		fmt.Fprintf(out, "7_%d|erin|%s|720|cpu=8,mem=16G,node=1|25:00||n1|callvar\n", i, run)
		fmt.Fprintf(out, "7_%d.batch||%s||cpu=8,mem=16G,node=1|25:00|%dM|n1|batch\n", i, run, 2000+i%3000)
	}
	return out.Flush()
}

// BenchmarkArray runs the whole command.
func BenchmarkArray(b *testing.B) {
	const tasks = 100_000
	folder := b.TempDir()
	settings, dump := filepath.Join(folder, "config.yaml"), filepath.Join(folder, "sacct.txt")
	require.NoError(b, os.WriteFile(settings, []byte("store: jobcoach.db"), 0o600))
	file, err := os.Create(dump)
	require.NoError(b, err)
	require.NoError(b, errors.Join(writeArray(file, tasks), file.Close()))
	b.Setenv("PATH", folder)
	run := func(b *testing.B, want string, args ...string) {
		var out strings.Builder
		require.Zero(b, Main(append([]string{"jobcoach", "--config", settings}, args...), nil, &out, os.Stderr))
		require.Contains(b, out.String(), want)
	}
	run(b, "Added", "import", dump)
	for source, args := range map[string][]string{"store": {"job", "7"}, "file": {"job", "7", "--from", dump}} {
		b.Run(source, func(b *testing.B) {
			bench.ForgetPeak(b)
			for b.Loop() {
				run(b, "99000 tasks with 6 GiB", args...)
			}
			bench.ReportPeak(b, os.Getpid())
		})
	}
}
