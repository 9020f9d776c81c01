package mail

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	gomail "github.com/wneessen/go-mail"

	"jobcoach/internal/text"
)

// Transport hands one message over, under a name that is the same at each try.
type Transport func(ctx context.Context, name string, m *gomail.Msg) error

// Discard is the Transport of a dry run.
func Discard(context.Context, string, *gomail.Msg) error { return nil }

// rejected is a failure of one message, after which others can still go.
type rejected struct {
	error
	permanent bool
}

// Transport returns the way to the configured destination, or nil if there is none.
func (c Route) Transport() (Transport, error) {
	switch c.URL.Scheme {
	case "":
		return nil, nil
	case "file":
		return toFolder(c.URL.Path), nil
	case "sendmail":
		return c.toSendmail(), nil
	}
	return c.toServer()
}

// toFolder writes whole files only, for whatever watches the folder.
func toFolder(folder string) Transport {
	return func(_ context.Context, name string, m *gomail.Msg) error {
		var message bytes.Buffer
		if _, err := m.WriteTo(&message); err != nil {
			return err
		}
		if err := os.MkdirAll(folder, 0o750); err != nil {
			return err
		}
		partial := filepath.Join(folder, "."+name+".tmp")
		if err := os.WriteFile(partial, message.Bytes(), 0o640); err != nil {
			return errors.Join(err, os.RemoveAll(partial))
		}
		return os.Rename(partial, filepath.Join(folder, name+".eml"))
	}
}

func sendmailPath(named string) string {
	onPath, _ := exec.LookPath("sendmail")
	return cmp.Or(named, onPath, gomail.SendmailPath)
}

// toSendmail goes by the exit status, where the library's own call would take
// a mere warning on stderr for a failure, and send the mail again.
func (c Route) toSendmail() Transport {
	return func(ctx context.Context, _ string, m *gomail.Msg) error {
		var message bytes.Buffer
		if _, err := m.WriteTo(&message); err != nil {
			return err
		}
		ctx, cancel := c.limitMessage(ctx)
		defer cancel()
		cmd := exec.CommandContext(ctx, sendmailPath(c.URL.Path), "-oi", "-t")
		cmd.Stdin = bytes.NewReader(bytes.ReplaceAll(message.Bytes(), []byte("\r\n"), []byte("\n")))
		cmd.WaitDelay = time.Second
		out, err := cmd.CombinedOutput()
		if err == nil || errors.Is(err, exec.ErrWaitDelay) {
			return nil
		}
		if ctx.Err() != nil {
			return fmt.Errorf("%s: %w", cmd.Path, context.Cause(ctx))
		}
		err = fmt.Errorf("%s: %w %s", cmd.Path, err, text.Clip(string(bytes.TrimSpace(out)), 200))
		const noSuchUser = 67 // EX_NOUSER
		if cmd.ProcessState.ExitCode() == noSuchUser {
			return rejected{err, true}
		}
		return err
	}
}
