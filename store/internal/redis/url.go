package redis

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// address is what a store's URL says.
type address struct {
	options redis.Options
	// name is the URL without its user and parameters.
	name           string
	leaseLasts     time.Duration
	allowsDataLoss bool
}

// parseURL quotes nothing of a URL that it refuses, which may hold a password.
func parseURL(location string) (address, error) {
	u, err := url.Parse(location)
	isRedis := err == nil && (u.Scheme == "redis" || u.Scheme == "rediss")
	if !isRedis || u.Hostname() == "" || u.Fragment != "" {
		return address{}, errors.New("give the path of an SQLite file, or a URL such as redis://HOST:6379/0 or rediss://HOST:6379/0")
	}
	if _, hasPassword := u.User.Password(); hasPassword {
		return address{}, errors.New("keep the password out of the URL; end it with ?password_file=FILE or ?password_env=VARIABLE")
	}
	database, err := strconv.ParseUint(cmp.Or(strings.TrimPrefix(u.Path, "/"), "0"), 10, 16)
	if err != nil {
		return address{}, errors.New("the URL's path must be the number of a database, as in redis://HOST:6379/0")
	}
	a := address{leaseLasts: 30 * time.Second, options: redis.Options{
		Addr: net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "6379")), DB: int(database), Username: u.User.Username(),
	}}
	a.name = fmt.Sprintf("%s://%s/%d", u.Scheme, a.options.Addr, database)
	if u.Scheme == "rediss" {
		a.options.TLSConfig = &tls.Config{ServerName: u.Hostname(), MinVersion: tls.VersionTLS12}
	}
	parameters, err := url.ParseQuery(u.RawQuery)
	if err != nil || parameters.Has("password_file") && parameters.Has("password_env") {
		return address{}, errors.New("write the URL's parameters as ?NAME=VALUE&NAME=VALUE, with one source for the password")
	}
	// This comes first, because a caller may show a URL whose only fault is a missing file.
	for name := range parameters {
		if !slices.Contains([]string{"password_file", "password_env", "ca_file", "lease", "allow_data_loss"}, name) {
			return address{}, errors.New("the URL's parameters can be password_file, password_env, ca_file, lease and allow_data_loss")
		}
	}
	for name := range parameters {
		if err := a.set(name, parameters.Get(name)); err != nil {
			return address{}, err
		}
	}
	if a.options.Username != "" && a.options.Password == "" {
		return address{}, errors.New("the URL names a user, so end it with ?password_file=FILE or ?password_env=VARIABLE")
	}
	return a, nil
}

func (a *address) set(name, value string) (err error) {
	switch name {
	case "password_file":
		secret, err := readNamed(name, value)
		a.options.Password = strings.TrimRight(string(secret), "\r\n")
		if err == nil && a.options.Password == "" {
			return fmt.Errorf("password_file: %s is empty", value)
		}
		return err
	case "password_env":
		a.options.Password = os.Getenv(value)
		if a.options.Password == "" {
			return denied{errors.New("password_env names a variable that is empty or not set")}
		}
	case "ca_file":
		if a.options.TLSConfig == nil {
			return errors.New("ca_file goes with rediss://")
		}
		certificates, err := readNamed(name, value)
		a.options.TLSConfig.RootCAs = x509.NewCertPool()
		if err == nil && !a.options.TLSConfig.RootCAs.AppendCertsFromPEM(certificates) {
			return fmt.Errorf("ca_file: %s holds no PEM certificate", value)
		}
		return err
	case "allow_data_loss":
		if a.allowsDataLoss, err = strconv.ParseBool(value); err != nil {
			return errors.New("allow_data_loss must be true or false")
		}
	case "lease":
		if a.leaseLasts, err = time.ParseDuration(value); err != nil || a.leaseLasts < time.Second {
			return errors.New("lease must be a time of at least 1s, such as 30s")
		}
	}
	return nil
}

func readNamed(parameter, path string) ([]byte, error) {
	if !filepath.IsAbs(path) {
		return nil, fmt.Errorf("%s must be an absolute path", parameter)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", parameter, err)
	}
	return content, nil
}

// denied lets a user without the password be treated as one who may not open the file.
type denied struct{ error }

func (denied) Is(target error) bool { return target == fs.ErrPermission }
