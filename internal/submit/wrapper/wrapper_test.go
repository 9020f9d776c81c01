package wrapper

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/config"
	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
	"jobcoach/lint"
)

// TestMain makes the test binary a wrapper when it is called through a link,
// with the fault that FAULT names.
func TestMain(m *testing.M) {
	command := filepath.Base(os.Args[0])
	if strings.HasSuffix(command, ".test") {
		os.Exit(m.Run())
	}
	s := Settings{Dialect: map[string]directive.Dialect{"sbatch": directive.Slurm, "qsub": directive.PBS}[command], Check: lint.Check}
	load := func() Settings { return s }
	var mistake error
	s.Deadline = time.Minute
	switch os.Getenv("FAULT") {
	case "broken settings":
		mistake = errors.New("config.yaml:3: unknown setting")
	case "settings hang":
		s.Sbatch = os.Getenv("REAL")
		load = func() Settings { select {} }
	case "panic":
		s.Reject, s.Check = []string{"crlf"}, func(string, []byte, lint.Options) (lint.Report, error) { panic("bug") }
	case "hang":
		s.Deadline = 10 * time.Millisecond
		s.Check = func(string, []byte, lint.Options) (lint.Report, error) { select {} }
	case "site rejects":
		s.Reject = []string{"memory-without-unit"}
	}
	os.Exit(Submit(command, os.Args[1:], func() (config.Wrapper, error) { return s.Wrapper, mistake }, load))
}

const (
	badScript = "#!/bin/bash\n#SBATCH --mem=4\n./run\n"
	finding   = "[memory-without-unit]"
	// fake logs its call, and shows what it was given.
	fake = "#!/bin/sh\necho call >> calls\nprintf '<%s>' \"$@\"\ncat\nexit 7\n"
)

// submission is a folder with a script, our link and a fake real command.
func submission(t *testing.T, args ...string) *exec.Cmd {
	self, err := os.Executable()
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	require.NoError(t, errors.Join(
		os.Mkdir("ours", 0o700), os.Mkdir("shim", 0o700), os.Mkdir("real", 0o700), os.Symlink(self, "ours/sbatch"),
		os.WriteFile("shim/sbatch", []byte("#!/bin/sh\nexec jobcoach sbatch \"$@\"\n"), 0o700),
		os.Symlink(self, "ours/qsub"), os.WriteFile("real/qsub", []byte(fake), 0o700),
		os.WriteFile("real/sbatch", []byte(fake), 0o700), os.WriteFile("job.sh", []byte(badScript), 0o600),
	))
	cmd := exec.Command("ours/sbatch", args...)
	cmd.Env = []string{"PATH=ours:shim:./ours:real:/usr/bin:/bin"}
	return cmd
}

// submittedOnce runs the wrapper, and returns its two streams.
func submittedOnce(t *testing.T, cmd *exec.Cmd) (stdout, stderr string) {
	var out, errOut strings.Builder
	cmd.Stdout = &out
	if cmd.Stderr == nil {
		cmd.Stderr = &errOut
	}
	require.EqualError(t, cmd.Run(), "exit status 7", errOut.String())
	calls, _ := os.ReadFile("calls")
	assert.Equal(t, "call\n", string(calls))
	return out.String(), errOut.String()
}

func TestEachWayToGiveAScript(t *testing.T) {
	for name, c := range map[string]struct {
		args       []string
		env, stdin string
		stderr     string
	}{
		"file":                 {args: []string{"--parsable", "job.sh", "a b", ""}, stdin: "not ours", stderr: "job.sh:2:9: error:"},
		"stdin":                {args: []string{"-t", "5"}, stdin: badScript, stderr: "stdin:2:9: error:"},
		"stdin, no temp space": {args: []string{"-t5"}, env: "TMPDIR=/nonexistent", stdin: badScript, stderr: finding},
		"stdin, oversized":     {args: []string{"-t5"}, stdin: strings.Repeat("#\n", script.MaxSize), stderr: "larger than its pipe can hold"},
		"wrap":                 {args: []string{"-c8", "--wrap", "gzip big"}, stderr: "[serial-on-many-cores]"},
		"beyond a limit":       {args: []string{"-t5"}, stdin: "#!/bin/sh\n" + strings.Repeat("true\n", 3000), stderr: "stdin: not fully checked"},
		"binary":               {args: []string{"/bin/sh"}, stderr: "this is a binary file"},
		"broken settings":      {args: []string{"job.sh"}, env: "FAULT=broken settings", stderr: "config.yaml:3"},
		"command line wins":    {args: []string{"--mem=4G", "job.sh"}},
		"missing":              {args: []string{"absent.sh"}},
		"help":                 {args: []string{"--help"}, stdin: badScript},
		"panic":                {args: []string{"-t5"}, env: "FAULT=panic", stdin: badScript, stderr: "was not checked"},
		"missed deadline":      {args: []string{"-t5"}, env: "FAULT=hang", stdin: badScript, stderr: "did not finish within 10ms"},
		"settings hang":        {args: []string{"--mem=4G", "job.sh"}, env: "FAULT=settings hang", stderr: "was not checked"},
	} {
		t.Run(name, func(t *testing.T) {
			cmd := submission(t, c.args...)
			cmd.Env, cmd.Stdin = append(cmd.Env, c.env), strings.NewReader(c.stdin)
			stdout, stderr := submittedOnce(t, cmd)
			assert.True(t, stdout == "<"+strings.Join(c.args, "><")+">"+c.stdin, "%.100s", stdout)
			assert.Contains(t, stderr, c.stderr)
			assert.Equal(t, c.stderr == "", stderr == "", stderr)
		})
	}
}

func TestStdinOfEachKindIsCheckedAndLeftWhole(t *testing.T) {
	long := badScript + strings.Repeat("# padding\n", 10_000)
	for name, open := range map[string]func(t *testing.T) *os.File{
		"a file, from its offset": func(t *testing.T) *os.File {
			require.NoError(t, os.WriteFile("input", []byte("read already\n"+long), 0o600))
			file, err := os.Open("input")
			require.NoError(t, err)
			_, err = file.Seek(int64(len("read already\n")), io.SeekStart)
			require.NoError(t, err)
			return file
		},
		"a pipe":   func(t *testing.T) *os.File { return filled(t, pipe(t), long) },
		"a socket": func(t *testing.T) *os.File { return filled(t, socketPair(t), long) },
	} {
		t.Run(name, func(t *testing.T) {
			cmd := submission(t, "-t5")
			stdin := open(t)
			defer stdin.Close()
			cmd.Stdin = stdin
			stdout, stderr := submittedOnce(t, cmd)
			assert.True(t, stdout == "<-t5>"+long, "%.100s", stdout)
			assert.Contains(t, stderr, finding)
		})
	}
}

func pipe(t *testing.T) (ends [2]int) {
	require.NoError(t, syscall.Pipe(ends[:]))
	return ends
}

func socketPair(t *testing.T) [2]int {
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	require.NoError(t, err)
	return ends
}

// filled returns the end to read. The content may be more than a pipe holds at first.
func filled(t *testing.T, ends [2]int, content string) *os.File {
	syscall.CloseOnExec(ends[1])
	go func() {
		writer := os.NewFile(uintptr(ends[1]), "writer")
		defer writer.Close()
		_, err := writer.WriteString(content)
		assert.NoError(t, err)
	}()
	return os.NewFile(uintptr(ends[0]), "reader")
}

func TestSilentWhenAProgramReadsBothStreams(t *testing.T) {
	out, _ := submission(t, "job.sh").CombinedOutput()
	assert.Equal(t, "<job.sh>", string(out))
}

func TestAClosedStderrStillSubmits(t *testing.T) {
	cmd := submission(t, "job.sh")
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	require.NoError(t, reader.Close())
	defer writer.Close()
	cmd.Stderr = writer
	submittedOnce(t, cmd)
}

func TestAPipeIsLeftForTheRealCommand(t *testing.T) {
	cmd := submission(t, "fifo")
	require.NoError(t, syscall.Mkfifo("fifo", 0o600))
	_, stderr := submittedOnce(t, cmd)
	assert.Empty(t, stderr)
}

func TestItNeverFindsItself(t *testing.T) {
	cmd := submission(t, "job.sh")
	cmd.Env = []string{"PATH=ours:shim"}
	out, err := cmd.CombinedOutput()
	require.EqualError(t, err, "exit status 127")
	assert.Contains(t, string(out), "the real sbatch is not on PATH, so nothing was submitted")
}

func TestQsub(t *testing.T) {
	const bad = "#PBS -l select=1:mem=4\n"
	for name, c := range map[string]struct {
		args   []string
		stderr string
	}{
		"stdin":        {[]string{"-N", "fit"}, finding},
		"dash":         {[]string{"-"}, finding},
		"command line": {[]string{"-l", "select=1:mem=4gb", "-"}, ""},
		"interactive":  {[]string{"-I"}, ""},
		"program":      {[]string{"--", "job.sh"}, ""},
		"a shell":      {[]string{"-I", "-l", "select=1:mem=4"}, "qsub (as submitted): error: mem=4"},
		"a command":    {[]string{"-l", "select=1:ncpus=8", "--", "gzip", "a b"}, "[serial-on-many-cores]"},
		"a wide shell": {[]string{"-I", "-l", "select=2:ncpus=8:ngpus=1:mem=4gb"}, ""},
		"version":      {[]string{"--version"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			cmd := submission(t, c.args...)
			cmd.Path, cmd.Args[0], cmd.Stdin = "ours/qsub", "qsub", strings.NewReader(bad)
			stdout, stderr := submittedOnce(t, cmd)
			assert.Equal(t, "<"+strings.Join(c.args, "><")+">"+bad, stdout)
			assert.Contains(t, stderr, c.stderr)
			assert.Equal(t, c.stderr == "", stderr == "", stderr)
		})
	}
}

func TestOnlyTheSitesChoiceRejects(t *testing.T) {
	cmd := submission(t, "job.sh")
	cmd.Env = append(cmd.Env, "FAULT=site rejects")
	out, err := cmd.CombinedOutput()
	require.EqualError(t, err, "exit status 1")
	assert.Contains(t, string(out), "not submitted: this site rejects memory-without-unit")
	assert.NoFileExists(t, "calls")

	cmd = submission(t, "--mem=4G", "--wrap", "sleep infinity")
	cmd.Env = append(cmd.Env, "FAULT=site rejects")
	_, stderr := submittedOnce(t, cmd)
	assert.Contains(t, stderr, "this is only advice")
}

func TestASiteFileThatHangsDoesNotChangeTheRealCommand(t *testing.T) {
	cmd := submission(t, "job.sh")
	require.NoError(t, os.Rename("real/sbatch", "real/chosen"))
	require.NoError(t, os.WriteFile("real/sbatch", []byte("#!/bin/sh\nexit 9\n"), 0o700))
	cmd.Env = append(cmd.Env, "FAULT=settings hang", "REAL=real/chosen")
	submittedOnce(t, cmd)
}
