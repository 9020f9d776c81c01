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

	"github.com/stretchr/testify/require"

	"jobcoach/internal/demo"
	"jobcoach/internal/job"
	"jobcoach/internal/testutil/bench"
	"jobcoach/internal/testutil/jobtest"
)

// writeSacct prints a year of 5,000 users' jobs, each with its batch step.
func writeSacct(w io.Writer, jobs int) error {
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, "JobID|User|Account|Partition|State|Submit|Start|End|TimelimitRaw|AllocTRES|TotalCPU|MaxRSS|NodeList|JobName")
	for j := range jobtest.Cluster(jobs, 5000) {
		times := fmt.Sprintf("COMPLETED|%d|%d|%d", j.Submit.Unix(), j.Start.Unix(), j.End.Unix())
		use := fmt.Sprintf("cpu=%d,mem=32G,node=1|%d:00", j.Cores, int(j.CPU.Value/60))
		fmt.Fprintf(out, "%s|%s|physics|short|%s|1440|%s||n1|%s\n", j.ID, j.User, times, use, j.Name)
		fmt.Fprintf(out, "%s.batch||physics||%s||%s|%dK|n1|batch\n", j.ID, times, use, j.MemPeak/job.KiB)
	}
	return out.Flush()
}

// BenchmarkHistory imports so many jobs, and then works among them.
func BenchmarkHistory(b *testing.B) {
	bench.Sizes(b, 1_000_000, func(b *testing.B, jobs int) {
		folder := b.TempDir()
		settings, dump := filepath.Join(folder, "config.yaml"), filepath.Join(folder, "sacct.txt")
		require.NoError(b, os.WriteFile(settings, []byte("store: jobcoach.db"), 0o600))
		file, err := os.Create(dump)
		require.NoError(b, err)
		require.NoError(b, errors.Join(writeSacct(file, jobs), file.Close()))

		// measure runs a command for each of so many users, and wants the words in its output.
		measure := func(name string, users int, want string, args ...string) {
			b.Run(name, func(b *testing.B) {
				bench.ForgetPeak(b)
				for b.Loop() {
					for user := range users {
						line := []string{"jobcoach", "--config", settings}
						for _, arg := range args {
							line = append(line, strings.Replace(arg, "USER", fmt.Sprint("u", user), 1))
						}
						var out strings.Builder
						require.Zero(b, Main(line, strings.NewReader(demo.Script), &out, os.Stderr))
						require.Contains(b, out.String(), want)
					}
				}
				b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*users), "ms/command")
				bench.ReportPeak(b, os.Getpid())
			})
		}
		measure("import", 1, fmt.Sprintf("Added %d jobs.", jobs), "import", dump)
		measure("predict", 100, "#SBATCH", "predict", "-", "--user", "USER")
		measure("report", 100, "#SBATCH", "report", "--month", "2026-08", "--user", "USER")
		measure("cluster-report", 1, "core-hours", "report", "--month", "2026-08", "--all")
	})
}
