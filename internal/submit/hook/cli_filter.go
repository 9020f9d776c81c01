package hook

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"jobcoach/internal/script/directive"
	"jobcoach/internal/submit"
	"jobcoach/internal/submit/wrapper"
)

// cli_filter.lua has the same two numbers.
const (
	rejectedStatus = 77
	usersStderr    = 3
)

// cliFilter checks the running sbatch, salloc or srun that has a pid. Its last words are the command to run.
func (c Call) cliFilter(client, commandWords, pid string) (status int, _ error) {
	argv, argvErr := readList(filepath.Join("/proc", pid, "cmdline"))
	env, envErr := readList(filepath.Join("/proc", pid, "environ"))
	words, wordsErr := strconv.Atoi(commandWords)
	if err := errors.Join(argvErr, envErr, wordsErr); err != nil {
		return 0, err
	}
	adoptEnvironment(client, env)
	args := argv[1:]
	load := func() wrapper.Settings { return submit.OwnCheck(c.configFile, "sbatch") }
	open := func(s wrapper.Settings) func() wrapper.Submission {
		return func() wrapper.Submission {
			if client == "sbatch" {
				return wrapper.FromCommandLine(directive.ParseArgs(directive.Slurm, args, s.Plugins), args)
			}
			return fromAllocation(client, args, words)
		}
	}
	if wrapper.Advise(takeStderr(), "", load, open) {
		return rejectedStatus, nil
	}
	return 0, nil
}

// takeStderr keeps the stream from a refresh in the background, whose caller would wait for its end.
func takeStderr() *os.File {
	syscall.CloseOnExec(usersStderr)
	return os.NewFile(usersStderr, "stderr")
}

func readList(path string) ([]string, error) {
	content, err := os.ReadFile(path)
	return strings.Split(strings.TrimSuffix(string(content), "\x00"), "\x00"), err
}

// adoptEnvironment brings back what the shell has dropped, and gives salloc's and srun's variables sbatch's names.
func adoptEnvironment(client string, env []string) {
	prefix := map[string]string{"sbatch": "SBATCH_", "salloc": "SALLOC_", "srun": "SLURM_"}[client]
	os.Clearenv()
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		option, isOwn := strings.CutPrefix(name, prefix)
		if isOwn {
			_ = os.Setenv("SBATCH_"+option, value)
		}
		if !strings.HasPrefix(name, "SBATCH_") {
			_ = os.Setenv(name, value) // A name that Go refuses is none that a rule reads.
		}
	}
}
