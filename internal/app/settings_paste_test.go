package app

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/config"
	"jobcoach/internal/config/yamlfile"
)

func TestSettingsPastedFromAWebPage(t *testing.T) {
	var c config.Config
	require.NoError(t, yamlfile.Parse("pasted", "monitor:\n\u00a0\u00a0mode:\u00a0enforce\n", &c, SettingsChecks...))
	assert.True(t, c.Monitor.Stops())
}
