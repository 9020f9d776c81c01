package monitor

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"jobcoach/internal/advice"
	sitefile "jobcoach/internal/site"
)

func TestNobodyIsAskedToGiveUpCoresOfAWholeNode(t *testing.T) {
	s := newSite(t, "mode: notify\npolicy: strict")
	limits := sitefile.Limits{Queues: map[string]sitefile.Queue{"short": {WholeNodes: true}}}
	s.Advice = func() advice.Policy { return advice.Policy{Site: &sitefile.Site{Limits: limits}} }
	s.start("1", 32, 1)
	s.finished("2", 32, 1, 1)
	s.finished("3", 128, 8, 1).Nodes = []string{"n1", "n2", "n3", "n4"}
	s.runFor(60)
	assert.Equal(t, []string{"09:05 3 cpu_under mail 32"}, s.story())
}
