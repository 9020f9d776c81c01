package lint

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func numbered(count int, format string) string {
	var lines strings.Builder
	for i := range count {
		fmt.Fprintf(&lines, format+"\n", i)
	}
	return lines.String()
}

func TestEachLimitThatIsReachedIsNamed(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "long.py"), []byte(strings.Repeat("x = 1\n", 50_000)), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "huge.gjf"), []byte(strings.Repeat("H 0 0 0\n", 200_000)), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "busy.py"), []byte(strings.Repeat("x = 1\n", 30_000)), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "again.sh"), []byte("bash again.sh\n"), 0o600))
	for i := range 101 {
		require.NoError(t, os.WriteFile(filepath.Join(dir, fmt.Sprintf("step%d.sh", i)), []byte("true\n"), 0o600))
	}
	for want, body := range map[string]string{
		"directives beyond the first 256 KiB": numbered(20_000, "#SBATCH --comment=%d"),
		"over 400000 statements":              strings.Repeat("a=1\n", 400_001),
		"first 20000 commands were followed":  strings.Repeat("true\n", 20_001),
		"first 2000 commands":                 strings.Repeat("true\n", 2001),
		"nested deeper than 1000":             strings.Repeat("( ", 600) + "true" + strings.Repeat(" )", 600),
		"too long or too deep to read":        strings.Repeat("( ", 9000) + "true" + strings.Repeat(" )", 9000),
		"function calls deeper than 16":       "f() { f; }\nf\n",
		"value longer than 4096":              "a=" + strings.Repeat("x", 5000),
		"first 4096 arguments":                "echo" + strings.Repeat(" x", 5000),
		"unsafe-remove stopped at 20":         numbered(30, "rm -rf $DIR%d/*"),
		"first 200 misplaced":                 "true\n" + strings.Repeat("#SBATCH -c 8\n", 300),
		"first 20 lists":                      "#SBATCH -a 1-3\n" + numbered(21, "sed -n ${SLURM_ARRAY_TASK_ID}p list%d"),
		"first 50 input files":                numbered(51, "g16 in%d.gjf"),
		"a file of over 1 MiB":                "g16 huge.gjf\n",
		"called file of over 256 KiB":         "python long.py\n",
		"first 100 called files":              numbered(101, "bash step%d.sh"),
		"were followed only 6 deep":           "bash again.sh\n",
		"steps of the called code":            strings.Repeat("python busy.py\n", 20),
		"only the first 50 programs":          strings.Repeat("python -c 'x = 1'\n", 51),
		"only the first 3 dependencies":       "#SBATCH --dependency=afterok:1:2:3:4\ntrue\n",
		"first 20000 uses of variables":       strings.Repeat("echo $A $B $C $D $E $F $G $H $I $J $K\n", 1900),
	} {
		t.Run(want, func(t *testing.T) {
			opts := Options{Dir: dir, NoSuchJob: func(string) bool { return false }}
			report, err := Check("job.sh", []byte("#!/bin/bash\n#SBATCH -c 8\n"+body), opts)
			require.NoError(t, err)
			assert.Contains(t, strings.Join(report.LimitsReached, "\n"), want)
			assert.Contains(t, report.Text(), "job.sh: not fully checked")
		})
	}
}

func TestAnOrdinaryScriptReachesNoLimit(t *testing.T) {
	report, err := Check("job.sh", []byte("#!/bin/bash\n#SBATCH -c 8\n"+numbered(500, "bwa mem -t 8 ref.fa %d.fq")), Options{})
	require.NoError(t, err)
	assert.Empty(t, report.LimitsReached)
}
