package api

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/testutil/property"
)

// checkChoice holds that what is accepted is no option, and reaches a server unchanged.
func checkChoice(t require.TestingT, written string) {
	names, err := ParseClusters(written)
	if err != nil {
		require.Empty(t, names)
		return
	}
	for _, name := range names {
		require.False(t, strings.HasPrefix(name, "-") || strings.ContainsAny(name, " ,/@"), name)
	}
	var address url.URL
	ClusterChoice{Named: names}.addTo(&address)
	read, err := ReadClusterChoice(address.Query())
	require.NoError(t, err)
	require.Equal(t, names, read.Named)
}

func TestAChoiceOfClustersSurvivesTheWire(t *testing.T) {
	property.Check(t, func(t *rapid.T) { checkChoice(t, rapid.StringMatching(`[ab.,@/ &-]{0,8}`).Draw(t, "list")) })
}

func FuzzParseClusters(f *testing.F) {
	f.Add("elm, oak,elm")
	f.Fuzz(func(t *testing.T, written string) { checkChoice(t, written) })
}
