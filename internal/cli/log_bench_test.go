package cli

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"jobcoach/internal/testutil/bench"
)

// BenchmarkLog judges a log of 1 and of 10 GB. Only its ends are written: the rest is a hole, which is never read.
func BenchmarkLog(b *testing.B) {
	b.Setenv("JOBCOACH_CONFIG", os.DevNull)
	for name, line := range map[string]string{
		"training":   ": epoch 3 step 1200 loss 0.4312 lr 0.0003 | 41%|████      | 410/1000 [10:11<14:40, 1.49s/it]\n",
		"errors":     ": ERROR worker could not open file /data/part.bin: No such file or directory, error code 2\n",
		"long-lines": string(bytes.Repeat([]byte(" error file memory fail"), 60)) + "\n",
	} {
		b.Run(name, func(b *testing.B) {
			bench.SizesWithPeak(b, 1e9, func(b *testing.B, size int) {
				var part []byte
				for i := 0; len(part) < 8<<20; i++ {
					part = append(strconv.AppendInt(part, int64(i), 10), line...)
				}
				file, err := os.Create(filepath.Join(b.TempDir(), "job.out"))
				require.NoError(b, err)
				for _, at := range []int{0, size - len(part)} {
					_, err = file.WriteAt(append(part, "slurmstepd: error: Detected 1 oom_kill event in StepId=1.batch.\n"...), int64(at))
					require.NoError(b, err)
				}
				require.NoError(b, file.Close())
				for b.Loop() {
					var out bytes.Buffer
					require.Zero(b, Main([]string{"jobcoach", "why", "--log", file.Name()}, nil, &out, io.Discard))
					require.Contains(b, out.String(), "ran out of memory")
				}
			})
		})
	}
}
