package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/assistant"
)

func TestAMissingFileIsNotTakenForTheEarlierScript(t *testing.T) {
	var stderr strings.Builder
	q := assistant.Question{Message: "what should I request for absent.sh?", Script: "#!/bin/bash\ntrue\n", ScriptName: "first.sh"}
	require.NoError(t, (&cli{stderr: &stderr}).attach(&q, ""))
	assert.Empty(t, q.Script)
	assert.Contains(t, stderr.String(), "absent.sh is not read")
}
