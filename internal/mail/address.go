package mail

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	netmail "net/mail"
	"net/url"
	"strings"
	"time"

	"github.com/go-ldap/ldap/v3"

	"jobcoach/internal/config"
	"jobcoach/internal/text"
)

func userFilter(d *config.Directory, user string) string {
	return strings.ReplaceAll(cmp.Or(d.Filter, "(uid={user})"), "{user}", ldap.EscapeFilter(user))
}

// CheckDirectory refuses settings under which no search could work.
func CheckDirectory(d *config.Directory) error {
	if server, err := url.Parse(d.URL); err != nil || server.Scheme != "ldap" && server.Scheme != "ldaps" || d.Base == "" {
		return errors.New("give url, as in ldaps://ldap.example.edu, and base")
	}
	if _, err := ldap.CompileFilter(userFilter(d, "name")); err != nil || userFilter(d, "a") == userFilter(d, "b") {
		return errors.New("write the filter as in (uid={user})")
	}
	if (d.BindDN == "") != (d.PasswordFile == "") {
		return errors.New("bind_dn and password_file go together")
	}
	return nil
}

const directoryTimeout = 30 * time.Second

// searchDirectory returns "" for a user that the directory has no address for.
func searchDirectory(d *config.Directory, user string) (string, error) {
	conn, err := ldap.DialURL(d.URL, ldap.DialWithDialer(&net.Dialer{Timeout: directoryTimeout}))
	if err != nil {
		return "", err
	}
	defer conn.Close()
	conn.SetTimeout(directoryTimeout)
	if d.BindDN != "" {
		password, err := readSecret(d.PasswordFile)
		if err == nil {
			err = conn.Bind(d.BindDN, password)
		}
		if err != nil {
			return "", err
		}
	}
	attribute := cmp.Or(d.Attribute, "mail")
	found, err := conn.Search(ldap.NewSearchRequest(d.Base, ldap.ScopeWholeSubtree, ldap.NeverDerefAliases, 0, 0, false, userFilter(d, user), []string{attribute}, nil))
	if err != nil || len(found.Entries) != 1 {
		return "", err
	}
	return found.Entries[0].GetEqualFoldAttributeValue(attribute), nil
}

var loginName = text.Pattern(`^\w[\w.+$-]*(@[\w.-]+)?$`)

// addressBook finds addresses for one round of delivery.
type addressBook struct {
	Route
	// down is the directory's failure, after which it is not asked again.
	down error
	// found holds the directory's answers, by user.
	found map[string]string
}

func (c *addressBook) lookUp(user string) (string, error) {
	if address, asked := c.found[user]; asked {
		return address, nil
	}
	if c.down != nil {
		return "", c.down
	}
	address, err := searchDirectory(c.LDAP, user)
	if err != nil {
		c.down = fmt.Errorf("asking %s for an address: %w", c.LDAP.URL, err)
		return "", c.down
	}
	c.found[user] = address
	return address, nil
}

// of tries the map, the directory and the domain, in that order. A
// directory that is down is waited for, since a guess may reach someone else.
func (c *addressBook) of(user string) (string, error) {
	if address, ok := c.Addresses[user]; ok {
		return string(address), nil
	}
	if c.LDAP != nil {
		address, err := c.lookUp(user)
		if err != nil {
			return "", err
		}
		if _, err := netmail.ParseAddress(address); err == nil {
			return address, nil
		}
	}
	switch {
	case !loginName().MatchString(user) || c.LDAP != nil && c.Domain == "":
		return "", rejected{fmt.Errorf("there is no address for the user %q", text.Clip(user, 40)), true}
	case strings.Contains(user, "@"):
		return user, nil // as under Active Directory
	}
	return user + "@" + c.domain(), nil
}
