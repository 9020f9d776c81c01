package server

import (
	"crypto/tls"
	"fmt"

	"jobcoach/internal/config"
)

// TLS returns nil where the server speaks plain HTTP. The files are read at each
// handshake, so that a renewed certificate needs no restart.
func TLS(c config.Server) (*tls.Config, error) {
	if c.CertFile == "" {
		return nil, nil
	}
	load := func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		pair, err := tls.LoadX509KeyPair(c.CertFile, c.KeyFile)
		return &pair, err
	}
	if _, err := load(nil); err != nil {
		return nil, fmt.Errorf("server.cert_file and key_file: %w", err)
	}
	return &tls.Config{GetCertificate: load}, nil
}
