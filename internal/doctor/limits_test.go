package doctor

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"

	"jobcoach/internal/doctor/check"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/site"
)

type limited struct {
	scheduler.Cluster
	limits site.Limits
}

func (c limited) Limits(context.Context) (site.Limits, error) { return c.limits, nil }

func TestDoctorSaysWhichLimitsAreKnown(t *testing.T) {
	examine := func(limits site.Limits) check.Finding {
		return (&Doctor{Dialect: directive.Slurm, Cluster: limited{limits: limits}}).limits(t.Context())
	}
	assert.Contains(t, examine(site.Limits{}).Detail, "cannot be read")

	limits := site.Limits{Queues: map[string]site.Queue{"a": {WholeNodes: true}, "b": {DefaultMemPerCore: job.GiB}}}
	assert.Contains(t, examine(limits).Detail, "shows no QOS")

	limits.QOS = map[string]site.QOS{"big": {MinCores: 8}}
	assert.Equal(t, limitsCheck.Passes("from the scheduler: 2 queues and 1 QOS, with minimums, default memory, whole nodes"), examine(limits))

	limits.RoutesJobs = true
	assert.Equal(t, check.Warning, examine(limits).Status)
}
