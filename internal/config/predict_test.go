package config

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRiskIsRead(t *testing.T) {
	for written, want := range map[string]Risk{"5%": 0.05, "0.1": 0.1, "2.5 %": 0.025, "default": 0} {
		var r Risk
		require.NoError(t, r.UnmarshalText([]byte(written)))
		assert.Equal(t, want, r)
	}
	for _, written := range []string{"5", "0", "-1%", "NaN", "bold", ""} {
		assert.Error(t, new(Risk).UnmarshalText([]byte(written)), written)
	}
}
