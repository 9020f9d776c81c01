// Package mail words alerts as mails, and delivers them from the outbox.
package mail

import (
	"cmp"
	"errors"
	"fmt"
	netmail "net/mail"
	"net/url"
	"os"
	"strings"
	"time"

	"jobcoach/internal/text"
)

// Config is the mail section of the settings.
type Config struct {
	URL    Destination `yaml:"url"`
	From   Address     `yaml:"from"`
	Domain domain      `yaml:"domain"`
	// Helo is the name that a relay is greeted with, and Timeout how long its own greeting may take.
	Helo    heloName      `yaml:"helo"`
	Timeout time.Duration `yaml:"timeout"`
	// Addresses and LDAP come before Domain.
	Addresses map[string]Address `yaml:"addresses" name:"user"`
	LDAP      *Directory         `yaml:"ldap"`
	ReplyTo   Address            `yaml:"reply_to"`
	// Admins are told of troubles. With AdminsOnly they also get all users' mail,
	// and the users none.
	Admins     []Address `yaml:"admins"`
	AdminsOnly bool      `yaml:"admins_only"`
	// Scheduler decides which commands a mail quotes; "" goes by the job's id.
	Scheduler string
	// The password of the user in URL comes from a file or a variable.
	PasswordFile string `yaml:"password_file" path:"true"`
	PasswordEnv  string `yaml:"password_env"`
	// Templates is a folder whose files replace the built-in ones by name.
	Templates string `yaml:"templates" path:"true"`
	// MonitorURL is the site's page for a job, with {id} and {node} filled in.
	MonitorURL string `yaml:"monitor_url"`
	// LinksPages says that the site names no such page, so that ours stands in.
	LinksPages bool
	// OveruseTolerated lets mails say that using more than the request is allowed.
	OveruseTolerated bool `yaml:"overuse_tolerated"`
}

// Destination is where mail is handed over.
type Destination struct {
	Scheme string
	// Path is the folder of file:, or the program of sendmail:.
	Path   string
	server *url.URL
}

// UnmarshalText reads smtp://, smtps://, sendmail: and file: URLs.
func (d *Destination) UnmarshalText(data []byte) error {
	scheme, rest, _ := strings.Cut(string(data), ":")
	*d = Destination{Scheme: scheme}
	switch scheme {
	case "sendmail", "file":
		d.Path = strings.TrimPrefix(rest, "//")
		if d.Path == "" && scheme == "file" {
			return errors.New("name a folder, as in file:mail")
		}
		return nil
	case "smtp", "smtps":
		server, err := url.Parse(string(data))
		if err != nil || server.Hostname() == "" {
			return errors.New("name a server, as in smtp://mail.example.edu:25")
		}
		if _, hasPassword := server.User.Password(); hasPassword {
			return errors.New("keep the password out of the URL; use password_file or password_env")
		}
		d.server = server
		return nil
	}
	return errors.New("use smtp://HOST:PORT, smtps://HOST:PORT, sendmail: or file:FOLDER")
}

// Address is a mail address, with or without a name.
type Address string

// UnmarshalText refuses what no mail server would take.
func (a *Address) UnmarshalText(data []byte) error {
	if _, err := netmail.ParseAddress(string(data)); err != nil {
		return errors.New("write an address such as hpc@example.edu")
	}
	*a = Address(data)
	return nil
}

type domain string

var domainName = text.Pattern(`^[\pL\pN]([\pL\pN.-]*[\pL\pN])?$`)

func (d *domain) UnmarshalText(data []byte) error {
	if !domainName().Match(data) {
		return errors.New("write the part after the @, such as example.edu")
	}
	*d = domain(data)
	return nil
}

func (c Config) domain() string { return cmp.Or(string(c.Domain), "localhost") }

func (c Config) from() string { return cmp.Or(string(c.From), "jobcoach@"+c.domain()) }

// Check refuses a trial that has nobody to send to.
func (c *Config) Check() error {
	if c.AdminsOnly && len(c.Admins) == 0 {
		return errors.New("admins_only needs admins")
	}
	return nil
}

func readSecret(path string) (string, error) {
	const longest = 4096
	secret, err := text.ReadFile(path, longest)
	return strings.TrimRight(secret, "\n"), err
}

func (c Config) password() (string, error) {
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
