package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func repeat(count int, format string) string {
	var b strings.Builder
	for i := range count {
		fmt.Fprintf(&b, format, i)
	}
	return b.String()
}

// fortyCommands ends with a call of a Python file.
var fortyCommands = "#!/bin/bash\n#SBATCH -c 8 --mem=16G -t 1:00:00\nmodule load bwa\n" +
	repeat(19, "bwa mem -t 8 ref.fa a%[1]d.fq | samtools sort -o a%[1]d.bam\n") + "python fit.py --workers 8\n"

const pythonStart = `import argparse
import multiprocessing

import numpy as np

parser = argparse.ArgumentParser()
parser.add_argument("--workers", type=int, default=1)
args = parser.parse_args()
pool = multiprocessing.Pool(args.workers)

`

const tenLinesOfPython = `def step_%[1]d(rows, scale=%[1]d):
    """Scale the rows, and drop those that are not finite."""
    result = {}
    for index, row in enumerate(rows):  # one sample a row
        values = np.asarray(row["values"], dtype=float) * scale
        if np.isfinite(values).all() and len(values) > 2:
            result[f"sample_{index}"] = [values.mean(), values.std(ddof=1)]
    return result


`

// BenchmarkWrapper compares the median times of real submissions with and without the installed
// wrapper. All the cases take turns, so that a busy machine slows them alike.
func BenchmarkWrapper(b *testing.B) {
	alice := onCluster(b, "alice")
	alice.addPlugin("cli_filter.lua", fmt.Sprintf("jobcoach_program = %q", bin+"/jobcoach-submit"))
	for name, content := range map[string]string{
		"slurm.conf": filterConf(),
		"job.sh":     fortyCommands, "long.sh": strings.Replace(fortyCommands, "fit.py", "long.py", 1),
		"fit.py": pythonStart, "long.py": pythonStart + repeat(99, tenLinesOfPython), "ref.fa": "",
		"addresses.yaml": "mail:\n  addresses:\n" + repeat(6500, "    user%[1]d: user%[1]d@example.edu\n"),
		"site.yaml":      alice.must("jobcoach", "site") + "\n",
		"apps.yaml":      "lint:\n  site: site.yaml\n  applications:\n" + repeat(200, "    - {names: [tool%d], kind: threaded, thread_flags: [-t]}\n"),
		"reject.yaml":    "lint: {reject: [crlf]}\n",
	} {
		alice.write(name, content)
	}
	for i := range 19 {
		alice.write(fmt.Sprintf("a%d.fq", i), "")
	}
	wrapper := bin + "/sbatch"
	cases := []struct{ name, program, args, variable string }{
		{"sbatch", "/usr/bin/sbatch", "--hold job.sh", ""},
		{"plain", wrapper, "--hold job.sh", ""},
		{"addresses", wrapper, "--hold job.sh", "JOBCOACH_CONFIG=addresses.yaml"},
		{"applications", wrapper, "--hold job.sh", "JOBCOACH_CONFIG=apps.yaml"},
		{"rejecting", wrapper, "--hold job.sh", "JOBCOACH_CONFIG=reject.yaml"},
		{"python", wrapper, "--hold long.sh", ""},
		{"filter", "/usr/bin/sbatch", "--hold job.sh", "SLURM_CONF=" + alice.home + "/slurm.conf"},
		{"job_submit", bin + "/jobcoach-submit", "--config reject.yaml hook job-submit", "GOMAXPROCS=1"},
	}
	times := map[string][]float64{}
	for b.Loop() {
		for _, c := range cases {
			cmd := alice.command()
			cmd.Path, cmd.Args = c.program, strings.Fields(c.program+" "+c.args)
			cmd.Env = append(slices.Clone(cmd.Env), c.variable)
			if c.name == "job_submit" {
				cmd.Stdin = strings.NewReader("script=" + fortyCommands)
			}
			begun := time.Now()
			r := alice.finish(cmd)
			times[c.name] = append(times[c.name], time.Since(begun).Seconds()*1000)
			require.Zero(b, r.status, r.stderr)
			require.NotContains(b, r.stderr, "ignoring")
		}
	}
	median := func(name string) float64 { return slices.Sorted(slices.Values(times[name]))[len(times[name])/2] }
	b.ReportMetric(median("sbatch"), "sbatch-ms")
	for _, name := range []string{"plain", "addresses", "applications", "rejecting", "filter"} {
		b.ReportMetric(median(name)/median("sbatch"), name+"-times")
	}
	b.ReportMetric(median("python")-median("plain"), "python-added-ms")
	b.ReportMetric(median("job_submit"), "job_submit-ms")
}

// BenchmarkAgainstShellCheck runs both in turn over the files that SCRIPTS matches, or else over 200 of its own.
func BenchmarkAgainstShellCheck(b *testing.B) {
	if _, err := exec.LookPath("shellcheck"); err != nil {
		b.Skip("needs shellcheck")
	}
	require.NoError(b, build())
	files, _ := filepath.Glob(os.Getenv("SCRIPTS"))
	if len(files) == 0 {
		files = writeScripts(b, 200)
	}
	var seconds [2]float64
	for b.Loop() {
		for i, command := range [][]string{{"shellcheck", "--shell=bash"}, {filepath.Join(bin, "jobcoach"), "lint", "--portable"}} {
			begun := time.Now()
			out, _ := exec.Command(command[0], append(command[1:], files...)...).Output()
			seconds[i] += time.Since(begun).Seconds()
			require.NotEmpty(b, out)
		}
	}
	b.ReportMetric(float64(len(files)), "files")
	b.ReportMetric(seconds[1]*1000/float64(b.N), "jobcoach-ms")
	b.ReportMetric(seconds[0]/seconds[1], "times-as-fast")
}

// writeScripts makes scripts of 10 to 80 lines, in which both programs find a mistake.
func writeScripts(b *testing.B, count int) (files []string) {
	const step = `for f in "$DATA"/batch%[1]d/*.fq; do
  name=$(basename "$f" .fq)
  bwa mem -t $SLURM_CPUS_PER_TASK ref.fa "$f" | samtools sort -o "out/$name.bam"
done
[[ -s out/done%[1]d ]] || python count.py --batch %[1]d
`
	folder := b.TempDir()
	for i := range count {
		files = append(files, fmt.Sprintf("%s/%d.sh", folder, i))
		script := "#!/bin/bash\n#SBATCH -c 8 --mem=16 -t 1:00:00\nset -e\nmodule load bwa\nDATA=/data\n" + repeat(1+i%15, step)
		require.NoError(b, os.WriteFile(files[i], []byte(script), 0o600))
	}
	return files
}
