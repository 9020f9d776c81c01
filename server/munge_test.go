package server

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/testutil/redistest"
	"jobcoach/store/backend"
)

// The stand-in for unmunge accepts everything, as the munged of another machine would.
func TestAMungeCredentialServesOneReplica(t *testing.T) {
	url := redistest.Start(t).URL
	tools := t.TempDir()
	const unmunge = "#!/bin/sh\nprintf 'TTL:             300\\nUID:             alice (1001)\\n\\njobcoach GET /api/v1/mail'\n"
	require.NoError(t, os.WriteFile(filepath.Join(tools, "unmunge"), []byte(unmunge), 0o755))
	t.Setenv("PATH", tools)
	statusAtNewReplica := func(credential string) int {
		db, err := backend.Open(t.Context(), url)
		require.NoError(t, err)
		defer db.Close()
		c := apiAs(t, apiAlice, nil)
		c.Store = db
		c.header.Set("Authorization", "Munge "+credential)
		return c.call(http.MethodGet, "/api/v1/mail", "").Code
	}
	assert.Equal(t, http.StatusOK, statusAtNewReplica("MUNGE:AAAAQQ==:"))
	assert.Equal(t, http.StatusUnauthorized, statusAtNewReplica("MUNGE:AAAAQQ==:"))
	assert.Equal(t, http.StatusUnauthorized, statusAtNewReplica("MUNGE:AAAAQR==:"), "the same bytes, spelt differently")
	assert.Equal(t, http.StatusOK, statusAtNewReplica("MUNGE:AAAAQg==:"))
}
