package accounting

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"jobcoach/internal/job"
	"jobcoach/internal/testutil/property"
)

// TestMain moves to a zone with summer time, where local times are not UTC.
func TestMain(m *testing.M) {
	var err error
	if time.Local, err = time.LoadLocation("Europe/Berlin"); err != nil {
		panic(err)
	}
	m.Run()
}

// read returns a file's jobs, and the causes of what was skipped.
func read(content string) (jobs []job.Job, skipped []string, err error) {
	err = Read(strings.NewReader(content), "f", func(j job.Job) error {
		jobs = append(jobs, j)
		return nil
	}, func(cause error) { skipped = append(skipped, cause.Error()) })
	return jobs, skipped, err
}

// readAll is read for a file that has nothing wrong with it.
func readAll(t require.TestingT, content string) []job.Job {
	jobs, skipped, err := read(content)
	require.NoError(t, err, skipped)
	require.Empty(t, skipped)
	return jobs
}

func file(t testing.TB, path string) string {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	if strings.HasSuffix(path, ".gz") {
		unzipped, err := gzip.NewReader(bytes.NewReader(content))
		require.NoError(t, err)
		content, err = io.ReadAll(unzipped)
		require.NoError(t, err)
	}
	return string(content)
}

func zipped(content string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, content)
	_ = w.Close()
	return out.String()
}

// digest words what is known of each job.
func digest(jobs []job.Job) string {
	var all []string
	for _, j := range jobs {
		words := []string{j.ID, string(j.State)}
		add := func(known bool, name string, value any) {
			if known {
				words = append(words, fmt.Sprint(name, "=", value))
			}
		}
		add(j.Cores > 0, "cores", j.Cores)
		add(j.CoresAsked > 0, "asked", j.CoresAsked)
		add(j.GPUs > 0, "gpus", j.GPUs)
		add(j.GPUsUsed.Known, "busy", j.GPUsUsed.Value)
		add(j.Elapsed.Known, "elapsed", float64(j.Elapsed.Value))
		add(j.TimeLimit != 0, "limit", float64(j.TimeLimit))
		add(j.CPU.Known, "cpu", float64(j.CPU.Value))
		add(j.Mem > 0, "mem", j.Mem)
		add(j.MemPeak > 0, "peak", j.MemPeak)
		add(j.MemUneven > 0, "uneven", j.MemUneven)
		add(j.FirstNodeOnly, "measured", "first-node")
		all = append(all, strings.Join(words, " "))
	}
	return strings.Join(all, "; ")
}

func samples(t testing.TB) map[string]string {
	return map[string]string{
		"SWF": swfSample, "fixed-width table": fixedSample, "XML": xmlSample, "Torque's log": torqueLog,
		"parsable table": file(t, "../slurm/testdata/sacct.txt"), "sacct's JSON": newJSON, "PBS's log": file(t, "testdata/accounting.log"),
		"qstat's text": file(t, "../pbs/testdata/array.txt"), "qstat's JSON": file(t, "testdata/array.json"),
		"qstat's broken JSON": file(t, "testdata/invalid-release.json.txt"),
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	endings := func(with string) func(string) string {
		return func(s string) string { return strings.ReplaceAll(s, "\n", with) }
	}
	for how, save := range map[string]func(string) string{
		"gzipped": zipped, "CRLF": endings("\r\n"), "CR": endings("\r"), "trailing blanks": endings("  \n"),
		"gzipped in two parts": func(s string) string { return zipped(s[:100]) + zipped(s[100:]) },
		"byte-order mark":      func(s string) string { return "\ufeff" + s },
		"no last newline":      func(s string) string { return strings.TrimRight(s, "\n") },
		"blank lines around":   func(s string) string { return "\n\n" + s + "\n \n" },
		"after a prompt":       func(s string) string { return "[alice@login ~]$ sacct -P -o JobID,State\n" + s },
		"UTF-16": func(s string) string {
			wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			return wide
		},
	} {
		for format, sample := range samples(t) {
			t.Run(format+" "+how, func(t *testing.T) {
				want := readAll(t, sample)
				require.NotEmpty(t, want)
				assert.Equal(t, want, readAll(t, save(sample)))
			})
		}
	}
}

func TestFilesThatCannotBeUsed(t *testing.T) {
	for _, c := range [][2]string{
		{"", "the file is empty"},
		{zipped(" \n"), "the file is empty"},
		{"\x7fELF\x00\x00", "the file is binary"},
		{"J\x00o\x00b\x00I\x00D\x00", "UTF-16 without a byte-order mark"},
		{"\xfd7zXZ\x00\x00", "unpack it first"},
		{"\x1f\x8b", "the file is cut short"},
		{"Each JobID names a job\n", "its format is unknown"},
		{`{"pbs_version": "23", "nodes": {"n1": {"jobs_run": 1}}}`, "its format is unknown"},
		{"71|alice|COMPLETED\n", "without --noheader"},
		{"User|Elapsed\nalice|00:01:00\n", "no JobID column"},
		{"JobID|Start\n1|03/04/26\n", "none of its records could be read"},
		{newJSON[:500], "the file is cut short"},
		{xmlSample[:100], "the file is cut short"},
	} {
		jobs, _, err := read(c[0])
		assert.Empty(t, jobs)
		require.ErrorContains(t, err, c[1])
		assert.True(t, strings.HasPrefix(err.Error(), "f: "), err)
	}
}

func TestListingsWithoutJobs(t *testing.T) {
	for _, content := range []string{"JobID|State\n", `{"jobs": []}`, `{"pbs_version":"23.06.06"}`, "<Data></Data>", "; UnixStartTime: 1\n"} {
		assert.Empty(t, readAll(t, content), content)
	}
}

type endless byte

func (b endless) Read(p []byte) (int, error) {
	return copy(p, bytes.Repeat([]byte{byte(b)}, len(p))), nil
}

func TestLimits(t *testing.T) {
	require.ErrorContains(t, Read(endless(0), "f", nil, nil), "binary")
	require.ErrorContains(t, Read(endless('x'), "f", nil, nil), "format is unknown")
	huge := strings.Repeat("x", maxRecordSize+1)
	for content, line := range map[string]int{
		"JobID|State\n" + huge + "\n2|FAILED\n":                           2,
		`{"jobs": [{"name": "` + huge + `"}, {"job_id": 2, "time": {}}]}`: 1,
	} {
		jobs, skipped, err := read(content)
		require.NoError(t, err)
		assert.Len(t, jobs, 1)
		assert.Equal(t, []string{fmt.Sprintf("f:%d: the record is longer than the limit of 16 MiB", line)}, skipped)
	}
}

func TestAnErrorFromVisitStopsTheReading(t *testing.T) {
	full := errors.New("the disk is full")
	for format, sample := range samples(t) {
		visits := 0
		err := Read(strings.NewReader(sample), "f", func(job.Job) error { visits++; return full }, nil)
		assert.Same(t, full, err, format)
		assert.Equal(t, 1, visits, format)
	}
}

func TestACutGzipGivesOnlyWholeJobs(t *testing.T) {
	for format, sample := range samples(t) {
		whole, packed := readAll(t, sample), zipped(sample)
		property.Check(t, func(t *rapid.T) {
			jobs, _, err := read(packed[:rapid.IntRange(2, len(packed)-1).Draw(t, "length")])
			require.EqualError(t, err, "f: the file is cut short", format)
			require.LessOrEqual(t, len(jobs), len(whole))
			for i, j := range jobs {
				require.Equal(t, whole[i], j, format)
			}
		})
		jobs, _, _ := read(packed[:len(packed)-4])
		assert.GreaterOrEqual(t, len(jobs), len(whole)-1, format)
	}
}
