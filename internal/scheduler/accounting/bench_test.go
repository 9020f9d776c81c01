package accounting

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/internal/testutil/bench"
)

// BenchmarkRead's ns/job is the time for a million jobs, in milliseconds.
func BenchmarkRead(b *testing.B) {
	const (
		header = "JobID|JobIDRaw|Cluster|User|Account|Partition|QOS|State|Submit|Start|End|Elapsed|Timelimit|ReqCPUS|AllocCPUS|NTasks|ReqTRES|AllocTRES|TotalCPU|MaxRSS|TRESUsageInTot|NodeList|JobName\n"
		times  = "2026-03-04T09:00:00|2026-03-04T09:10:00|2026-03-04T10:10:00|01:00:00"
		rows   = "ID|ID|elm|alice|physics|short|normal|COMPLETED|" + times + "|02:00:00|8|8||billing=8,cpu=8,mem=16G,node=1|billing=8,cpu=8,mem=16G,node=1|03:00:21|||n2|align\n" +
			"ID.batch|ID.batch|elm||physics|||COMPLETED|" + times + "||8|8|1||cpu=8,mem=16G,node=1|03:00:21|111896K|cpu=03:00:02,energy=0,fs/disk=48664,mem=111896K,pages=0,vmem=118852K|n2|batch\n"
	)
	logged, _, _ := strings.Cut(file(b, "testdata/accounting.log"), "\n")
	for _, c := range []struct{ name, header, record string }{
		{"sacct", header, rows},
		{"sacct-json", "", newJSON},
		{"pbs-log", "", logged + "\n"},
		{"swf", "", "ID 100 20 300 4 250.5 1024 8 600 2048 1 12 3 9 2 -1 -1 -1\n"},
	} {
		b.Run(c.name, func(b *testing.B) {
			bench.SizesWithPeak(b, 20_000, func(b *testing.B, size int) {
				path := filepath.Join(b.TempDir(), "dump")
				writeDump(b, path, c.header, c.record, size)
				jobs := 0
				for b.Loop() {
					content, err := os.Open(path)
					require.NoError(b, err)
					require.NoError(b, Read(content, "f", func(job.Job) error { jobs++; return nil }, func(err error) { b.Fatal(err) }))
					require.NoError(b, content.Close())
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(jobs), "ns/job")
			})
		})
	}
}

func writeDump(b *testing.B, path, header, record string, records int) {
	file, err := os.Create(path)
	require.NoError(b, err)
	out := bufio.NewWriter(file)
	fmt.Fprint(out, header)
	for id := range records {
		fmt.Fprint(out, strings.ReplaceAll(record, "ID", fmt.Sprint(1_000_000+id)))
	}
	require.NoError(b, errors.Join(out.Flush(), file.Close()))
}
