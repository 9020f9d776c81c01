package mail

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"jobcoach/internal/config"
)

// Try goes as far as it can without sending, through TLS and the password. With an
// address, it sends a mail there.
func (c Route) Try(ctx context.Context, to string) error {
	switch {
	case to != "":
		const body = "This is a trial from jobcoach doctor. Mail works."
		transport, err := c.Transport()
		if err != nil {
			return err
		}
		sender := Sender{Renderer: &Renderer{config: c}, Transport: transport, Now: time.Now}
		return sender.sendTo(ctx, "trial-"+rand.Text(), Email{Subject: "A trial from jobcoach", Text: body + "\n", HTML: "<p>" + body + "</p>"}, to)
	case c.URL.Scheme == "sendmail":
		_, err := exec.LookPath(sendmailPath(c.URL.Path))
		return err
	case c.URL.Scheme == "file":
		return canCreate(c.URL.Path)
	}
	return c.checkServer(ctx)
}

func canCreate(folder string) error {
	err := unix.Access(folder+"/.", unix.W_OK)
	if parent := filepath.Dir(folder); errors.Is(err, fs.ErrNotExist) && parent != folder {
		return canCreate(parent)
	} else if err != nil {
		return fmt.Errorf("%s: %w", folder, err)
	}
	return nil
}

// TryDirectory looks a user up, who need not be there.
func TryDirectory(d *config.Directory, user string) error {
	_, err := searchDirectory(d, user)
	return err
}
