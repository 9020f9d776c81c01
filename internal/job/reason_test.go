package job

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryReasonHasACodeOfItsOwnAndASentence(t *testing.T) {
	source, err := os.ReadFile("reason.go")
	require.NoError(t, err)
	declared := regexp.MustCompile(`ReasonCode = "(\w+)"`).FindAllStringSubmatch(string(source), -1)
	require.NotEmpty(t, declared)
	seen := map[string]bool{}
	for _, m := range declared {
		assert.False(t, seen[m[1]], m[1])
		assert.NotEmpty(t, Reason{Code: ReasonCode(m[1]), Detail: "detail"}.String(), m[1])
		seen[m[1]] = true
	}
}

func TestAReasonKeepsTheFactsOfItsCause(t *testing.T) {
	a := Alert{}.WithReason(ReasonNotRestarted.Because(Reason{Code: ReasonTooOld, Limit: 7200}))
	assert.Equal(t, Reason{Code: ReasonNotRestarted, Because: ReasonTooOld, Limit: 7200}, a.Why())
	assert.Equal(t, "it is not restarted, because it has run for over "+Seconds(7200).String(), a.Reason)
}

func TestALogEntryWithOnlyASentenceShowsIt(t *testing.T) {
	assert.Equal(t, "it is exempt", Alert{Reason: "it is exempt"}.Why().String())
	assert.True(t, Alert{}.Why().IsZero())
}
