package accounting

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzRead(f *testing.F) {
	for _, sample := range samples(f) {
		f.Add(sample[:min(len(sample), 3000)])
	}
	f.Add("JobName,JobID,AllocTRES,NodeList,Comment\n\"a,\nb\",1_[2,3],cpu=1,mem=1G,n[1,2],c\nd\n")
	f.Fuzz(func(t *testing.T, content string) {
		jobs, skipped, err := read(content)
		for _, j := range jobs {
			require.True(t, j.ID != "" && j.State != "", "%+v", j)
			require.True(t, min(j.Cores, j.GPUs) >= 0 && min(j.Mem, j.MemPeak) >= 0 && min(j.CPU.Value, j.Elapsed.Value) >= 0, "%+v", j)
			_, err := json.Marshal(j)
			require.NoError(t, err)
		}
		if err != nil {
			skipped = append(skipped, err.Error())
		}
		for _, cause := range skipped {
			require.True(t, strings.HasPrefix(cause, "f:"), cause)
		}
	})
}
