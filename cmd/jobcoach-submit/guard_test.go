//go:build linux && (amd64 || arm64)

package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/submit/install"
)

const (
	finding = "[memory-without-unit]"
	// job is run by the real command, which is a shell. It needs no second process.
	job = "#!/bin/bash\n#SBATCH --mem=4 -o /dev/null\necho submitted \"$@\"\nexit 7\n"
)

// site has an installed wrapper in ours, and a real sbatch in real. Any user may run them.
type site struct {
	t    *testing.T
	root string
}

func newSite(t *testing.T, buildFlags ...string) site {
	root, err := os.MkdirTemp("", "jobcoach-guard")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(root)) })
	for _, folder := range []string{"", "/ours", "/real"} {
		require.NoError(t, os.MkdirAll(root+folder, 0o755))
		require.NoError(t, os.Chmod(root+folder, 0o755))
	}
	out, err := exec.Command("go", append(append([]string{"build", "-race=false", "-buildvcs=false", "-o", root}, buildFlags...), ".")...).CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.NoError(t, exec.Command(root+"/jobcoach-submit", install.WrapperCommand, root+"/ours/sbatch").Run())
	s := site{t, root}
	s.write("job.sh", job)
	s.configure("")
	return s
}

func (s site) write(name, content string) {
	require.NoError(s.t, os.WriteFile(filepath.Join(s.root, name), []byte(content), 0o755))
	require.NoError(s.t, os.Chmod(filepath.Join(s.root, name), 0o755))
}

func (s site) configure(more string) { s.write("config.yaml", "wrapper:\n  deadline: 1m\n"+more) }

// realIs makes a program the real command. One that passes for Slurm's own runs beside the check.
func (s site) realIs(name string, isSlurms bool) {
	path, err := exec.LookPath(name)
	require.NoError(s.t, err)
	program, err := os.ReadFile(path)
	require.NoError(s.t, err)
	if isSlurms {
		program = append(program, "\x00slurm_submit_batch_job\x00"...)
	}
	s.write("real/sbatch", string(program))
}

// command runs a line of bash as a user whom ulimit -u binds.
func (s site) command(line string) *exec.Cmd {
	cmd := exec.CommandContext(s.t.Context(), "/bin/bash", "--norc", "-c", line)
	cmd.Dir = s.root
	cmd.Env = []string{"PATH=" + s.root + "/ours:" + s.root + "/real", "JOBCOACH_CONFIG=config.yaml"}
	if os.Geteuid() == 0 {
		const unused = 61234
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: unused, Gid: unused}}
	}
	return cmd
}

func (s site) run(line, stdin string) (stdout, stderr string, status int) {
	var out, errs strings.Builder
	cmd := s.command(line)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &out, &errs
	_ = cmd.Run() // The status tells.
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

func TestTheInstalledWrapper(t *testing.T) {
	built := newSite(t)
	for order, isBeside := range map[string]bool{"after the check": false, "beside the check": true} {
		for name, test := range map[string]func(site, bool){
			"submits under any limit":       submitsUnderAnyLimit,
			"checks whatever Go is told":    checksWhateverGoIsTold,
			"hands over the process as is":  handsOverTheProcess,
			"ends as the real command does": endsAsTheRealCommandDoes,
			"follows the settings":          followsTheSettings,
		} {
			t.Run(order+"/"+name, func(t *testing.T) {
				s := site{t, built.root}
				s.configure("")
				s.realIs("sh", isBeside)
				test(s, isBeside)
			})
		}
	}
}

func submitsUnderAnyLimit(s site, _ bool) {
	limits := []string{"-v 65536", "-v 524288", "-v 800000", "-v 1300000", "-d 65536", "-s 128", "-f 0", "-n 12"}
	for processes := 1; processes <= 9; processes++ {
		limits = append(limits, fmt.Sprint("-u ", processes))
	}
	for _, limit := range limits {
		for _, args := range []string{"job.sh a", "-s a"} {
			stdout, stderr, status := s.run("ulimit "+limit+"; exec sbatch "+args, job)
			assert.Equal(s.t, []any{"submitted a\n", 7}, []any{stdout, status}, "%s, %s: %s", limit, args, stderr)
			assert.NotRegexp(s.t, `fatal|runtime|goroutine`, stderr, limit)
		}
	}
	for _, streams := range []string{"<&-", "2>&-", "<&- 2>&-"} {
		stdout, _, status := s.run("exec sbatch job.sh a "+streams, "")
		assert.Equal(s.t, []any{"submitted a\n", 7}, []any{stdout, status}, streams)
	}
}

func checksWhateverGoIsTold(s site, _ bool) {
	for _, variable := range []string{"A=1", "GOMEMLIMIT=8G", "GOMEMLIMIT=1", "GODEBUG=inittrace=1,fips140=nonsense", "GOMAXPROCS=1000000000", "GOGC=0", "GOTRACEBACK=crash"} {
		stdout, stderr, status := s.run(variable+" exec sbatch job.sh 'a  b' ''", "")
		assert.Equal(s.t, []any{"submitted a  b \n", 7}, []any{stdout, status}, variable)
		assert.Regexp(s.t, `^job.sh:2:9: error: `, stderr, variable)
		assert.Equal(s.t, 1, strings.Count(stderr, finding), variable)
	}
}

func handsOverTheProcess(s site, isBeside bool) {
	s.realIs("cat", isBeside)
	const setUp = `trap '' HUP INT QUIT PIPE TERM USR1 XFSZ; ulimit -Sn 300; umask 027; module() { :; }; export -f module; export GOGC=x; `
	const args = " job.sh - /proc/self/environ /proc/self/limits /proc/self/status"
	varies := regexp.MustCompile(`(?s)\x00_=[^\x00]*|Name:.*?\n|(Tgid|Ngid):.*?SigBlk|SigCgt:.*`)
	for _, more := range []string{"", "trap '' CHLD; ", "ulimit -v 524288; "} {
		want, _, _ := s.run(setUp+more+"exec real/sbatch"+args, "input")
		got, _, _ := s.run(setUp+more+"exec sbatch"+args, "input")
		require.Regexp(s.t, `(?s)input.*BASH_FUNC_module%%=.*Umask:\s+0027.*SigIgn:\s+0*[1-9a-f]`, got)
		assert.Equal(s.t, varies.ReplaceAllString(want, ""), varies.ReplaceAllString(got, ""), more)
	}
}

func endsAsTheRealCommandDoes(s site, isBeside bool) {
	s.write("dies.sh", "#!/bin/sh\nkill -USR1 $$\n")
	assert.EqualError(s.t, s.command("exec sbatch dies.sh").Run(), "signal: user defined signal 1")

	s.write("waits.sh", "#!/bin/sh\necho $$\nread -r line\n")
	cmd := s.command("exec sbatch waits.sh")
	stdin, keptOpen, err := os.Pipe()
	require.NoError(s.t, err)
	defer stdin.Close()
	defer keptOpen.Close()
	cmd.Stdin = stdin
	stdout, err := cmd.StdoutPipe()
	require.NoError(s.t, err)
	require.NoError(s.t, cmd.Start())
	pid, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(s.t, err)
	if !isBeside {
		assert.Equal(s.t, fmt.Sprintln(cmd.Process.Pid), pid)
	}
	require.NoError(s.t, cmd.Process.Signal(syscall.SIGTERM))
	// The pipe ends only once the real command has.
	_, err = io.ReadAll(stdout)
	require.NoError(s.t, err)
	assert.EqualError(s.t, cmd.Wait(), "signal: terminated")
}

func followsTheSettings(s site, _ bool) {
	s.configure("lint: {reject: [memory-without-unit]}\n")
	stdout, stderr, status := s.run("exec sbatch job.sh", "")
	assert.Equal(s.t, []any{"", 1}, []any{stdout, status})
	assert.Contains(s.t, stderr, "not submitted: this site rejects memory-without-unit")

	// The guard does not see this key, so the job may go first. The user must be told what happened.
	s.configure(`lint: {"\x72eject": [memory-without-unit]}` + "\n")
	stdout, stderr, _ = s.run("exec sbatch job.sh", "")
	assert.Equal(s.t, stdout == "", strings.Contains(stderr, "not submitted"), "%s%s", stdout, stderr)

	s.write("real/chosen", "echo chosen \"$@\"\n")
	s.configure("  sbatch: real/chosen\n")
	for _, limit := range []string{"", "ulimit -v 524288; "} {
		stdout, _, _ = s.run(limit+"exec sbatch job.sh", "")
		assert.Equal(s.t, "chosen job.sh\n", stdout, limit)
	}
}

func TestWithoutGoItStillSkipsItsCopies(t *testing.T) {
	s := newSite(t, "-ldflags=-s -w -E jobcoach/internal/submit/guard.entry")
	target, err := os.Readlink(s.root + "/ours/sbatch")
	require.NoError(t, err, "a build like the packages' needs no copy")
	program, err := os.ReadFile(target)
	require.NoError(t, err)
	for name, content := range map[string]string{"copy": string(program), "shim": "#!/bin/sh\nexec jobcoach sbatch \"$@\"\n"} {
		require.NoError(t, os.Mkdir(filepath.Join(s.root, name), 0o755))
		s.write(name+"/sbatch", content)
	}
	s.realIs("sh", false)
	for _, path := range []string{"ours:copy:shim:real", "real:ours:copy"} {
		stdout, stderr, _ := s.run("ulimit -v 524288; PATH="+path+" exec ours/sbatch job.sh", "")
		assert.Equal(t, []string{"submitted\n", ""}, []string{stdout, stderr}, path)
	}
	_, stderr, status := s.run("ulimit -v 524288; PATH=ours:copy:shim exec sbatch job.sh", "")
	assert.Equal(t, 127, status)
	assert.Contains(t, stderr, "the real sbatch is not on PATH, so nothing was submitted")
}
