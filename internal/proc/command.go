// Package proc runs other programs: never through a shell, and
// never without a time limit.
package proc

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"jobcoach/internal/text"
)

// defaultTimeout outlasts the retries of Slurm's own clients, so that their
// account of a failure is the one shown.
const defaultTimeout = time.Minute

// Command is one call of a program.
type Command struct {
	Name string
	Args []string
	// Env is added to our environment, from which names that start with one of
	// Unset are dropped.
	Env, Unset []string
	// As runs the program with another user's rights and a bare environment.
	As      *syscall.Credential
	Stdin   string
	Timeout time.Duration
}

// Output is what a program printed, also if it failed.
type Output struct {
	Stdout, Stderr string
}

// Runner runs a command. Tests put recorded output behind it.
type Runner func(context.Context, Command) (Output, error)

// Run is the real Runner.
func Run(ctx context.Context, c Command) (Output, error) {
	timeout := cmp.Or(c.Timeout, defaultTimeout)
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(limited, c.Name, c.Args...)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second
	cmd.Env = c.environment()
	if c.Stdin != "" {
		cmd.Stdin = strings.NewReader(c.Stdin)
	}
	// Its own group keeps Ctrl-C from cutting a restart short.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: c.As}
	dieWithParent(cmd.SysProcAttr)
	if c.As != nil {
		cmd.Dir = "/"
	}
	err := cmd.Run()

	out := Output{stdout.String(), stderr.String()}
	switch {
	case err == nil:
		return out, nil
	case errors.Is(err, exec.ErrNotFound):
		return out, fmt.Errorf("%s is not on PATH; run this on a machine of the cluster: %w", c.Name, exec.ErrNotFound)
	case ctx.Err() != nil:
		return out, fmt.Errorf("%s was cut short: %w", c.Name, ctx.Err())
	case limited.Err() != nil:
		return out, fmt.Errorf("%s gave no answer within %s; the scheduler may be down or overloaded", c.Name, timeout)
	case out.Complaint() != "":
		return out, fmt.Errorf("%s failed: %s", c.Name, out.Complaint())
	}
	return out, fmt.Errorf("%s failed: %w", c.Name, err)
}

func (c Command) environment() []string {
	if c.As != nil {
		return []string{"PATH=/usr/bin:/bin", "LC_ALL=C"}
	}
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return slices.ContainsFunc(c.Unset, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
	})
	return append(env, c.Env...)
}

// Complaint returns stderr as one short line.
func (o Output) Complaint() string {
	lines := slices.Compact(strings.Split(strings.TrimSpace(o.Stderr), "\n"))
	return text.Clip(text.Visible(strings.Join(lines, "; ")), 400)
}
