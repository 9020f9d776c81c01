package e2e

import (
	"fmt"
	"net/http"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMailOverTLSWithAPassword(t *testing.T) {
	mailpit, err := exec.LookPath("mailpit")
	need(t, err == nil, "mailpit on PATH")
	for scheme, requirement := range map[string]string{"smtp": "--smtp-require-starttls", "smtps": "--smtp-require-tls"} {
		t.Run(scheme, func(t *testing.T) {
			root := onCluster(t, "root")
			root.writeCertificate()
			root.write("accounts", "hpc:right\n")
			smtp, web := "127.0.0.1:"+closedPort(t), "127.0.0.1:"+closedPort(t)
			server := root.command(mailpit, "-s", smtp, "-l", web, "-d", "mail.db", "--disable-version-check", "--smtp-disable-rdns",
				"--smtp-tls-cert", "cert.pem", "--smtp-tls-key", "key.pem", "--smtp-auth-file", "accounts", requirement)
			require.NoError(t, server.Start())
			defer func() { _ = server.Process.Kill(); _ = server.Wait() }()
			eventually(t, "mailpit", func() bool {
				reply, err := http.Get("http://" + web + "/readyz")
				return err == nil && reply.Body.Close() == nil && reply.StatusCode == http.StatusOK
			})

			root.write("config.yaml", fmt.Sprintf("mail:\n  url: %s://hpc@%s\n  password_env: PASSWORD\n  domain: example.edu\n", scheme, smtp))
			try := func(env ...string) string {
				return root.run(append(env, "jobcoach", "--config", "config.yaml", "doctor", "--mail-to", "alice@example.edu")...).stdout
			}
			assert.Contains(t, try("PASSWORD=right"), "certificate")
			assert.Contains(t, try("PASSWORD=wrong", "SSL_CERT_FILE=cert.pem"), "535")
			assert.Contains(t, try("PASSWORD=right", "SSL_CERT_FILE=cert.pem"), "was handed over")
			assert.Len(t, mailbox{t, "http://" + web, "example.edu"}.about("alice", "A trial"), 1)
		})
	}
}
