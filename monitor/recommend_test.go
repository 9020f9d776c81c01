package monitor

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"jobcoach/internal/job"
)

func TestJobsOfOneScriptShareAdviceOnlyWhereTheyRanAlike(t *testing.T) {
	p := &pass{Monitor: &Monitor{}}
	key := p.resultKeyOf(job.Job{ID: "1", Script: "digest"})
	assert.Equal(t, key, p.resultKeyOf(job.Job{ID: "2", Script: "digest"}))
	for _, other := range []job.Job{{Cluster: "b"}, {Queue: "long"}, {QOS: "high"}, {Layout: "nodes=2"}, {Nodes: []string{"a", "b"}}} {
		other.Script = "digest"
		assert.NotEqual(t, key, p.resultKeyOf(other))
	}
}
