package config

import (
	"errors"
	netmail "net/mail"
	"net/url"
	"strings"
	"time"

	"jobcoach/internal/text"
)

// Mail is the mail section of the settings.
type Mail struct {
	URL    Destination `yaml:"url"`
	From   Address     `yaml:"from"`
	Domain Domain      `yaml:"domain"`
	// Helo is the name that a relay is greeted with, and Timeout how long its own greeting may take.
	Helo    HostName      `yaml:"helo"`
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
	Server *url.URL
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
		d.Server = server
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

// Domain is the part of an address after the @.
type Domain string

var domainName = text.Pattern(`^[\pL\pN]([\pL\pN.-]*[\pL\pN])?$`)

// UnmarshalText refuses anything else.
func (d *Domain) UnmarshalText(data []byte) error {
	if !domainName().Match(data) {
		return errors.New("write the part after the @, such as example.edu")
	}
	*d = Domain(data)
	return nil
}

// Check refuses a trial that has nobody to send to.
func (c *Mail) Check() error {
	if c.AdminsOnly && len(c.Admins) == 0 {
		return errors.New("admins_only needs admins")
	}
	return nil
}

// HostName is a fully qualified one.
type HostName string

// UnmarshalText refuses a short name.
func (h *HostName) UnmarshalText(data []byte) error {
	if !IsFullDomainName(string(data)) {
		return errors.New("write this machine's full domain name, such as head.hpc.example.edu")
	}
	*h = HostName(data)
	return nil
}

// Directory is an LDAP server that knows users' addresses.
type Directory struct {
	URL  string `yaml:"url"`
	Base string `yaml:"base"`
	// Filter finds a user, whose name stands for {user}.
	Filter    string `yaml:"filter"`
	Attribute string `yaml:"attribute"`
	// BindDN is "" for an anonymous search.
	BindDN       string `yaml:"bind_dn"`
	PasswordFile string `yaml:"password_file" path:"true"`
}

var fullDomainName = text.Pattern(`^[A-Za-z0-9]([A-Za-z0-9-]*[A-Za-z0-9])?(\.[A-Za-z0-9]([A-Za-z0-9-]*[A-Za-z0-9])?)+$`)

// IsFullDomainName reports whether a relay would accept a name in a greeting.
func IsFullDomainName(name string) bool { return fullDomainName().MatchString(name) }
