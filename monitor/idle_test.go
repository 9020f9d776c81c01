package monitor

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/store"
)

func TestTheLastPassShowsWhatIsIdleNow(t *testing.T) {
	s := newSite(t, "exempt: {users: [eve]}")
	s.start("idle", 16, 2)
	s.start("busy", 16, 15)
	s.start("too small to matter", 3, 1)
	s.start("exempt", 16, 1).User = "eve"
	woke, hung := s.start("woke up", 16, 1), s.start("hung", 16, 16)
	s.runFor(150)
	hung.load = 0
	s.runFor(35)
	woke.load = 16
	s.start("young", 16, 1)
	s.runFor(10)

	all, err := store.RunningJobs.All(t.Context(), s.Store)
	require.NoError(t, err)
	idle, unjudged := map[string]job.Idleness{}, map[string]job.ReasonCode{}
	for _, j := range append(all["alice"], all["eve"]...) {
		if found, reason := IdleNow(&j, &s.Config); reason != "" {
			unjudged[j.ID] = reason
		} else if found != (job.Idleness{}) {
			idle[j.ID] = found
		}
	}
	assert.Equal(t, map[string]job.Idleness{"idle": {Cores: 14, CoresUsed: 2}, "hung": {Cores: 15, CoresFor: 45 * 60}}, idle)
	assert.Equal(t, map[string]job.ReasonCode{"exempt": job.ReasonExempt, "young": job.ReasonTooYoung}, unjudged)
}

func TestIdleNowGoesByThePolicyAndSeesGPUs(t *testing.T) {
	const hours = 5 * 3600
	j := job.Job{State: job.Running, Cores: 16, Elapsed: job.Some[job.Seconds](hours), CPU: job.Some[job.Seconds](12 * hours)}
	idle := func(policy config.Policy) job.Idleness {
		found, _ := IdleNow(&j, &config.Monitor{Policy: policy})
		return found
	}
	assert.Zero(t, idle(config.Standard))
	assert.Equal(t, 4, idle(config.Strict).Cores)

	onBusyNode := j
	onBusyNode.Hosts.Load = job.Some(16.0)
	_, reason := IdleNow(&onBusyNode, &config.Monitor{Policy: config.Strict})
	assert.Equal(t, job.ReasonNodesBusy, reason)

	j.GPUs, j.GPUActivity = 2, job.GPUActivity{Idle: 2 * 3600, Worked: true}
	assert.Zero(t, idle(config.Standard), "a job that has worked may pause for longer")
	j.GPUActivity.Worked = false
	assert.Equal(t, job.Idleness{GPUs: 2, GPUsFor: 2 * 3600}, idle(config.Standard))
	j.GPUActivity, j.GPUDevices = job.GPUActivity{Worked: true}, []job.GPUDevice{{Busy: 0.9}, {}}
	assert.Equal(t, job.Idleness{GPUs: 1, GPUsFor: hours}, idle(config.Standard))
}
