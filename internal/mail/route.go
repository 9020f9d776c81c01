// Package mail renders alerts as mails, and delivers them from the outbox.
package mail

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"jobcoach/internal/config"
	"jobcoach/internal/text"
)

// Route reaches the relay, program or folder that the settings name.
type Route struct{ config.Mail }

func (c Route) domain() string { return cmp.Or(string(c.Domain), "localhost") }

func (c Route) from() string { return cmp.Or(string(c.From), "jobcoach@"+c.domain()) }

func readSecret(path string) (string, error) {
	const maxLength = 4096
	secret, err := text.ReadFile(path, maxLength)
	return strings.TrimRight(secret, "\n"), err
}

func (c Route) password() (string, error) {
	if c.PasswordFile != "" {
		secret, err := readSecret(c.PasswordFile)
		if err != nil {
			return "", fmt.Errorf("mail.password_file: %w", err)
		}
		return secret, nil
	}
	if secret := os.Getenv(c.PasswordEnv); secret != "" {
		return secret, nil
	}
	return "", errors.New("mail.url names a user, so set mail.password_file, or mail.password_env to a variable that is not empty")
}
