package experiments

import (
	"flag"
	"fmt"
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/script/rerun"
)

var scriptFolder = flag.String("scripts", "", "a folder of job scripts, for Repeatable")

// BenchmarkRepeatable counts the scripts that a restart from 16 cores to one would need no
// consent for. Each is judged alone, as in a recording. With -v, it prints each verdict.
func BenchmarkRepeatable(b *testing.B) {
	require.NotEmpty(b, *scriptFolder, "name a folder with -scripts")
	counts, total := map[string]int{}, 0
	require.NoError(b, filepath.WalkDir(*scriptFolder, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		source, err := script.ReadRegularFile(name)
		if err != nil {
			return err
		}
		running := job.Job{ID: "4711", Cores: 16}
		v := rerun.Check(rerun.Of(running, job.Detail{Script: string(source)}, job.Shape{Nodes: 1, Tasks: 1, CoresPerTask: 1}))
		verdict, reason := "shown repeatable", ""
		if v.Danger != "" {
			verdict, reason = "danger seen", v.Danger
		} else if v.Doubt != "" {
			verdict, reason = "not shown", v.Doubt
		}
		counts[verdict]++
		total++
		if testing.Verbose() {
			fmt.Printf("%s\t%s\t%s\n", verdict, name, reason)
		}
		return nil
	}))
	for _, verdict := range []string{"shown repeatable", "not shown", "danger seen"} {
		fmt.Printf("%-16s %5d of %d, %.1f%%\n", verdict, counts[verdict], total, 100*float64(counts[verdict])/float64(total))
	}
	b.ReportMetric(0, "ns/op")
}
