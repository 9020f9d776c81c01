package wrapper

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"jobcoach/internal/script"
)

// input is a script that came on stdin.
type input struct {
	source []byte
	err    error
	// owed was read from stdin and could not be put back.
	owed []byte
}

// takeStdin reads the script, and leaves stdin ready to give it again.
func takeStdin() input {
	if term.IsTerminal(syscall.Stdin) {
		return input{} // someone is typing, and should be talking to the real command
	}
	source, err := io.ReadAll(io.LimitReader(os.Stdin, script.MaxSize+1))
	switch {
	case len(source) > script.MaxSize:
		return input{err: script.ErrTooLarge, owed: source}
	case err != nil || refill(source) != nil:
		return input{source: source, err: err, owed: source}
	}
	return input{source: source}
}

// refill makes stdin a nameless file that holds the script.
func refill(source []byte) error {
	file, err := os.CreateTemp("", "jobcoach")
	if err != nil {
		return err
	}
	defer file.Close()
	if err := os.Remove(file.Name()); err != nil {
		return err
	}
	if _, err := file.WriteAt(source, 0); err != nil {
		return err
	}
	return unix.Dup2(int(file.Fd()), syscall.Stdin)
}

// handOver becomes the real command, unless that has to be fed its stdin.
func (in input) handOver(program string, argv []string) int {
	var err error
	if len(in.owed) == 0 {
		// Shells run an executable that has no #! line as a script.
		if err = syscall.Exec(program, argv, os.Environ()); errors.Is(err, syscall.ENOEXEC) {
			err = syscall.Exec("/bin/sh", append([]string{"sh", program}, argv[1:]...), os.Environ())
		}
	} else {
		cmd := &exec.Cmd{Path: program, Args: argv, Stdout: os.Stdout, Stderr: os.Stderr}
		var feed io.WriteCloser
		if feed, err = cmd.StdinPipe(); err == nil {
			err = cmd.Start()
		}
		if err == nil {
			go func() {
				_, _ = io.Copy(feed, io.MultiReader(bytes.NewReader(in.owed), os.Stdin))
				_ = feed.Close()
			}()
			return follow(cmd)
		}
	}
	fmt.Fprintf(os.Stderr, "jobcoach: cannot run %s, so nothing was submitted: %v\n", program, err)
	return 126
}

// follow passes signals on, and returns the status that a shell would report.
func follow(cmd *exec.Cmd) int {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	go func() {
		for s := range signals {
			_ = cmd.Process.Signal(s)
		}
	}()
	_ = cmd.Wait()
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return cmd.ProcessState.ExitCode()
}
