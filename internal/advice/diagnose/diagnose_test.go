package diagnose

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"
	"pgregory.net/rapid"

	"jobcoach/internal/job"
	"jobcoach/internal/site"
	"jobcoach/internal/testutil/property"
	"jobcoach/internal/text"
)

// labelledLogs are named NAME.CAUSE. Those in testdata/real are from BenchmarkFailures in test/experiments.
func labelledLogs(t testing.TB) []txtar.File {
	written, err := txtar.ParseFile("testdata/written.txtar")
	require.NoError(t, err)
	paths, _ := filepath.Glob("testdata/real/*.log")
	require.NotEmpty(t, paths)
	for _, path := range paths {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		written.Files = append(written.Files, txtar.File{Name: strings.TrimSuffix(path, ".log"), Data: content})
	}
	return written.Files
}

func labelOf(f txtar.File) job.Cause { return job.Cause(filepath.Ext(f.Name)[1:]) }

func ofText(log string) job.Failure {
	e, _ := ExcerptOf(strings.NewReader(log), int64(len(log)))
	return OfLog(e, nil)
}

func TestEachLogGetsItsCause(t *testing.T) {
	for _, f := range labelledLogs(t) {
		got := ofText(string(f.Data))
		assert.Equal(t, labelOf(f), got.Cause, "%s: %q", f.Name, got.Evidence)
		assert.True(t, got.Cause == job.CauseUnknown || len(got.Evidence) > 0, f.Name)
	}
}

const epilogue = `
------------------------------------------------------------
Resource usage on 2024-01-01 10:00:00
Job ID: 4411
Cores per node: 4
CPU Efficiency: 81.20% of 00:10:00 core-walltime
Memory Utilized: 1.20 GB
Job finished at Mon Jan  1 10:00:00 UTC 2024
`

func TestHowALogIsWrittenDoesNotChangeItsCause(t *testing.T) {
	eachLine := func(format string) func(string) string {
		return func(log string) (changed string) {
			for line := range strings.Lines(log) {
				changed += fmt.Sprintf(format, strings.TrimSuffix(line, "\n"))
			}
			return changed
		}
	}
	for name, change := range map[string]func(string) string{
		"Windows' line endings": eachLine("%s\r\n"),
		"colours":               eachLine("\x1b[1;31m%s\x1b[0m\n"),
		"srun's labels":         eachLine(" 12: %s\n"),
		"a site's summary":      func(log string) string { return log + epilogue },
		"binary bytes":          func(log string) string { return "\x00\x00\x00\x89\xff\xfe\x01\n" + log },
		"a progress bar": func(log string) string {
			return strings.Repeat("\r 41%|████  | 41/100 [00:10<00:14]", 200) + "\n" + log
		},
	} {
		for _, f := range labelledLogs(t) {
			assert.Equal(t, labelOf(f), ofText(change(string(f.Data))).Cause, "%s with %s", f.Name, name)
		}
	}
}

func TestBothEndsOfALongLogAreRead(t *testing.T) {
	const module = "Lmod has detected the following error: The following module(s) are unknown: \"r/9\"\n"
	work := strings.Repeat("step 1 loss 0.5\n", 400_000)
	assert.Equal(t, job.CauseDiskFull, ofText(module+work+"cp: No space left on device\n").Cause)
	assert.Equal(t, job.CauseUnknown, ofText(module+work).Cause)
	assert.Equal(t, job.CauseMissingModule, ofText(module+strings.Repeat("sh: line 4: Rscript: command not found\n", 100_000)).Cause)
	assert.Equal(t, job.CauseCrash, ofText(strings.Repeat(".", 9<<20)+"Segmentation fault (core dumped)\n").Cause)
}

func TestAStreamGivesTheSameExcerptAsAFile(t *testing.T) {
	for _, size := range []int{0, 1, HeadSize + TailSize, HeadSize + TailSize + 1, 20 << 20} {
		content := make([]byte, size)
		for i := range content {
			content[i] = byte(i % 251)
		}
		ofFile, err := ExcerptOf(bytes.NewReader(content), int64(size))
		require.NoError(t, err)
		ofStream, err := ExcerptOfStream(bytes.NewBuffer(content))
		require.NoError(t, err)
		assert.True(t, bytes.Equal(ofFile.Head, ofStream.Head) && bytes.Equal(ofFile.Tail, ofStream.Tail), size)
	}
}

func TestEvidenceHasTheUsersOwnLineAndNoSecret(t *testing.T) {
	f := ofText(`Traceback (most recent call last):
  File "/home/a/get.py", line 4, in <module>
    fetch(url)
  File "/env/lib/python3.11/site-packages/requests/models.py", line 1021, in raise_for_status
    raise HTTPError(message)
requests.exceptions.HTTPError: 401 for url: https://example.org/data?api_key=Zx81Qp77Lm20` + "\x07\n")
	assert.Equal(t, []string{`File "/home/a/get.py", line 4, in <module>`, "requests.exceptions.HTTPError: 401 for url: https://example.org/data?api_key=[removed]"}, f.Evidence)

	const token = "hf_abcdefghijklmnopqrstuvwxyz0123456789"
	for _, log := range []string{"line 3: " + token + ": command not found", "ValueError: " + strings.Repeat("x ", 65) + token + strings.Repeat(" y", 2000)} {
		assert.NotContains(t, fmt.Sprint(ofText(log)), "abcdef")
	}
	key := "-----BEGIN PRIVATE KEY-----\n" + strings.Repeat("MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7abcdef\n", 20) + "-----END PRIVATE KEY-----\n"
	assert.NotContains(t, fmt.Sprint(OfJob(&job.Job{State: job.Failed}, []Excerpt{{Head: []byte(key)}}, nil)), "abcdef")
}

func TestTwoLogsAndTheEndingAreJoined(t *testing.T) {
	const work = "epoch 1 loss 2\nepoch 2 loss 1\nepoch 3 loss 1\nepoch 4 loss 1\nepoch 5 loss 1\n"
	for _, c := range []struct {
		state          job.State
		stderr, stdout string
		cause          job.Cause
		log            string
	}{
		{job.Failed, "srun: error: n1: task 0: Exited with exit code 1", "ERROR: Lost atoms: original 9 current 8 (src/thermo.cpp:488)", job.CauseException, "out"},
		{job.Failed, "line 3: gmx: command not found", "ERROR: Unable to locate a modulefile for 'gromacs'", job.CauseMissingModule, "out"},
		{job.Failed, "", "Fortran runtime error: Cannot open file 'a': No such file or directory\n" + work, job.CauseFileNotFound, "out"},
		{job.Completed, "cp: cannot stat 'old': No such file or directory", work, job.CauseUnknown, "err"},
		{job.Completed, "ZeroDivisionError: division by zero", work, job.CauseException, "err"},
		{job.Completed, "slurmstepd: error: *** JOB 1 ON n1 CANCELLED AT 2024-01-01T00:00:00 DUE TO JOB REQUEUE ***", "", job.CauseUnknown, "err"},
	} {
		f := OfJob(&job.Job{State: c.state}, []Excerpt{{Path: "err", Head: []byte(c.stderr)}, {Path: "out", Head: []byte(c.stdout)}}, nil)
		assert.Equal(t, []any{c.cause, c.log}, []any{f.Cause, f.Log}, c.stderr)
	}
}

func TestASiteAddsAndSilencesSignatures(t *testing.T) {
	added := []site.Signature{
		{Pattern: `lfs: project (\w+) is over its limit`, Cause: job.CauseDiskFull, Fix: "Run myquota."},
		{Pattern: `^prolog: `, Harmless: true},
	}
	d := ExplainLog(OfLog(Excerpt{Head: []byte("lfs: project bio is over its limit")}, added), added)
	assert.Equal(t, []any{job.CauseDiskFull, "Run myquota."}, []any{d.Cause, d.Fix})
	assert.Equal(t, job.CauseUnknown, OfLog(Excerpt{Head: []byte("prolog: /x: Permission denied")}, added).Cause)
}

func TestTheTablesAreSound(t *testing.T) {
	for _, i := range builtIn().uncued {
		assert.Regexp(t, `^\^`, builtIn().signatures[i].pattern, "it is tried on every line, so it must fail at once")
	}
	ids := map[string]bool{"log-folder": true, "log-not-opened": true, "exit-127": true}
	for _, s := range builtIn().signatures {
		regexp.MustCompile(s.pattern)
		assert.True(t, s.role == harmless || slices.Contains(job.Causes, s.cause), s.pattern)
		ids[s.id] = true
	}
	for id := range signatureWordings {
		assert.True(t, ids[id], id)
	}
	for _, cause := range job.Causes {
		assert.NotEmpty(t, causeWordings[cause].meaning, cause)
	}
}

func checkSafe(t require.TestingT, log []byte) {
	f := OfJob(&job.Job{State: job.Failed}, []Excerpt{{Head: log}}, nil)
	require.Contains(t, job.Causes, f.Cause)
	require.LessOrEqual(t, len(f.Evidence), maxEvidenceLines)
	for _, line := range append(f.Evidence, ExplainLog(f, nil).Meaning) {
		require.True(t, utf8.ValidString(line))
		require.Equal(t, line, text.Visible(line))
	}
}

func TestAnyMixOfLinesGivesSafeEvidence(t *testing.T) {
	var lines []string
	for _, f := range labelledLogs(t) {
		lines = slices.AppendSeq(lines, strings.Lines(string(f.Data)))
	}
	property.Check(t, func(t *rapid.T) {
		checkSafe(t, []byte(strings.Join(rapid.SliceOf(rapid.OneOf(rapid.SampledFrom(lines), rapid.String())).Draw(t, "lines"), "")))
	})
}

func FuzzLog(f *testing.F) {
	for _, log := range labelledLogs(f)[:20] {
		f.Add(log.Data)
	}
	f.Fuzz(func(t *testing.T, log []byte) { checkSafe(t, log) })
}
