package config

import (
	"errors"
	"net/netip"
	"net/url"
	"strings"
)

// Server is the server section of the settings.
type Server struct {
	Listen string `yaml:"listen"`
	// URL is where agents and users reach the server. Its path is the prefix of all routes.
	URL string `yaml:"url"`
	// Admins are users who see everything once MUNGE or the proxy has proved them, as root does.
	Admins      []string `yaml:"admins" name:"user"`
	MungeSocket string   `yaml:"munge_socket" path:"true"`
	// TokenFile holds the token that the commands sign in with, in place of MUNGE.
	TokenFile        string `yaml:"token_file" path:"true"`
	MetricsTokenFile string `yaml:"metrics_token_file" path:"true"`
	CertFile         string `yaml:"cert_file" path:"true"`
	KeyFile          string `yaml:"key_file" path:"true"`
	// ProxyHeader names the user, in requests from ProxyAddresses only. So does X-Forwarded-For the client.
	ProxyHeader    string    `yaml:"proxy_header"`
	ProxyAddresses []Network `yaml:"proxy_addresses"`
}

// DefaultListen is reachable only through a proxy on the same machine.
const DefaultListen = "127.0.0.1:8080"

// Network is a range of addresses.
type Network struct{ netip.Prefix }

// UnmarshalText also takes a single address.
func (n *Network) UnmarshalText(text []byte) (err error) {
	if address, notOne := netip.ParseAddr(string(text)); notOne == nil {
		n.Prefix = netip.PrefixFrom(address, address.BitLen())
	} else if n.Prefix, err = netip.ParsePrefix(string(text)); err != nil || n.Bits() == 0 {
		return errors.New("write the proxy's address or network, such as 10.0.0.5 or 10.0.0.0/28")
	}
	return nil
}

// Check refuses halves of a pair.
func (c *Server) Check() error {
	address, err := url.Parse(c.URL)
	switch {
	case c.URL != "" && (err != nil || !isWebAddress(address)):
		return errors.New("url must be an address such as https://hpc.example.edu/jobcoach")
	case c.CertFile == "" != (c.KeyFile == ""):
		return errors.New("cert_file and key_file go together")
	case c.ProxyHeader != "" && len(c.ProxyAddresses) == 0:
		return errors.New("proxy_header needs proxy_addresses")
	}
	return nil
}

// Prefix is the path that all routes are under.
func (c Server) Prefix() string {
	address, err := url.Parse(c.URL)
	if err != nil {
		return ""
	}
	return strings.TrimRight(address.Path, "/")
}
