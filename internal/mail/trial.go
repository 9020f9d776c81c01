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
		const words = "This is a trial from jobcoach doctor. Mail works."
		transport, err := c.Transport()
		if err != nil {
			return err
		}
		p := Sender{Writer: &Renderer{config: c}, Transport: transport, Now: time.Now}
		return p.post(ctx, "trial-"+rand.Text(), Email{Subject: "A trial from jobcoach", Text: words + "\n", HTML: "<p>" + words + "</p>"}, to)
	case c.URL.Scheme == "sendmail":
		_, err := exec.LookPath(sendmailOr(c.URL.Path))
		return err
	case c.URL.Scheme == "file":
		return canMake(c.URL.Path)
	}
	return c.tryServer(ctx)
}

func canMake(folder string) error {
	err := unix.Access(folder+"/.", unix.W_OK)
	if parent := filepath.Dir(folder); errors.Is(err, fs.ErrNotExist) && parent != folder {
		return canMake(parent)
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
